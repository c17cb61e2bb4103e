// Reads the JSON files and logs of a store. Damage is collected as problems instead of being thrown.

import { join } from 'node:path'
import { messageOf, Refusal } from '../../../../shared/errors.ts'
import type { Problem } from '../../../../shared/model.ts'
import { confined } from '../../../io/files.ts'
import { GrowingFile } from '../../../storage/growing-file.ts'
import { readJson } from '../../../storage/json.ts'
import { type LineSpan, rawAt, recordsAt, UNFINISHED_LINE_NOTICE } from '../../../storage/json-lines.ts'
import { isObject, type Json } from '../../../storage/shape.ts'
import { entryOf, type TranscriptEntry } from '../entries.ts'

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

type Visitor = (record: Json, span: LineSpan, file: string) => void

/** Continues where `earlier` ended, if it is given. Returns undefined if the file cannot be read. */
export async function readLog(
  root: string,
  name: string,
  findings: Findings,
  visit: Visitor,
  signal?: AbortSignal,
  earlier?: GrowingFile,
): Promise<GrowingFile | undefined> {
  try {
    const path = confined(root, name)
    const file = earlier ?? new GrowingFile(path, findings.problems)
    await file.readOn(
      (record, span) => visit(record, span, path),
      () => signal?.throwIfAborted(),
    )
    if (file.isTorn) findings.notices.push(UNFINISHED_LINE_NOTICE)
    return file
  } catch (error) {
    findings.problems.push(refused(join(root, name), error))
    return undefined
  }
}

/** A log as far as it has been read. */
export interface EntryLog {
  /** In the order of first appearance. If an id has several lines, the last one wins. */
  entries: TranscriptEntry[]
  byId: Map<string, TranscriptEntry>
  /** Absent if the file could not be read. */
  file?: GrowingFile
}

/** Reads only what was appended since `earlier`, unless the file was rewritten. */
export async function readEntryLog(
  root: string,
  name: string,
  findings: Findings,
  signal?: AbortSignal,
  earlier?: EntryLog,
): Promise<EntryLog> {
  const kept = earlier?.file?.canReadOn() ? earlier : undefined
  const byId = kept?.byId ?? new Map<string, TranscriptEntry>()
  const visit: Visitor = (record, { line, offset, length }, file) => {
    const entry = lazyEntry(record, file, { line, offset, length })
    byId.set(entry.id, entry)
  }
  const found = { problems: kept?.file?.problems ?? [], notices: findings.notices }
  const file = await readLog(root, name, found, visit, signal, kept?.file)
  for (const problem of found.problems) findings.problems.push(problem)
  return { entries: [...byId.values()], byId, file }
}

function lazyEntry(record: Json, file: string, span: LineSpan): TranscriptEntry {
  const load = (): Json => {
    const [value] = recordsAt(file, [span])
    if (!isObject(value)) throw new Refusal(`Line ${span.line} of ${file} has changed since it was read.`)
    return value
  }
  return entryOf(record, `line-${span.line}`, { load, raw: () => rawAt(file, [span]) })
}
