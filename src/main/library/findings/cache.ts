// The catalogue's findings, so that Home can order its runs without reading any of them.
import { join } from 'node:path'
import { type Finding, isAboutTheEnd } from '../../../shared/findings.ts'
import { CacheDatabase } from '../cache-database.ts'
import type { ListedHistory } from '../listed-history.ts'

const SCHEMA = 'CREATE TABLE findings (key TEXT PRIMARY KEY, checked TEXT NOT NULL) WITHOUT ROWID'

export interface Checked {
  /** The history's own stamp, and a hash of its descendants' stamps. */
  stamp: string
  descendants: string
  findings: Finding[]
}

export class FindingsCache {
  readonly #cache: CacheDatabase
  #rows: Map<string, Checked> | undefined

  constructor(home: string) {
    this.#cache = new CacheDatabase(join(home, 'catalogue', 'findings.sqlite'), SCHEMA)
  }

  load(): Map<string, Checked> {
    if (this.#rows) return this.#rows
    const rows = this.#cache.use('read', (database) =>
      database
        .prepare('SELECT * FROM findings')
        .all()
        .map(({ key, checked }): [string, Checked] => [String(key), JSON.parse(String(checked))]),
    )
    this.#rows = new Map(rows)
    return this.#rows
  }

  /** Undefined until `load` has been called. Once the history has grown, what was found about its end is left out. */
  of({ key, ref }: ListedHistory): Finding[] | undefined {
    const checked = this.#rows?.get(key)
    return checked?.findings.filter((finding) => checked.stamp === ref.stamp || !isAboutTheEnd(finding))
  }

  set(key: string, checked: Checked): void {
    this.load().set(key, checked)
    this.#cache.use('write', (database) =>
      database.prepare('INSERT OR REPLACE INTO findings VALUES (?, ?)').run(key, JSON.stringify(checked)),
    )
  }

  keepOnly(keys: readonly string[]): void {
    this.#delete('NOT IN', keys)
  }

  forget(keys: readonly string[]): void {
    // A finding can quote a history, which must not stay in the file after the history is deleted.
    if (this.#delete('IN', keys) > 0) this.#cache.scrub()
  }

  close(): void {
    this.#cache.close()
  }

  #delete(test: 'IN' | 'NOT IN', keys: readonly string[]): number {
    const sql = `DELETE FROM findings WHERE key ${test} (SELECT value FROM json_each(?)) RETURNING key`
    const deleted = this.#cache.use('write', (database) => database.prepare(sql).all(JSON.stringify(keys))) ?? []
    for (const { key } of deleted) this.#rows?.delete(String(key))
    return deleted.length
  }
}
