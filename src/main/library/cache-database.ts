// A SQLite file that is only a cache. The window and the commands share it, and it is deleted if it is corrupt or
// outdated.
import { mkdirSync, rmSync } from 'node:fs'
import { dirname } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { sha256, statOf } from '../io/files.ts'
import { READER } from './reader.ts'

const BUSY_WAIT_MS = 2000
const PAGE_BYTES = 4096
const SQLITE_BUSY = 5
const SQLITE_LOCKED = 6

function sqliteCode(error: unknown): number | null {
  return error instanceof Error && 'errcode' in error ? Number(error.errcode) & 0xff : null
}

export class CacheDatabase {
  readonly #path: string
  readonly #schema: string
  #database: DatabaseSync | null = null
  #inode: number | undefined

  constructor(path: string, schema: string) {
    this.#path = path
    this.#schema = schema
  }

  /**
   * Runs `work` in one transaction. Returns undefined if the cache is unavailable (another process has locked it, or
   * the folder is read-only). Callers then work without it.
   */
  use<T>(mode: 'read' | 'write', work: (database: DatabaseSync) => T): T | undefined {
    // The user, or another process that found it corrupt, may have deleted the file that is open here.
    if (statOf(this.#path)?.ino !== this.#inode) this.close()
    for (let attempt = 0; attempt < 2; attempt++) {
      try {
        this.#database ??= this.#open()
        this.#database.exec(mode === 'write' ? 'BEGIN IMMEDIATE' : 'BEGIN')
        const result = work(this.#database)
        this.#database.exec('COMMIT')
        return result
      } catch (error) {
        this.close()
        const code = sqliteCode(error)
        if (code === SQLITE_BUSY || code === SQLITE_LOCKED || !this.#discard()) break
      }
    }
    return undefined
  }

  /** Erases deleted rows, which otherwise stay in the file and its write-ahead log. */
  scrub(): void {
    try {
      this.#database?.exec('VACUUM; PRAGMA wal_checkpoint(TRUNCATE)')
    } catch {
      this.close()
      this.#discard()
    }
  }

  close(): void {
    this.#database?.close()
    this.#database = null
  }

  #open(): DatabaseSync {
    mkdirSync(dirname(this.#path), { recursive: true, mode: 0o700 })
    // SQLite would read the rest of a truncated page as zeros.
    if ((statOf(this.#path)?.size ?? 0) % PAGE_BYTES !== 0) throw new Error('The cache is cut short.')
    // Another build may read stores differently, so each build starts with an empty cache.
    const buildVersion = Number.parseInt(sha256(READER + this.#schema).slice(0, 7), 16)
    const database = new DatabaseSync(this.#path, { timeout: BUSY_WAIT_MS })
    this.#database = database
    this.#inode = statOf(this.#path)?.ino
    database.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 4000000')
    const storedVersion = (): unknown => database.prepare('PRAGMA user_version').get()?.user_version
    if (storedVersion() === 0) {
      database.exec('BEGIN IMMEDIATE')
      if (storedVersion() === 0) database.exec(`${this.#schema}; PRAGMA user_version = ${buildVersion}`)
      database.exec('COMMIT')
    }
    if (storedVersion() !== buildVersion) throw new Error('The cache is from another build.')
    return database
  }

  #discard(): boolean {
    try {
      for (const suffix of ['-wal', '-shm', '']) rmSync(this.#path + suffix, { force: true })
      return true
    } catch {
      return false
    }
  }
}
