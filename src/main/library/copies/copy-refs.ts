// Lists the histories in a kept copy or a bundle, through their codec.
import { join } from 'node:path'
import { Refusal } from '../../../shared/errors.ts'
import type { Host } from '../../codecs/codec.ts'
import { CODECS } from '../../codecs/index.ts'
import type { HistoryRef } from '../../history/history.ts'
import { type Mount, mountedPath } from '../../io/mounts.ts'
import { pacer } from '../../io/pacing.ts'
import { manifestAt } from '../../vault/copies/mounting.ts'
import { CacheDatabase } from '../cache-database.ts'

const SCHEMA = 'CREATE TABLE copies (root TEXT PRIMARY KEY, refs TEXT NOT NULL) WITHOUT ROWID'

export type CopyPlace = Omit<Mount, 'table'>

/** Lists only the copy's members. A copy can also hold files of the history that a member was forked from. */
export async function refsIn(place: CopyPlace, host?: Host): Promise<HistoryRef[]> {
  const { source, store, members } = manifestAt(place)
  const codec = CODECS.find((each) => each.source === source)
  if (!codec)
    throw new Refusal(`${place.holder} contains a history from ${source}, which this version of Backtrail cannot read.`)
  const path = mountedPath(place.root, store)
  const ids = new Set(members.map(([id]) => id))
  return (await codec.list({ source, path, data: [path] }, host)).filter(({ id }) => ids.has(id))
}

/** A kept copy never changes, so it is listed only once. */
export class CopyRefs {
  readonly #cache: CacheDatabase
  readonly #host: Host
  readonly #known = new Map<string, HistoryRef[]>()

  constructor(home: string, host: Host) {
    this.#cache = new CacheDatabase(join(home, 'catalogue', 'copies.sqlite'), SCHEMA)
    this.#host = host
  }

  /**
   * Returns the histories of each copy, by its root. An unreadable copy has no entry, and its error goes to
   * `onFailure`.
   */
  async of(
    places: readonly CopyPlace[],
    onFailure: (place: CopyPlace, error: Refusal) => void,
  ): Promise<ReadonlyMap<string, HistoryRef[]>> {
    const unknown = (): CopyPlace[] => places.filter(({ root }) => !this.#known.has(root))
    if (unknown().length === 0) return this.#known
    const rows = this.#cache.use('read', (database) =>
      database
        .prepare('SELECT * FROM copies WHERE root IN (SELECT value FROM json_each(?))')
        .all(JSON.stringify(unknown().map(({ root }) => root))),
    )
    for (const { root, refs } of rows ?? []) this.#known.set(String(root), JSON.parse(String(refs)))

    const listed: string[] = []
    const pace: ReturnType<typeof pacer> = pacer()
    for (const place of unknown()) {
      try {
        this.#known.set(place.root, await refsIn(place, this.#host))
        listed.push(place.root)
      } catch (error) {
        if (!(error instanceof Refusal)) throw error
        onFailure(place, error)
      }
      await pace()
    }
    if (listed.length > 0)
      this.#cache.use('write', (database) => {
        const insert = database.prepare('INSERT OR REPLACE INTO copies VALUES (?, ?)')
        for (const root of listed) insert.run(root, JSON.stringify(this.#known.get(root)))
      })
    return this.#known
  }

  keepOnly(roots: readonly string[]): void {
    this.#cache.use('write', (database) =>
      database
        .prepare('DELETE FROM copies WHERE root NOT IN (SELECT value FROM json_each(?))')
        .run(JSON.stringify(roots)),
    )
    this.#cache.scrub()
  }

  close(): void {
    this.#cache.close()
  }
}
