// An exclusive SQLite transaction on an empty file: a lock that the OS releases when its process dies.
// Only SQLite may open these files, since closing any other descriptor of one drops the process's POSIX locks.
import fs from 'node:fs'
import { DatabaseSync } from 'node:sqlite'
import { setTimeout } from 'node:timers/promises'
import { Refusal } from '../../../shared/errors.ts'
import { obj } from '../../storage/shape.ts'

const SQLITE_BUSY = 5
const SQLITE_CANTOPEN = 14
const PATIENCE_MS = 30_000
const RETRY_MS = 20

function tryLock(path: string): DatabaseSync | null {
  const database = new DatabaseSync(path)
  try {
    // Without a rollback file, the lock needs no space on a full disk.
    database.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE')
    return database
  } catch (error) {
    database.close()
    if (obj(error).errcode === SQLITE_BUSY) return null
    throw error
  }
}

export async function withLock<T>(path: string, act: () => Promise<T>): Promise<T> {
  const deadline = Date.now() + PATIENCE_MS
  let lock = tryLock(path)
  while (!lock) {
    if (Date.now() > deadline) throw new Refusal('Another restore is still running. Try again when it has ended.')
    await setTimeout(RETRY_MS * (1 + Math.random()))
    lock = tryLock(path)
  }
  try {
    fs.chmodSync(path, 0o600)
    return await act()
  } finally {
    lock.close()
  }
}

/** Writes nothing. */
export function isLocked(path: string): boolean {
  let database: DatabaseSync | undefined
  try {
    database = new DatabaseSync(path, { readOnly: true })
    database.exec('PRAGMA schema_version')
    return false
  } catch (error) {
    const { errcode } = obj(error)
    if (errcode === SQLITE_BUSY || errcode === SQLITE_CANTOPEN) return errcode === SQLITE_BUSY
    throw error
  } finally {
    database?.close()
  }
}
