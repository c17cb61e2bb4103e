// locode stores no outcome, so how a session ended is read from its last lines.
import type { Status } from '../../../shared/model.ts'
import { callLabel } from '../../history/patch.ts'
import { parseJson } from '../../storage/json.ts'
import { str } from '../../storage/shape.ts'
import { callOf } from './calls.ts'
import { blocksOfType, type Line, type Message, messageOfLine, promptIn, resultText } from './records.ts'

const CANCELLED = 'tool not executed: the run was cancelled'
const TORN_TEXT = /"content":\[\{(?:"type":"text",)?"text":"((?:[^"\\]|\\u[0-9a-f]{4}|\\[^u])+)/

export interface Ending {
  /** There is a typed prompt or an answer. */
  started: boolean
  last: Message | null
  /** A usage line follows the last message: its run came to an end. */
  closed: boolean
}

export interface Verdict {
  status: Status
  openEnded: boolean
  reason?: string
}

export function newEnding(): Ending {
  return { started: false, last: null, closed: false }
}

export function noteLine(ending: Ending, line: Line): void {
  if (line.type === 'usage') ending.closed = true
  const message = messageOfLine(line)
  if (!message) return
  ending.started ||= message.role === 'assistant' || promptIn(message) !== null
  ending.last = message
  ending.closed = false
}

function whereItStops({ role, content }: Message, project: string | null): string {
  const calls = blocksOfType(content, 'tool_use').map(callOf)
  const [call] = calls
  if (role === 'assistant' && call) {
    const others = calls.length > 1 ? ` or a later call of the same step` : ''
    return `The record stops during “${callLabel(call, project)}”${others}, with no result.`
  }
  const after = blocksOfType(content, 'tool_result').length > 0 ? 'the tool results' : 'the last message'
  return `The record stops while the model was to answer ${after}.`
}

export function verdictOn({ started, last, closed }: Ending, project: string | null): Verdict {
  if (!started || !last) return { status: 'empty', openEnded: false }
  if (last.role === 'assistant' && blocksOfType(last.content, 'tool_use').length === 0)
    return { status: 'complete', openEnded: false }
  if (!closed) return { status: 'interrupted', openEnded: true, reason: whereItStops(last, project) }
  const results = blocksOfType(last.content, 'tool_result')
  const causes = results.length > 0 ? 'a cancel, a model error or a turn limit' : 'a cancel or a model error'
  const reason = results.some((result) => result.is_error === true && resultText(result).includes(CANCELLED))
    ? 'The run was cancelled before all of its tool calls had run.'
    : `The run ended without an answer; locode does not record whether it was ${causes}.`
  return { status: 'interrupted', openEnded: false, reason }
}

/** The text that a torn last line starts with, where that line can only be the model's reply. */
export function partialReplyIn(torn: string, { last, closed }: Ending): string | undefined {
  if (closed || last?.role !== 'user') return undefined
  if (promptIn(last) === null && blocksOfType(last.content, 'tool_result').length === 0) return undefined
  const text = TORN_TEXT.exec(torn)?.[1]
  return text && str(parseJson(`"${text}"`).value)?.replace(/\ufffd$/, '')
}
