// A session and its messages, in one shape whatever layout holds them. That shape is 1.x's.
import type { Problem, RawRecord } from '../../../shared/model.ts'
import type { HistoryRef } from '../../history/history.ts'
import { parseJson } from '../../storage/json.ts'
import { isObject, type Json, obj, str } from '../../storage/shape.ts'

export const SOURCE = 'opencode'

/** How many messages are read in one access to the database. */
export const MESSAGES_AT_ONCE = 50

/** Oldest first. */
export const LAYOUTS = ['json', '1.x', '2.x'] as const

/** `path` is the database, or the session's own file. */
export interface SessionRef extends HistoryRef {
  layout: (typeof LAYOUTS)[number]
  /** The data folder. */
  home: string
}

/** The fields of a session that a listing reads. */
export interface ListedSession {
  ref: SessionRef
  parent: string | null
  directory: string | null
  /** The path of `directory` relative to the root of its worktree. */
  subfolder: string
  updatedAt: number | null
}

export interface Session extends ListedSession {
  projectId: string
  title: string
  version: string
  createdAt: number | null
  /** A pending undo. The next prompt makes it final. */
  revert: Json
  problems: Problem[]
}

/** Enough to find a message, and to detect that its row was rewritten. */
export interface MessageHead {
  id: string
  time: number | null
  stamp: string
  /** For 2.x, the folder that the message ran in, which the message itself does not record. */
  place?: Json
}

export interface Message {
  id: string
  time: number | null
  /** `user`, `assistant`, or one of the other message types of 2.x. */
  role: string
  info: Json
  parts: Json[]
  problems: Problem[]
}

/** One session's records. Each method reads the store as it is now, and throws a `Refusal` where it cannot. */
export interface Records {
  /** Returns null if the session was deleted. */
  session(): Session | null
  /**
   * Lists the messages in order. With `most`, returns at least that many from the start, or from the
   * end if it is negative.
   */
  heads(most?: number): MessageHead[]
  /** Gives null for a message that was deleted. */
  messages(heads: readonly MessageHead[]): (Message | null)[]
  raw(head: MessageHead): RawRecord[]
  /** The files that a prompt's turn changed, which can be too large to read with the prompt. */
  turnDiffs(head: MessageHead): unknown
  /** The session's subagents. */
  children(): SessionRef[]
  files(): { path: string; shared: boolean }[]
}

/** Yields each message that still exists, with its head. */
export function* messagesIn(records: Records, heads: readonly MessageHead[]): Generator<[MessageHead, Message]> {
  for (let start = 0; start < heads.length; start += MESSAGES_AT_ONCE) {
    const some = heads.slice(start, start + MESSAGES_AT_ONCE)
    for (const [place, message] of records.messages(some).entries())
      if (message) yield [some[place] as MessageHead, message]
  }
}

/** `what` describes the record in the message of a problem. */
export function recordIn(
  source: Uint8Array | string,
  file: string,
  what: string,
  problems: Problem[],
): Json | undefined {
  const { value, error } = parseJson(source)
  if (isObject(value)) return value
  problems.push({ file, line: null, message: `${what} is ${error ?? 'not a record'}.` })
  return undefined
}

/** If the message itself cannot be read, its role is inferred from its parts. */
export function messageOf(
  { id, time }: MessageHead,
  info: Json | undefined,
  parts: Json[],
  problems: Problem[],
): Message {
  const isReply = parts.some(({ type }) => type === 'step-start' || type === 'step-finish' || type === 'tool')
  return { id, time, role: str(info?.role) ?? (isReply ? 'assistant' : 'user'), info: info ?? {}, parts, problems }
}

/** A response's headers can hold cookies. */
export function withoutHeaders(text: string): string {
  return text.replace(/("(?:responseHeaders|headers)"\s*:\s*)\{(?:[^"{}]|"(?:[^"\\]|\\.)*")*\}?/g, '$1"left out"')
}

/** Whether the message is unfinished, and so may still be rewritten. */
export function isOpen({ role, info }: Message): boolean {
  return role === 'compaction'
    ? info.status === 'running'
    : ['assistant', 'shell'].includes(role) && !obj(info.time).completed
}
