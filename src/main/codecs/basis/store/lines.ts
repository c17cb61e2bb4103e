// The JSON files and logs of a store, read so that damage becomes a problem and never an error.

import { join } from 'node:path'
import { messageOf, Refusal } from '../../../../shared/errors.ts'
import type { Problem } from '../../../../shared/model.ts'
import { confined } from '../../common/files.ts'
import { readJson } from '../../common/json.ts'
import {
  badLine,
  type JsonLine,
  type LineSpan,
  rawAt,
  readJsonLines,
  recordsAt,
  UNFINISHED_LINE_NOTICE,
} from '../../common/json-lines.ts'
import { isObject, type Json } from '../../common/shape.ts'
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
): Promise<void> {
  try {
    const file = confined(root, name)
    const onLine = (line: JsonLine): void => {
      if (isObject(line.value)) visit(line.value, line, file)
      else if (line.terminated) findings.problems.push(badLine(file, line))
      else findings.notices.push(UNFINISHED_LINE_NOTICE)
    }
    await readJsonLines(file, onLine, undefined, () => signal?.throwIfAborted())
  } catch (error) {
    findings.problems.push(refused(join(root, name), error))
  }
}

/** In the order first written. The last line of an id wins. */
export async function readEntryLog(
  root: string,
  name: string,
  findings: Findings,
  signal?: AbortSignal,
): Promise<Entry[]> {
  const entries = new Map<string, Entry>()
  const visit = (record: Json, { line, offset, length }: JsonLine, file: string): void => {
    const entry = lazyEntry(record, file, { line, offset, length })
    entries.set(entry.id, entry)
  }
  await readLog(root, name, findings, visit, signal)
  return [...entries.values()]
}

function lazyEntry(record: Json, file: string, span: LineSpan): Entry {
  const load = (): Json => {
    const [value] = recordsAt(file, [span])
    if (!isObject(value)) throw new Refusal(`Line ${span.line} of ${file} has changed since it was read.`)
    return value
  }
  return entryOf(record, `line-${span.line}`, { load, raw: () => rawAt(file, [span]) })
}
