// Tracks which histories are damaged. A summary reads too little to detect damage, so the results of full reads are
// cached here.
import { join } from 'node:path'
import { mapPaced } from '../io/pacing.ts'
import { CacheDatabase } from './cache-database.ts'
import type { Copies } from './copies/copies.ts'
import type { ListedHistory } from './listed-history.ts'
import type { Liveness } from './liveness.ts'
import { readCostOf } from './weight.ts'
import type { Workers } from './workers.ts'

const SCHEMA =
  'CREATE TABLE damage (key TEXT PRIMARY KEY, stamp TEXT NOT NULL, read INTEGER, verified INTEGER) WITHOUT ROWID'
/** A larger history would use too much memory for a background check. It is checked when the user opens it. */
const LARGEST_CHECKED_BYTES = 32 << 20
const PER_CALL = 25

interface ProblemCounts {
  stamp: string
  /** The number of problems found by reading the history, and by verifying it. */
  read: number
  verified: number
}

/** The parts of the library that `Damage` uses. */
interface LibraryParts {
  readonly workers: Workers
  readonly copies: Pick<Copies, 'overlaySources'>
  all(): ListedHistory[]
  livenessOf(history: ListedHistory): Liveness | undefined
  announce(histories: readonly ListedHistory[]): void
}

export class Damage {
  readonly #library: LibraryParts
  readonly #cache: CacheDatabase
  #counts: Map<string, ProblemCounts> | undefined

  constructor(home: string, library: LibraryParts) {
    this.#library = library
    this.#cache = new CacheDatabase(join(home, 'catalogue', 'damage.sqlite'), SCHEMA)
  }

  /** Whether the history is damaged. Always false until `load` has been called. */
  has(key: string): boolean {
    const found = this.#counts?.get(key)
    return found !== undefined && found.read + found.verified > 0
  }

  load(): Map<string, ProblemCounts> {
    if (this.#counts) return this.#counts
    const rows = this.#cache.use('read', (database) => database.prepare('SELECT * FROM damage').all()) ?? []
    this.#counts = new Map((rows as unknown as (ProblemCounts & { key: string })[]).map((row) => [row.key, row]))
    this.#library.announce(this.#library.all().filter(({ key }) => this.has(key)))
    return this.#counts
  }

  /**
   * The two counts are separate because reading does not check stored objects: only verifying again can clear what
   * verifying found.
   */
  note(history: ListedHistory, stamp: string, by: 'read' | 'verified', problems: number): void {
    const had = this.has(history.key)
    const found = { read: 0, verified: 0, ...this.load().get(history.key), stamp, [by]: problems }
    this.load().set(history.key, found)
    if (had === this.has(history.key)) return
    this.#save([history.key])
    this.#library.announce([history])
  }

  /** Reads the histories that have changed since their last check, on one worker thread. */
  async check(signal: AbortSignal): Promise<void> {
    const library = this.#library
    const found = this.load()
    const changed = library
      .all()
      .filter((each) => found.get(each.key)?.stamp !== each.ref.stamp && library.livenessOf(each)?.status !== 'running')
    const due = (
      await mapPaced(changed, (each) => (readCostOf(each.ref) <= LARGEST_CHECKED_BYTES ? [each] : []))
    ).flat()
    const overlaysOf = library.copies.overlaySources()
    while (due.length > 0 && !signal.aborted) {
      const batch = due
        .splice(0, PER_CALL)
        .map((history) => ({ history, ref: history.ref, overlays: overlaysOf(history) }))
      const counts = await library.workers.borrow((jobs) =>
        jobs.countProblems(batch.map(({ ref, overlays }) => ({ ref, overlays }))),
      )
      for (const [index, { history, ref }] of batch.entries()) this.note(history, ref.stamp, 'read', counts[index] ?? 0)
      this.#save(batch.map(({ history }) => history.key))
      await library.workers.whenUnpaused()
    }
  }

  keepOnly(keys: readonly string[]): void {
    this.#cache.use('write', (database) =>
      database
        .prepare('DELETE FROM damage WHERE key NOT IN (SELECT value FROM json_each(?))')
        .run(JSON.stringify(keys)),
    )
  }

  close(): void {
    this.#cache.close()
  }

  #save(keys: readonly string[]): void {
    this.#cache.use('write', (database) => {
      const insert = database.prepare('INSERT OR REPLACE INTO damage VALUES (?, ?, ?, ?)')
      for (const key of keys) {
        const { stamp, read, verified } = this.load().get(key) as ProblemCounts
        insert.run(key, stamp, read, verified)
      }
    })
  }
}
