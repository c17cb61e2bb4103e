// The envelope that every line of a session's log has, and the header on its first line.
import { sha256 } from '../../io/files.ts'
import { type Json, num, obj, str, timeOf } from '../../storage/shape.ts'

export interface LogEvent {
  type: string
  id: string
  time: number | null
  /** The subagent that the event belongs to. Undefined for the session's own. */
  agent: string | undefined
  data: Json
}

const EXIT_LINE = /(?:^|\n)<(?:shellId: (\S+) completed|exited) with exit code (-?\d+)>$/
const EXIT_LINE_LENGTH = 200

export function eventOf(record: Json): LogEvent {
  return {
    type: str(record.type) ?? '',
    id: str(record.id) || sha256(JSON.stringify(record)).slice(0, 12),
    time: timeOf(record.timestamp),
    agent: str(record.agentId) || undefined,
    data: obj(record.data),
  }
}

export function isHeader({ type, data }: Json): boolean {
  return type === 'session.start' && typeof obj(data).sessionId === 'string'
}

/** The working folder from this event on, if it names one. */
export function folderIn({ type, agent, data }: LogEvent): string | undefined {
  if (agent) return undefined
  if (type === 'session.context_changed') return str(data.cwd)
  return type === 'session.start' || type === 'session.resume' ? str(obj(data.context).cwd) : undefined
}

/** Whether a fork copied the event from its source. */
export function isCopy({ time }: LogEvent, forkedAt: number | null): boolean {
  return forkedAt !== null && time !== null && time < forkedAt
}

/** Whether Copilot CLI wrote this `user.message` itself, to load a skill or to keep the model working. */
export function isInjected({ source, isAutopilotContinuation }: Json): boolean {
  return isAutopilotContinuation === true || /^(skill-|system$|autopilot$)/.test(str(source) ?? '')
}

/** A result's text without the line that gives a command's exit code, and what that line says. */
export function outputOf({ result, error, shellExecution }: Json): {
  output: string
  exitCode?: number
  shell?: string
} {
  const text = str(obj(result).content) ?? str(obj(error).message) ?? str(error) ?? ''
  const [line = '', shell, code] = EXIT_LINE.exec(text.slice(-EXIT_LINE_LENGTH)) ?? []
  const exitCode = num(obj(shellExecution).exitCode) ?? (code === undefined ? undefined : Number(code))
  return { output: text.slice(0, text.length - line.length), exitCode, shell }
}

/** Whether the call was refused, by the user, a rule or a hook, and so never ran. */
export function wasDenied({ error }: Json): boolean {
  return obj(error).code === 'denied' || obj(error).code === 'rejected'
}
