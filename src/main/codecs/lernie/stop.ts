// Why an agent ended, in one sentence drawn from its last step and its marks.

import type { Stop } from '../../../shared/model.ts'
import { oneLine } from '../../history/labels.ts'
import { sentence } from '../../history/sentence.ts'
import { parseJson } from '../../storage/json.ts'
import { obj, str } from '../../storage/shape.ts'
import type { Call } from './calls.ts'
import type { AgentMark } from './marks.ts'
import { replyOf } from './response.ts'
import { diedAtStartup, type Step, wasTruncated } from './step.ts'

/** 128 plus SIGINT, SIGKILL or SIGTERM. */
const SIGNAL_EXITS = [130, 137, 143]
const RETRIED = /^(transport|HTTP 429|HTTP 5\d\d)$/
/** The last line of a driver that exited with an error. Its notices do not name the verb. */
const DRIVER_ERROR = /^(?:lernie|litany) advance: (.*[^:\s])/

const quoted = ({ block, label }: Call): string => `\`${oneLine(block.command ?? label, 80)}\``
const ending = (text: string): string => sentence(oneLine(text))

function lastLineOf(log: string): string {
  const text = log.trim()
  return text.slice(Math.max(text.lastIndexOf('\n'), text.lastIndexOf('\r')) + 1)
}

/** The line of the adapter's stderr that names an error, if one does. */
function complaintIn({ stderr }: Step): string | undefined {
  return stderr?.text.split(/[\r\n]+/).findLast((line) => /error|panic|fatal/i.test(line))
}

function callFailure(step: Step): string | null {
  const complaint = complaintIn(step)
  if (wasTruncated(step)) return 'The reply was cut at the output limit, so it was discarded.'
  if (diedAtStartup(step)) {
    const lastLine = lastLineOf(step.stderr?.text ?? '')
    return `The model adapter died at startup: ${ending(complaint ?? (lastLine || 'see stderr.log'))}`
  }
  const error = step.response?.outcome === 'failed' && step.last?.errors.at(-1)
  if (!error) return null
  const cause = `(${error.code}): ${oneLine(error.message)}`
  // An adapter that dies on a later attempt leaves only its stderr, and then the retries did not run out.
  if (complaint) return `The model call failed ${cause.replace(/\.$/, '')}; the adapter wrote: ${ending(complaint)}`
  const attempts = step.response?.attempts.length ?? 1
  const ranOut = attempts > 1 && RETRIED.test(error.code)
  return `${ranOut ? `Retries ran out after ${attempts} attempts` : 'The model call failed'} ${ending(cause)}`
}

function moment(step: Step): string {
  if (step.response?.outcome !== 'complete') {
    return step.last?.content.size ? 'while the model was replying' : 'while waiting for the model'
  }
  const started = step.calls.findLast((call) => call.started)
  if (started && (started.end === null || SIGNAL_EXITS.includes(started.block.exitCode ?? 0)))
    return `during ${quoted(started)}`
  const waiting = step.calls.find(({ block }) => block.output === null)
  return waiting ? `before running ${quoted(waiting)}` : 'after its tools ran, before the next model call'
}

function interruption(step: Step, marks: readonly AgentMark[], driverLog: string): string {
  const marked = (kind: string): AgentMark | undefined => marks.find((mark) => mark.kind === kind)
  const held = marked('held')
  if (held) {
    const { tool, reason } = obj(parseJson(held.text ?? '').value)
    return `A call to ${str(tool) ?? 'a tool'} is awaiting approval${reason ? `: ${ending(str(reason) ?? '')}` : '.'}`
  }
  if (marked('budget-exhausted')) return `The agent ran out of budget ${moment(step)}.`
  if (marked('abandoned')) return `The agent was stopped ${moment(step)}.`
  const error = DRIVER_ERROR.exec(lastLineOf(driverLog))?.[1]
  return `The agent was cut off ${moment(step)}${error ? `; its driver wrote: ${ending(error)}` : '.'}`
}

/** `marks` are those that still stand: one left by an earlier stop says nothing about this one. */
export function stopAt(node: string, step: Step, marks: readonly AgentMark[], driverLog: string): Stop {
  const partialReply =
    step.response?.outcome === 'complete' && !wasTruncated(step) ? '' : replyOf(step.last) || step.staged
  return {
    node,
    reason: callFailure(step) ?? interruption(step, marks, driverLog),
    ...(partialReply && { partialReply }),
  }
}
