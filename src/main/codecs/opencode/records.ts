// A session and its messages, in one shape whatever layout holds them. That shape is 1.x's.
import type { Problem, RawRecord } from '../../../shared/model.ts'
import type { HistoryRef } from '../../history/history.ts'
import { parseJson } from '../../storage/json.ts'
import { isObject, type Json, obj, str } from '../../storage/shape.ts'

export const SOURCE = 'opencode'

/** How many are read in one look at the database. */
export const MESSAGES_AT_ONCE = 50

/** Oldest first. */
export const LAYOUTS = ['json', '1.x', '2.x'] as const

/** `path` is the database, or the session's own file. */
export interface SessionRef extends HistoryRef {
  layout: (typeof LAYOUTS)[number]
  /** The data folder. */
  home: string
}

/** A session as a list of the store knows it. */
export interface Listed {
  ref: SessionRef
  parent: string | null
  directory: string | null
  /** The way from the root of its worktree to `directory`. */
  subfolder: string
  updatedAt: number | null
}

export interface Session extends Listed {
  projectId: string
  title: string
  version: string
  createdAt: number | null
  /** An undo that no prompt has made final. */
  revert: Json
  problems: Problem[]
}

/** Enough to find a message, and to tell that its row was written again. */
export interface Head {
  id: string
  time: number | null
  stamp: string
  /** Where 2.x ran it, since its messages do not say. */
  place?: Json
}

export interface Message {
  id: string
  time: number | null
  /** `user`, `assistant`, or another type of 2.x's. */
  role: string
  info: Json
  parts: Json[]
  problems: Problem[]
}

/** One session's records. Each method reads the store as it is now, and throws a `Refusal` where it cannot. */
export interface Records {
  /** Null once it is gone. */
  session(): Session | null
  /** In order. With `most`, at least that many of the first, or of the last where it is negative. */
  heads(most?: number): Head[]
  /** Null for one that is gone. */
  messages(heads: readonly Head[]): (Message | null)[]
  raw(head: Head): RawRecord[]
  /** The files that a prompt's turn changed, which can be too large to read with the prompt. */
  turnDiffs(head: Head): unknown
  /** Its subagents. */
  children(): SessionRef[]
  files(): { path: string; shared: boolean }[]
}

/** Those that are still there, each with its head. */
export function* messagesIn(records: Records, heads: readonly Head[]): Generator<[Head, Message]> {
  for (let start = 0; start < heads.length; start += MESSAGES_AT_ONCE) {
    const some = heads.slice(start, start + MESSAGES_AT_ONCE)
    for (const [place, message] of records.messages(some).entries()) if (message) yield [some[place] as Head, message]
  }
}

/** `what` names the record in a problem. */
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

/** The parts tell the role of a message that cannot be read. */
export function messageOf({ id, time }: Head, info: Json | undefined, parts: Json[], problems: Problem[]): Message {
  const isReply = parts.some(({ type }) => type === 'step-start' || type === 'step-finish' || type === 'tool')
  return { id, time, role: str(info?.role) ?? (isReply ? 'assistant' : 'user'), info: info ?? {}, parts, problems }
}

/** A response's headers can hold cookies. */
export function withoutHeaders(text: string): string {
  return text.replace(/("(?:responseHeaders|headers)"\s*:\s*)\{(?:[^"{}]|"(?:[^"\\]|\\.)*")*\}?/g, '$1"left out"')
}

/** It may be written again. */
export function isOpen({ role, info }: Message): boolean {
  return role === 'compaction'
    ? info.status === 'running'
    : ['assistant', 'shell'].includes(role) && !obj(info.time).completed
}
