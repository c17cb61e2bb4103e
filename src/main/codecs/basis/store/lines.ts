// The JSON files and logs of a store, read so that damage becomes a problem and never an error.

import { join } from 'node:path'
import { messageOf, Refusal } from '../../../../shared/errors.ts'
import type { Problem } from '../../../../shared/model.ts'
import { type Bookmark, bookmark, confined, hasOnlyGrown, stampOf } from '../../../io/files.ts'
import { readJson } from '../../../storage/json.ts'
import {
  badLine,
  type JsonLine,
  type LineSpan,
  type ReadPosition,
  rawAt,
  readJsonLines,
  recordsAt,
  UNFINISHED_LINE_NOTICE,
} from '../../../storage/json-lines.ts'
import { isObject, type Json } from '../../../storage/shape.ts'
import { type Entry, entryOf } from '../entries.ts'

export interface Findings {
  problems: Problem[]
  notices: string[]
}

export function noFindings(): Findings {
  return { problems: [], notices: [] }
}

function refused(file: string, error: unknown): Problem {
  if (!(error instanceof Refusal)) throw error
  return { file, line: null, message: messageOf(error) }
}

export function readObject(root: string, name: string, findings: Findings = noFindings()): Json | null {
  const file = join(root, name)
  try {
    const value = readJson(confined(root, name))
    if (!isObject(value)) throw new Refusal(`${file} is not a JSON object.`)
    return value
  } catch (error) {
    findings.problems.push(refused(file, error))
    return null
  }
}

export async function readLog(
  root: string,
  name: string,
  findings: Findings,
  visit: (record: Json, line: JsonLine, file: string) => void,
  signal?: AbortSignal,
  position?: ReadPosition,
): Promise<void> {
  try {
    const file = confined(root, name)
    const onLine = (line: JsonLine): void => {
      if (isObject(line.value)) visit(line.value, line, file)
      else if (line.terminated) findings.problems.push(badLine(file, line))
      else findings.notices.push(UNFINISHED_LINE_NOTICE)
    }
    await readJsonLines(file, onLine, position, () => signal?.throwIfAborted())
  } catch (error) {
    findings.problems.push(refused(join(root, name), error))
  }
}

/** A log as far as it has been read. */
export interface EntryLog {
  /** In the order first written. The last line of an id wins. */
  entries: Entry[]
  problems: Problem[]
  position: ReadPosition
  /** Absent where the file could not be read. */
  seen?: { file: string; stamp: string; mark: Bookmark }
}

export function canResume({ seen }: EntryLog): boolean {
  return seen !== undefined && (stampOf(seen.file) === seen.stamp || hasOnlyGrown(seen.file, seen.mark))
}

/** Reads only what was appended since `earlier`, unless the file was rewritten. */
export async function readEntryLog(
  root: string,
  name: string,
  findings: Findings,
  signal?: AbortSignal,
  earlier?: EntryLog,
): Promise<EntryLog> {
  const path = join(root, name)
  const kept = earlier && canResume(earlier) ? earlier : undefined
  const entries = new Map(kept?.entries.map((entry) => [entry.id, entry]))
  const position = { offset: 0, line: 1, ...kept?.position }
  const found = { problems: [...(kept?.problems ?? [])], notices: findings.notices }
  const visit = (record: Json, { line, offset, length }: JsonLine, file: string): void => {
    const entry = lazyEntry(record, file, { line, offset, length })
    entries.set(entry.id, entry)
  }
  const stamp = stampOf(path)
  await readLog(root, name, found, visit, signal, position)
  for (const problem of found.problems) findings.problems.push(problem)
  const wasRead = found.problems.every(({ line }) => line !== null)
  const seen = wasRead ? { file: path, stamp, mark: bookmark(path, position.offset) } : undefined
  return { entries: [...entries.values()], problems: found.problems, position, seen }
}

function lazyEntry(record: Json, file: string, span: LineSpan): Entry {
  const load = (): Json => {
    const [value] = recordsAt(file, [span])
    if (!isObject(value)) throw new Refusal(`Line ${span.line} of ${file} has changed since it was read.`)
    return value
  }
  return entryOf(record, `line-${span.line}`, { load, raw: () => rawAt(file, [span]) })
}
