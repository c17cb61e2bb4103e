// Scans ranges of histories for a query. The index only decides which ranges are scanned.
import { messageOf, Refusal } from '../../../shared/errors.ts'
import type { Hit, SearchFilter } from '../../../shared/library.ts'
import type { RecordSearch, Rows } from '../../codecs/codec.ts'
import { codecOf, recordSearchOf } from '../../codecs/index.ts'
import type { HistoryRef, Passage } from '../../history/history.ts'
import { chunksOf } from '../../storage/json-lines.ts'
import { valueOfLine } from '../../storage/torn-line.ts'
import { type OverlaySource, withOverlay } from '../../vault/copies/overlay.ts'
import { type LineFilter, lineFilterFor } from './line-filter.ts'
import { matcherOf } from './matching.ts'
import { passagesOf, withoutColours } from './passages.ts'
import { passagesInRows } from './rows.ts'

/** Small enough for V8 to allocate each decoded chunk in its fast young generation. */
const SCAN_CHUNK_BYTES = 120_000

/**
 * The lines of the file at `path` that start between `start` and `end`. A source with no record search is read whole.
 */
export interface ScanRange {
  key: string
  ref: HistoryRef
  path: string
  start: number
  end: number
  overlays?: OverlaySource[]
}

export interface ScanQuery {
  /** A record matches only if it contains all of these. */
  terms: string[]
  filter: SearchFilter
  most: number
}

export interface ScanResult {
  hits: Hit[]
  /** Why some histories could not be searched. */
  failures: string[]
}

function* candidatePassages(
  { ref, path, start, end }: ScanRange,
  records: RecordSearch,
  lineFilter: LineFilter,
): Generator<Passage> {
  const passageOf = records.passages(ref)
  // Start one byte early, so that a line that began before `start` is a fragment, which does not parse.
  for (const { bytes, offset, length } of chunksOf(path, {
    start: Math.max(0, start - 1),
    chunkBytes: SCAN_CHUNK_BYTES,
  })) {
    for (const line of bytes ? lineFilter(bytes) : []) {
      if (offset + line.start >= end) return
      const passage = passageOf(valueOfLine((bytes as Buffer).subarray(line.start, line.end)))
      if (passage) yield passage
    }
    if (offset + length >= end) return
  }
}

export function passesFilter({ kind, time }: Pick<Hit, 'kind' | 'time'>, filter: SearchFilter): boolean {
  if (filter.kind && kind !== filter.kind) return false
  return time === null || (time >= (filter.since ?? time) && time <= (filter.until ?? time))
}

/** Another thread can stop the scan by setting `cancelled[0]`. */
export async function scanAll(
  scanRanges: readonly ScanRange[],
  { terms, filter, most }: ScanQuery,
  cancelled: Uint8Array = new Uint8Array(1),
): Promise<ScanResult> {
  const snippetOf = matcherOf(terms)
  const lineFilters = new Map<RecordSearch, LineFilter>()
  const hits = new Map<string, Hit>()
  const failures: string[] = []
  let lastRows: { key: string; rows: Rows } | undefined
  const isOver = (): boolean => hits.size >= most || Atomics.load(cancelled, 0) !== 0

  function passagesIn(scanRange: ScanRange): Iterable<Passage> | AsyncIterable<Passage> {
    const records = recordSearchOf(scanRange.ref)
    const { rows } = codecOf(scanRange.ref)
    if (rows) {
      if (lastRows?.key !== scanRange.key) lastRows = { key: scanRange.key, rows: rows(scanRange.ref) }
      return passagesInRows(lastRows.rows, scanRange)
    }
    if (!records) return passagesOf(scanRange.ref)
    const lineFilter = lineFilters.get(records) ?? lineFilterFor(terms.join(' '), records)
    lineFilters.set(records, lineFilter)
    return candidatePassages(scanRange, records, lineFilter)
  }

  async function scan(scanRange: ScanRange): Promise<void> {
    for await (const passage of passagesIn(scanRange)) {
      const { node, kind, time } = passage
      const text = passesFilter(passage, filter) && (filter.typed ? passage.typed : passage.text)
      const snippet = text ? snippetOf(withoutColours(text)) : null
      const id = `${scanRange.key} ${node}`
      if (snippet !== null && !hits.has(id)) hits.set(id, { key: scanRange.key, node, kind, time, snippet })
      if (isOver()) break
    }
  }

  for (const scanRange of scanRanges) {
    if (isOver()) break
    try {
      await withOverlay(scanRange.overlays, () => scan(scanRange))
    } catch (error) {
      failures.push(error instanceof Refusal ? error.message : `Cannot search ${scanRange.path}: ${messageOf(error)}`)
    }
  }
  return { hits: [...hits.values()], failures }
}
