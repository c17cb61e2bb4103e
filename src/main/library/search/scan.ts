// Reads stretches of histories and finds a query in them. The index only decides which stretches.
import { Refusal } from '../../../shared/errors.ts'
import type { Hit, SearchFilter } from '../../../shared/library.ts'
import { literalPattern } from '../../../shared/searchable.ts'
import type { HistoryRef, Passage, RecordSearch } from '../../codecs/codec.ts'
import { parseJson } from '../../codecs/common/json.ts'
import { chunksOf, lineAround } from '../../codecs/common/json-lines.ts'
import { oneLine } from '../../codecs/common/labels.ts'
import { codecOf } from '../../codecs/index.ts'
import { passagesOf } from './passages.ts'
import { rawPattern } from './raw-pattern.ts'

const SNIPPET_BEFORE = 40
const SNIPPET_AFTER = 110
/** Small enough for V8 to keep each decoded chunk in its quick young space. */
const SCAN_CHUNK_BYTES = 120_000

/** The lines that start in `start` to `end` of a history's file. A source with no record search is read whole. */
export interface Stretch {
  key: string
  ref: HistoryRef
  start: number
  end: number
}

export interface Scanned {
  hits: Hit[]
  /** Why some histories could not be searched. */
  failures: string[]
}

export function snippetAround(text: string, index: number, length: number): string {
  const [from, to] = [Math.max(0, index - SNIPPET_BEFORE), index + length + SNIPPET_AFTER]
  const excerpt = oneLine(text.slice(from, to).toWellFormed(), to - from + 1)
  return `${from > 0 ? '…' : ''}${excerpt}${to < text.length ? '…' : ''}`
}

function* candidatePassages({ ref, start, end }: Stretch, records: RecordSearch, raw: RegExp): Generator<Passage> {
  const passageOf = records.passages(ref)
  // From one byte early: a line that began before `start` is then a fragment, which does not parse.
  for (const { bytes, offset } of chunksOf(ref.path, { start: Math.max(0, start - 1), chunkBytes: SCAN_CHUNK_BYTES })) {
    if (offset >= end) return
    if (!bytes) continue
    const text = bytes.toString('latin1')
    const lines = new Map<number, number>()
    const note = (index: number): number => {
      const line = lineAround(bytes, index)
      if (offset + line.start < end) lines.set(line.start, line.end)
      return Math.max(line.end, index + 1)
    }
    raw.lastIndex = 0
    for (let match = raw.exec(text); match; match = raw.exec(text)) raw.lastIndex = note(match.index)
    for (let at = text.indexOf(records.outsideMarker); at >= 0; ) at = text.indexOf(records.outsideMarker, note(at))
    for (const [from, to] of [...lines].sort(([a], [b]) => a - b)) {
      const passage = passageOf(parseJson(bytes.subarray(from, to)).value)
      if (passage) yield passage
    }
  }
}

export function passesFilter({ kind, time }: Pick<Hit, 'kind' | 'time'>, filter: SearchFilter): boolean {
  if (filter.kind && kind !== filter.kind) return false
  return time === null || (time >= (filter.since ?? time) && time <= (filter.until ?? time))
}

export async function scanAll(
  stretches: readonly Stretch[],
  query: string,
  filter: SearchFilter,
  most: number,
): Promise<Scanned> {
  const [pattern, raw] = [literalPattern(query), rawPattern(query)]
  const scanned: Scanned = { hits: [], failures: [] }
  for (const stretch of stretches) {
    const { records } = codecOf(stretch.ref)
    try {
      for await (const passage of records ? candidatePassages(stretch, records, raw) : passagesOf(stretch.ref)) {
        const index = passesFilter(passage, filter) ? passage.text.search(pattern) : -1
        if (index < 0) continue
        const { node, kind, time, text } = passage
        if (
          scanned.hits.push({
            key: stretch.key,
            node,
            kind,
            time,
            snippet: snippetAround(text, index, query.length),
          }) >= most
        )
          return scanned
      }
    } catch (error) {
      if (!(error instanceof Refusal)) throw error
      scanned.failures.push(error.message)
    }
  }
  return scanned
}
