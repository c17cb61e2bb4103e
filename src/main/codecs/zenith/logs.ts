// Reads the five JSON Lines logs of a document.

import type { RawRecord } from '../../../shared/model.ts'
import { toText } from '../../io/files.ts'
import { pacer } from '../../io/pacing.ts'
import { badLine, type JsonLine, type LineSpan, linesIn } from '../../storage/json-lines.ts'
import { type Json, obj, str } from '../../storage/shape.ts'
import { type Container, ENTRIES, readEntry } from './container.ts'

const MANIFEST_FIELDS = { id: 'string', seq: 'number', snapshot: 'string' }

/** The fields without which zenith rejects a whole log, with their types. */
const REQUIRED = {
  journal: MANIFEST_FIELDS,
  versions: MANIFEST_FIELDS,
  candidates: { id: 'string', seq: 'number', page_id: 'string', snapshot_hash: 'string', status: 'string' },
  runs: { id: 'string', seq: 'number' },
  previews: { id: 'string', seq: 'number', candidate_page_id: 'string' },
}

export type LogName = keyof typeof REQUIRED
export const LOG_NAMES = Object.keys(REQUIRED) as LogName[]

const TAIL_BYTES = 64 * 1024

export interface LogRecord extends LineSpan {
  /** The id as recorded, which may not be unique. */
  id: string
  value: Json
  file: string
  /** The whole log. */
  bytes: Buffer
}

function faultyFields(name: LogName, value: Json): string[] {
  const required: Json = REQUIRED[name]
  return Object.keys(required).filter((field) => typeof value[field] !== required[field])
}

/** One valid required field is enough, so that a record with a bad field is still shown. */
function isRecord(name: LogName, line: JsonLine): boolean {
  return faultyFields(name, obj(line.value)).length < Object.keys(REQUIRED[name]).length
}

/**
 * An unterminated last line that does not parse counts as damage, because zenith stops recording until it is removed.
 */
export async function readLog(container: Container, name: LogName, signal?: AbortSignal): Promise<LogRecord[]> {
  const file = container.fileOf(ENTRIES[name])
  const bytes = readEntry(container, ENTRIES[name]) ?? Buffer.alloc(0)
  const records: LogRecord[] = []
  const pace = pacer(signal)
  for (const found of linesIn(bytes)) {
    await pace()
    if (!isRecord(name, found)) {
      container.problems.push(badLine(file, found))
      continue
    }
    const { line, offset, length } = found
    const value = obj(found.value)
    const faulty = faultyFields(name, value)
    if (faulty.length > 0)
      container.problems.push({ file, line, message: `The record has no valid ${faulty.join(' or ')}.` })
    records.push({ id: str(value.id) || `line${line}`, value, file, bytes, line, offset, length })
  }
  return records
}

/** A log's first record and its last few, without parsing what lies between. */
export function endsOfLog(container: Container, name: LogName): Json[] {
  const bytes = readEntry(container, ENTRIES[name]) ?? Buffer.alloc(0)
  const tail = bytes.subarray(bytes.lastIndexOf('\n', Math.max(0, bytes.length - TAIL_BYTES)) + 1)
  for (const first of linesIn(bytes)) {
    if (isRecord(name, first))
      return [first, ...linesIn(tail)].filter((line) => isRecord(name, line)).map((line) => obj(line.value))
  }
  return []
}

export function rawOf({ file, line, bytes, offset, length }: LogRecord): RawRecord {
  return { file, line, text: toText(bytes.subarray(offset, offset + length)).trimEnd() }
}
