// Caches the graphs of the most recently opened long histories, so that one can be shown while it is read again.
import { join } from 'node:path'
import { promisify } from 'node:util'
import { constants, zstdCompress, zstdDecompressSync } from 'node:zlib'
import type { HistoryGraph, NodeBody } from '../../shared/model.ts'
import type { HistoryInfo } from '../../shared/views.ts'
import { mapPaced } from '../io/pacing.ts'
import { CacheDatabase } from './cache-database.ts'

const SCHEMA = 'CREATE TABLE graphs (key TEXT PRIMARY KEY, stamp TEXT NOT NULL, remembered BLOB NOT NULL)'
const MOST_GRAPHS = 16
const WITH_CHECKSUM = { params: { [constants.ZSTD_c_checksumFlag]: 1 } }

export interface CachedGraph extends Pick<HistoryInfo, 'files' | 'canReplay'> {
  graph: HistoryGraph
  /** The bodies of the nodes that the window shows first. */
  bodies: [node: string, body: NodeBody][]
}

export class GraphCache {
  readonly #cache: CacheDatabase

  constructor(home: string) {
    this.#cache = new CacheDatabase(join(home, 'catalogue', 'graphs.sqlite'), SCHEMA)
  }

  /** Returns the graph only if it was cached with exactly this stamp. */
  get(key: string, stamp: string): CachedGraph | undefined {
    return this.#cache.use('read', (database) => {
      const row = database.prepare('SELECT remembered FROM graphs WHERE key = ? AND stamp = ?').get(key, stamp)
      if (!row) return undefined
      const [rest, ...nodes] = JSON.parse(zstdDecompressSync(row.remembered as Uint8Array).toString())
      return { ...rest, graph: { ...rest.graph, nodes } }
    })
  }

  async set(key: string, stamp: string, { graph: { nodes, ...graph }, ...rest }: CachedGraph): Promise<void> {
    const pieces = await mapPaced([{ ...rest, graph }, ...nodes], (each) => JSON.stringify(each))
    const packed = await promisify(zstdCompress)(`[${pieces.join()}]`, WITH_CHECKSUM)
    this.#cache.use('write', (database) => {
      database.prepare('INSERT OR REPLACE INTO graphs VALUES (?, ?, ?)').run(key, stamp, packed)
      database.exec(
        `DELETE FROM graphs WHERE rowid NOT IN (SELECT rowid FROM graphs ORDER BY rowid DESC LIMIT ${MOST_GRAPHS})`,
      )
    })
  }

  keepOnly(keys: readonly string[]): void {
    this.#delete('NOT IN', keys)
  }

  forget(keys: readonly string[]): void {
    this.#delete('IN', keys)
  }

  close(): void {
    this.#cache.close()
  }

  #delete(test: 'IN' | 'NOT IN', keys: readonly string[]): void {
    const sql = `DELETE FROM graphs WHERE key ${test} (SELECT value FROM json_each(?))`
    // Graphs contain a history's text, which must not stay in the file after the history is deleted.
    if (this.#cache.use('write', (database) => database.prepare(sql).run(JSON.stringify(keys)).changes))
      this.#cache.scrub()
  }
}
