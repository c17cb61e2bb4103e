// Why an agent ended, in one sentence drawn from its last step and its marks.

import type { Stop } from '../../../shared/model.ts'
import { oneLine } from '../../history/labels.ts'
import { sentence } from '../../history/sentence.ts'
import { type Moment, stopSentence } from '../../history/stop.ts'
import { parseJson } from '../../storage/json.ts'
import { obj, str } from '../../storage/shape.ts'
import type { Call } from './calls.ts'
import type { AgentMark } from './marks.ts'
import { replyOf } from './response.ts'
import { diedAtStartup, type Step, wasTruncated } from './step.ts'

/** 128 plus SIGINT, SIGKILL or SIGTERM. */
const SIGNAL_EXITS = [130, 137, 143]
const RETRIED = /^(transport|HTTP 429|HTTP 5\d\d)$/
/** Matches the last line of a driver that exited with an error. Mere notices lack the word `advance`. */
const DRIVER_ERROR = /^(?:lernie|litany) advance: (.*[^:\s])/

const REPLYING: Moment = { at: 'replying' }

const nameOf = ({ block, label }: Call): string => oneLine(block.command ?? label, 80)

function lastLineOf(log: string): string {
  const text = log.trim()
  return text.slice(Math.max(text.lastIndexOf('\n'), text.lastIndexOf('\r')) + 1)
}

/** The line of the adapter's stderr that names an error, if one does. */
function errorLineIn({ stderr }: Step): string | undefined {
  return stderr?.text.split(/[\r\n]+/).findLast((line) => /error|panic|fatal/i.test(line))
}

function callFailure(step: Step): string | null {
  const errorLine = errorLineIn(step)
  if (wasTruncated(step)) return stopSentence({ cause: 'output-limit' }, REPLYING, 1, 'it was discarded')
  if (diedAtStartup(step)) {
    const lastLine = lastLineOf(step.stderr?.text ?? '')
    return sentence(`The model adapter died at startup: ${oneLine(errorLine ?? (lastLine || 'see stderr.log'))}`)
  }
  const error = step.response?.outcome === 'failed' && step.last?.errors.at(-1)
  if (!error) return null
  // An adapter that dies on a later attempt leaves only its stderr, and then the retries did not run out.
  const attempts = !errorLine && RETRIED.test(error.code) ? step.response?.attempts.length : 1
  const remark = errorLine && `the adapter wrote: ${oneLine(errorLine)}`
  return stopSentence({ cause: 'error', code: error.code, message: oneLine(error.message) }, REPLYING, attempts, remark)
}

function momentOf(step: Step): Moment {
  if (step.response?.outcome !== 'complete') return step.last?.content.size ? REPLYING : { at: 'waiting' }
  const started = step.calls.findLast((call) => call.started)
  if (started && (started.end === null || SIGNAL_EXITS.includes(started.block.exitCode ?? 0)))
    return { at: 'during', call: nameOf(started) }
  const waiting = step.calls.find(({ block }) => block.output === null)
  if (waiting) return { at: 'before', call: nameOf(waiting) }
  const last = step.calls.at(-1)
  return last ? { at: last.block.isError ? 'failed' : 'returned', call: nameOf(last) } : { at: 'waiting' }
}

function interruption(step: Step, marks: readonly AgentMark[], driverLog: string): string {
  const marked = (kind: string): AgentMark | undefined => marks.find((mark) => mark.kind === kind)
  const held = marked('held')
  if (held) {
    const { tool, reason } = obj(parseJson(held.text ?? '').value)
    const moment: Moment = { at: 'before', call: str(tool) ?? 'a tool' }
    return stopSentence({ cause: 'approval', message: oneLine(str(reason) ?? '') }, moment)
  }
  if (marked('budget-exhausted')) return stopSentence({ cause: 'budget' }, momentOf(step))
  if (marked('abandoned')) return stopSentence({ cause: 'stopped' }, momentOf(step))
  const error = DRIVER_ERROR.exec(lastLineOf(driverLog))?.[1]
  return stopSentence({ cause: 'cut-off' }, momentOf(step), 1, error && `its driver wrote: ${oneLine(error)}`)
}

/** `marks` must be only the current ones: a mark left by an earlier stop does not explain this one. */
export function stopAt(node: string, step: Step, marks: readonly AgentMark[], driverLog: string): Stop {
  const partialReply =
    step.response?.outcome === 'complete' && !wasTruncated(step) ? '' : replyOf(step.last) || step.staged
  return {
    node,
    reason: callFailure(step) ?? interruption(step, marks, driverLog),
    ...(partialReply && { partialReply }),
  }
}
