// Adds to the search index, a bounded amount at a time.

import type { RecordSearch, Rows } from '../../codecs/codec.ts'
import { codecOf, recordSearchOf } from '../../codecs/index.ts'
import type { HistoryRef } from '../../history/history.ts'
import { bookmark, stampOf } from '../../io/files.ts'
import { chunksOf, linesIn } from '../../storage/json-lines.ts'
import { type OverlaySource, withOverlay } from '../../vault/copies/overlay.ts'
import { gramsOf } from './grams.ts'
import { isUnchangedUpTo } from './parts.ts'
import { passagesOf, withoutColours } from './passages.ts'
import { areRowsUnchanged, passagesInRows, rowBookmark } from './rows.ts'
import { type IndexPosition, type IndexUpdate, SearchIndex } from './search-index.ts'

/** Each hit requires reading its whole chunk, but smaller chunks make the index larger. */
const CHUNK_BYTES = 96 * 1024
const BYTES_PER_CALL = 48 * 1024 * 1024
/** The estimated cost of a history whose source has no record search, and so must be opened whole. */
export const GRAPH_COST_BYTES = 1024 * 1024

export interface IndexJob {
  /** The key and the file of one part of the history. */
  key: string
  path: string
  ref: HistoryRef
  indexed?: IndexPosition
  overlays?: OverlaySource[]
}

export interface IndexProgress {
  /** How far each started job got, or null if its history could not be read. */
  reached: (IndexPosition | null)[]
  written: boolean
}

function indexRecords({ key, path, ref, indexed }: IndexJob, records: RecordSearch, budget: number): IndexUpdate {
  let stamp: string | null = records.files ? stampOf(path) : ref.stamp
  if (indexed?.stamp === stamp) return { key, after: indexed, chunks: [], reached: indexed }
  const after = indexed && isUnchangedUpTo(path, indexed) ? indexed : undefined
  const passageOf = records.passages(ref)
  const chunks: IndexUpdate['chunks'] = []
  const first = after?.offset ?? 0
  let reached = first
  for (const { bytes, offset, length, terminated } of chunksOf(path, { start: first, chunkBytes: CHUNK_BYTES })) {
    if (offset - first >= budget) {
      stamp = null
      break
    }
    const texts = [...(bytes ? linesIn(bytes) : [])].flatMap(
      ({ value, recovered }) => passageOf(value ?? recovered?.value)?.text ?? [],
    )
    if (texts.length > 0)
      chunks.push({ start: offset, end: offset + length, terms: gramsOf(texts.map(withoutColours)).join(' ') })
    // An unterminated line is indexed now, and again once it is complete.
    if (terminated) reached = offset + length
  }
  return { key, after, chunks, reached: { ...bookmark(path, reached), stamp } }
}

function indexRows({ key, ref, indexed }: IndexJob, rows: Rows, budget: number): IndexUpdate & { cost: number } {
  const after = indexed && areRowsUnchanged(rows, indexed) ? indexed : undefined
  // Read before the rows, so that a row that becomes final in the meantime is indexed again.
  const settled = rows.settled()
  const chunks: IndexUpdate['chunks'] = []
  let start = after?.offset ?? 0
  let texts = [] as string[]
  let size = 0
  let cost = 0
  const endChunk = (end: number): void => {
    if (texts.length > 0) chunks.push({ start, end, terms: gramsOf(texts).join(' ') })
    start = end
    texts = []
    size = 0
  }
  for (const { rowIndex, text } of passagesInRows(rows, { start, end: rows.length })) {
    if (size >= CHUNK_BYTES) endChunk(rowIndex)
    if (size === 0 && cost >= budget && rowIndex <= settled)
      return { key, after, chunks, cost, reached: { ...rowBookmark(rows, rowIndex), stamp: null } }
    texts.push(withoutColours(text))
    size += text.length
    cost += text.length
  }
  endChunk(rows.length)
  return { key, after, chunks, cost, reached: { ...rowBookmark(rows, settled), stamp: ref.stamp } }
}

async function indexGraph({ key, ref }: IndexJob): Promise<IndexUpdate> {
  const terms = new Set<string>()
  for await (const { text } of passagesOf(ref)) for (const term of gramsOf([withoutColours(text)])) terms.add(term)
  return {
    key,
    chunks: [{ start: 0, end: 0, terms: [...terms].join(' ') }],
    reached: { stamp: ref.stamp, offset: 0, fingerprint: '' },
  }
}

async function indexOne(given: IndexJob, budget: number): Promise<IndexUpdate & { cost: number }> {
  const codec = codecOf(given.ref)
  const records = recordSearchOf(given.ref)
  // Take a fresh stamp. Bytes that are newer than their stamp would later look like a rewrite, and the whole file would
  // be indexed again.
  const job = { ...given, ref: (await codec.restamp(given.ref)) ?? given.ref }
  if (codec.rows) return indexRows(job, codec.rows(job.ref), budget)
  if (!records) return { ...(await indexGraph(job)), cost: GRAPH_COST_BYTES }
  const update = indexRecords(job, records, budget)
  return { ...update, cost: update.reached.offset - (update.after?.offset ?? 0) }
}

export async function indexSome(home: string, jobs: readonly IndexJob[]): Promise<IndexProgress> {
  const updates: (IndexUpdate | null)[] = []
  let budget = BYTES_PER_CALL
  for (const job of jobs) {
    if (budget <= 0) break
    try {
      const { cost, ...update } = await withOverlay(job.overlays, () => indexOne(job, budget))
      budget -= cost
      updates.push(update)
    } catch {
      // A search scans whatever is not indexed, and reports the error then.
      updates.push(null)
    }
  }
  const index = new SearchIndex(home)
  const written = index.write(updates.filter((update) => update !== null))
  index.close()
  return { reached: updates.map((update) => update?.reached ?? null), written }
}
