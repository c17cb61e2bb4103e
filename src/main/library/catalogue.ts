// Caches each history's summary, so that an unchanged history is never read twice.
import { join } from 'node:path'
import type { MemosOf } from '../codecs/codec.ts'
import type { Summarized } from '../history/history.ts'
import { CacheDatabase } from './cache-database.ts'
import { keyOf } from './places.ts'

const SCHEMA =
  'CREATE TABLE histories (key TEXT PRIMARY KEY, stamp TEXT NOT NULL, summarized TEXT NOT NULL) WITHOUT ROWID'

export interface CachedSummary {
  stamp: string
  summarized: Summarized
}

export class Catalogue {
  readonly #cache: CacheDatabase

  constructor(home: string) {
    this.#cache = new CacheDatabase(join(home, 'catalogue', 'histories.sqlite'), SCHEMA)
  }

  read(keys: readonly string[]): Map<string, CachedSummary> {
    const found = this.#cache.use('read', (database) => {
      const rows = database
        .prepare('SELECT * FROM histories WHERE key IN (SELECT value FROM json_each(?))')
        .all(JSON.stringify(keys))
      return new Map(
        rows.map((row) => [
          String(row.key),
          { stamp: String(row.stamp), summarized: JSON.parse(String(row.summarized)) },
        ]),
      )
    })
    return found ?? new Map()
  }

  readonly memosOf: MemosOf = (refs) => {
    const rows = refs.length > 0 ? this.read(refs.map(keyOf)) : undefined
    return refs.map((ref) => {
      const row = rows?.get(keyOf(ref))
      return row?.stamp === ref.stamp ? row.summarized.memo : undefined
    })
  }

  write(rows: readonly (readonly [key: string, row: CachedSummary])[]): void {
    if (rows.length === 0) return
    this.#cache.use('write', (database) => {
      const insert = database.prepare('INSERT OR REPLACE INTO histories VALUES (?, ?, ?)')
      for (const [key, { stamp, summarized }] of rows) insert.run(key, stamp, JSON.stringify(summarized))
    })
  }

  keepOnly(keys: readonly string[]): void {
    this.#cache.use('write', (database) =>
      database
        .prepare('DELETE FROM histories WHERE key NOT IN (SELECT value FROM json_each(?))')
        .run(JSON.stringify(keys)),
    )
  }

  /** Deletes those histories' summaries, for every store and copy, and returns their keys. */
  forget(source: string, ids: readonly string[]): string[] {
    const rows = this.#cache.use('write', (database) =>
      database
        .prepare(
          `DELETE FROM histories WHERE summarized ->> '$.summary.source' = ?
            AND summarized ->> '$.summary.id' IN (SELECT value FROM json_each(?)) RETURNING key`,
        )
        .all(source, JSON.stringify(ids)),
    )
    this.#cache.scrub()
    return rows?.map(({ key }) => String(key)) ?? []
  }

  close(): void {
    this.#cache.close()
  }
}
