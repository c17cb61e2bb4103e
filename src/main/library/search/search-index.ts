// The search index, which maps terms to the chunks of histories that contain them. It stores no text.
import { join } from 'node:path'
import type { DatabaseSync } from 'node:sqlite'
import type { Bookmark } from '../../io/files.ts'
import { CacheDatabase } from '../cache-database.ts'

const SCHEMA = `
  CREATE TABLE indexed (key TEXT PRIMARY KEY, stamp TEXT, offset INTEGER NOT NULL, fingerprint TEXT NOT NULL) WITHOUT ROWID;
  CREATE TABLE chunks (id INTEGER PRIMARY KEY, key TEXT NOT NULL, start INTEGER NOT NULL, end INTEGER NOT NULL);
  CREATE INDEX chunks_by_key ON chunks (key);
  CREATE VIRTUAL TABLE grams USING fts5(terms, content='', contentless_delete=1, detail=none, tokenize='ascii');
  INSERT INTO grams (grams, rank) VALUES ('hashsize', 33554432)`

const MOST_QUERY_TERMS = 40

/** How far a history is indexed. `stamp` is null until the end is reached. */
export interface IndexPosition extends Bookmark {
  stamp: string | null
}

export interface ByteRange {
  start: number
  end: number
}

export interface IndexUpdate {
  key: string
  /** The position that this update continues from. If undefined, the update replaces everything indexed for the key. */
  after?: IndexPosition
  reached: IndexPosition
  chunks: (ByteRange & { terms: string })[]
}

export interface IndexLookup {
  indexed: ReadonlyMap<string, IndexPosition>
  /** For each history, the indexed chunks that contain every term. */
  candidates: Map<string, ByteRange[]>
}

function remove(database: DatabaseSync, key: string): void {
  database.prepare('DELETE FROM grams WHERE rowid IN (SELECT id FROM chunks WHERE key = ?)').run(key)
  database.prepare('DELETE FROM chunks WHERE key = ?').run(key)
  database.prepare('DELETE FROM indexed WHERE key = ?').run(key)
}

export class SearchIndex {
  readonly #cache: CacheDatabase
  #positions: { database: DatabaseSync; version: string; indexed: IndexLookup['indexed'] } | undefined

  constructor(home: string) {
    this.#cache = new CacheDatabase(join(home, 'catalogue', 'search.sqlite'), SCHEMA)
  }

  /** Reads both parts of the result in one transaction, so that they are consistent during concurrent writes. */
  lookUp(terms: readonly string[]): IndexLookup {
    const found = this.#cache.use('read', (database): IndexLookup => {
      const indexed = this.#positionsIn(database)
      const match = terms
        .slice(0, MOST_QUERY_TERMS)
        .map((term) => `"${term}"`)
        .join(' ')
      const select = database.prepare(
        'SELECT key, start, end FROM grams JOIN chunks ON id = grams.rowid WHERE grams MATCH ? ORDER BY id',
      )
      const chunks = (match ? select.all(match) : []) as unknown as (ByteRange & { key: string })[]
      return { indexed, candidates: Map.groupBy(chunks, ({ key }) => key) }
    })
    return found ?? { indexed: new Map(), candidates: new Map() }
  }

  /** Reading every position takes longer than the rest of a search, so they are kept until the database changes. */
  #positionsIn(database: DatabaseSync): IndexLookup['indexed'] {
    // `data_version` counts other connections' commits, and `total_changes` this one's.
    const version = JSON.stringify(
      database.prepare('SELECT data_version, total_changes() FROM pragma_data_version').get(),
    )
    if (this.#positions?.database !== database || this.#positions.version !== version) {
      const rows = database.prepare('SELECT * FROM indexed').all() as unknown as (IndexPosition & { key: string })[]
      this.#positions = { database, version, indexed: new Map(rows.map((row) => [row.key, row])) }
    }
    return this.#positions.indexed
  }

  /** Returns false if the index could not be written. */
  write(updates: readonly IndexUpdate[]): boolean {
    const written = this.#cache.use('write', (database) => {
      const held = database.prepare('SELECT fingerprint FROM indexed WHERE key = ? AND offset = ?')
      const addChunk = database.prepare('INSERT INTO chunks (key, start, end) VALUES (?, ?, ?)')
      const addTerms = database.prepare('INSERT INTO grams (rowid, terms) VALUES (?, ?)')
      const setReached = database.prepare('INSERT OR REPLACE INTO indexed VALUES (?, ?, ?, ?)')
      // Since it was read, the position that an update continues from may have been replaced, or lost with a corrupt
      // index.
      const valid = updates.filter(
        ({ key, after }) => !after || held.get(key, after.offset)?.fingerprint === after.fingerprint,
      )
      for (const { key, after } of valid) if (!after) remove(database, key)
      for (const { key, reached, chunks } of valid) {
        for (const { start, end, terms } of chunks) addTerms.run(addChunk.run(key, start, end).lastInsertRowid, terms)
        setReached.run(key, reached.stamp, reached.offset, reached.fingerprint)
      }
      return true
    })
    return written ?? false
  }

  forget(keys: readonly string[]): void {
    this.#cache.use('write', (database) => {
      for (const key of keys) remove(database, key)
    })
  }

  /** Like `forget`, and also removes every trace of their terms from the database file. */
  erase(keys: readonly string[]): void {
    this.forget(keys)
    this.#cache.use('write', (database) => database.exec("INSERT INTO grams (grams) VALUES ('optimize')"))
    this.#cache.scrub()
  }

  close(): void {
    this.#cache.close()
  }
}
