// Caches a digest of each whole history, made when it is first needed. Listing histories never opens this cache.

import { join } from 'node:path'
import pLimit from 'p-limit'
import { codecOf } from '../../codecs/index.ts'
import type { Editing, Spending } from '../../history/digest/digest.ts'
import type { HistoryRef } from '../../history/history.ts'
import { statOf } from '../../io/files.ts'
import type { Vault } from '../../vault/vault.ts'
import { CacheDatabase } from '../cache-database.ts'
import type { Copies } from '../copies/copies.ts'
import type { ListedHistory } from '../listed-history.ts'
import type { Workers } from '../workers.ts'
import { type DigestJob, type DigestRow, digestAll, editsIn, type Touched } from './digesting.ts'
import { recordingsByHistory } from './recordings.ts'

// The small columns come first, so that SQLite can read them without skipping over the large ones.
const SCHEMA = `CREATE TABLE digests (
  key TEXT PRIMARY KEY, stamp TEXT NOT NULL, age TEXT NOT NULL, touched TEXT, spending TEXT NOT NULL, edits TEXT, memo TEXT NOT NULL,
  writings TEXT)`
const ALL_COLUMNS = ['stamp', 'age', 'touched', 'spending', 'edits', 'memo', 'writings'] as const

const BATCH_BYTES = 16 * 1024 * 1024
/** Less than this is read on the current thread, which finishes before a worker would have started. */
const WORTH_THREADS_BYTES = 4 * 1024 * 1024
/** The least cost that is assumed for a history, and for one whose whole graph must be built. */
const COST_BYTES = { least: 32 * 1024, ofGraph: 1024 * 1024 }

/** When a history's first own record was written, and when its file was made. */
export type Age = [createdAt: number | null, bornAt: number]

export interface Aged {
  history: ListedHistory
  age: Age
}

export interface UpdateOptions {
  withEdits: boolean
  signal?: AbortSignal
  onProgress?(fraction: number): void
}

interface Work extends DigestJob {
  key: string
  bytes: number
}

/** Oldest first, so that a call comes before its copies. */
export function byAge({ age: [a, aBorn] }: Aged, { age: [b, bBorn] }: Aged): number {
  return (a ?? Number.MAX_VALUE) - (b ?? Number.MAX_VALUE) || aBorn - bBorn
}

/** Groups the jobs into batches, largest first, so that no thread is left with a large one at the end. */
function inBatches(work: readonly Work[]): Work[][] {
  const batches: Work[][] = []
  let room = 0
  for (const each of work.toSorted((a, b) => b.bytes - a.bytes)) {
    if (room <= 0) {
      batches.push([])
      room = BATCH_BYTES
    }
    batches.at(-1)?.push(each)
    room -= each.bytes
  }
  return batches
}

/** The parts of the library that digests need. */
interface DigestedLibrary {
  workers: Workers
  vault: Vault
  copies: Pick<Copies, 'overlaySources'>
  summarize(histories: readonly ListedHistory[]): Promise<void>
}

export class Digests {
  readonly #library: DigestedLibrary
  readonly #path: string
  readonly #cache: CacheDatabase
  /**
   * The rows that could not be written to the cache. They are kept in memory, so that results never depend on the
   * cache.
   */
  readonly #unsaved = new Map<string, DigestRow>()
  readonly #queue = pLimit(1)

  constructor(home: string, library: DigestedLibrary) {
    this.#library = library
    this.#path = join(home, 'catalogue', 'digests.sqlite')
    this.#cache = new CacheDatabase(this.#path, SCHEMA)
  }

  /**
   * Call before updating all digests. If there is no cache yet, it starts the worker threads while the stores are being
   * listed.
   */
  prepare(): void {
    if (!statOf(this.#path)) this.#library.workers.warmUp()
  }

  /**
   * Digests the histories that changed, after any update in progress. Returns the reason for each that could not be
   * read.
   */
  update(histories: readonly ListedHistory[], options: UpdateOptions): Promise<string[]> {
    return this.#queue(() => this.#update(histories, options))
  }

  /** The histories whose whole graph an update with edits would have to build. */
  async toOpen(histories: readonly ListedHistory[]): Promise<HistoryRef[]> {
    const work = await this.#workFor(histories, true)
    return work.flatMap(({ ref, recordings }) => (codecOf(ref).digest && !recordings ? [] : ref))
  }

  spending(histories: readonly ListedHistory[]): (Aged & { spending: Spending })[] {
    return this.#read(histories, ['age', 'spending']).map(([history, { age, spending }]) => ({
      history,
      age: JSON.parse(age),
      spending: JSON.parse(spending),
    }))
  }

  /** The edits of the histories whose changed paths satisfy `isWanted`. */
  editing(
    histories: readonly ListedHistory[],
    isWanted: (touched: Touched, history: ListedHistory) => boolean,
    withWritings = false,
  ): (Aged & Editing)[] {
    const wanted = this.#read(histories, ['touched'])
      .filter(([history, { touched }]) => touched !== null && isWanted(JSON.parse(touched), history))
      .map(([history]) => history)
    const columns = ['age', 'touched', 'edits', ...(withWritings ? (['writings'] as const) : [])] as const
    return this.#read(wanted, columns).map(([history, row]) => {
      const { root = null, worktrees }: Partial<Touched> = JSON.parse(row.touched ?? '{}')
      const edits = editsIn({ edits: row.edits, writings: withWritings ? row.writings : null })
      return { history, age: JSON.parse(row.age), root, worktrees, edits }
    })
  }

  keepOnly(keys: readonly string[]): void {
    this.#cache.use('write', (database) =>
      database
        .prepare('DELETE FROM digests WHERE key NOT IN (SELECT value FROM json_each(?))')
        .run(JSON.stringify(keys)),
    )
  }

  forget(keys: readonly string[]): void {
    this.#write(keys.map((key) => [key, undefined]))
    this.#cache.scrub()
  }

  close(): void {
    this.#cache.close()
  }

  #read<Column extends keyof DigestRow>(
    histories: readonly ListedHistory[],
    columns: readonly Column[],
  ): [ListedHistory, Pick<DigestRow, Column>][] {
    const rows = this.#cache.use('read', (database) =>
      database
        .prepare(`SELECT key, ${columns.join()} FROM digests WHERE key IN (SELECT value FROM json_each(?))`)
        .all(JSON.stringify(histories.map(({ key }) => key))),
    )
    const byKey = new Map(rows?.map((row) => [row.key, row as Pick<DigestRow, Column>]))
    return histories.flatMap((history) => {
      const row = this.#unsaved.get(history.key) ?? byKey.get(history.key)
      return row ? [[history, row]] : []
    })
  }

  #write(rows: readonly (readonly [key: string, row: DigestRow | undefined])[]): void {
    const isSaved = this.#cache.use('write', (database) => {
      const insert = database.prepare('INSERT OR REPLACE INTO digests VALUES (?, ?, ?, ?, ?, ?, ?, ?)')
      const remove = database.prepare('DELETE FROM digests WHERE key = ?')
      for (const [key, row] of rows) {
        if (row) insert.run(key, ...ALL_COLUMNS.map((column) => row[column]))
        else remove.run(key)
      }
      return true
    })
    for (const [key, row] of rows) {
      if (row && !isSaved) this.#unsaved.set(key, row)
      else this.#unsaved.delete(key)
    }
  }

  async #workFor(histories: readonly ListedHistory[], withEdits: boolean): Promise<Work[]> {
    const library = this.#library
    const recordings = await recordingsByHistory(library.vault, withEdits ? histories : [], (some) =>
      library.summarize(some),
    )
    const cached = new Map(this.#read(histories, withEdits ? ['stamp', 'touched'] : ['stamp']))
    const stale = histories.filter((history) => {
      const row = cached.get(history)
      if (row?.stamp !== history.ref.stamp) return true
      return (
        withEdits && (row.touched === null || JSON.parse(row.touched).recordings !== recordings.get(history)?.stamp)
      )
    })
    const overlaysOf = withEdits && stale.length > 0 ? library.copies.overlaySources() : undefined
    const previous = new Map(this.#read(stale, ALL_COLUMNS))
    return stale.map((history) => {
      const { key, ref } = history
      const row = previous.get(history)
      const canContinue = row && row.memo !== 'null' && (row.touched !== null || !withEdits)
      const size = canContinue && !recordings.has(history) ? 0 : (statOf(ref.path)?.size ?? 0)
      const bytes = Math.max(size, codecOf(ref).digest ? COST_BYTES.least : COST_BYTES.ofGraph)
      return {
        key,
        ref,
        previous: canContinue ? row : undefined,
        recordings: recordings.get(history),
        overlays: overlaysOf?.(history),
        bytes,
      }
    })
  }

  async #update(
    histories: readonly ListedHistory[],
    { withEdits, signal, onProgress }: UpdateOptions,
  ): Promise<string[]> {
    const work = await this.#workFor(histories, withEdits)
    const bytesOf = (some: readonly Work[]): number => some.reduce((sum, { bytes }) => sum + bytes, 0)
    const total = bytesOf(work)
    const failures = new Set<string>()
    let done = 0
    const run = async (digester: typeof digestAll, batch: readonly Work[]): Promise<void> => {
      const results = await digester(batch, withEdits)
      this.#write(batch.map(({ key }, index) => [key, results[index]?.row]))
      for (const { failure } of results) if (failure !== undefined) failures.add(failure)
      done += bytesOf(batch)
      if (done < total) onProgress?.(done / total)
    }
    if (total >= WORTH_THREADS_BYTES) {
      onProgress?.(0)
      await this.#library.workers.each(inBatches(work), (jobs, batch) => run(jobs.digestAll, batch), signal)
    } else if (work.length > 0) await run(digestAll, work)
    return [...failures]
  }
}
