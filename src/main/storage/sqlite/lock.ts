// A SQLite transaction on an empty file: a lock that the OS releases when its process dies.
// Only SQLite may open these files, since closing any other descriptor of one drops the process's POSIX locks.
import fs from 'node:fs'
import { DatabaseSync } from 'node:sqlite'
import { setTimeout } from 'node:timers/promises'
import { Refusal } from '../../../shared/errors.ts'
import { obj } from '../shape.ts'

const SQLITE_BUSY = 5
const SQLITE_CANTOPEN = 14
const RETRY_MS = 20
// Without a rollback file, the lock needs no space on a full disk.
const TAKING = { exclusive: 'PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE', shared: 'BEGIN; PRAGMA schema_version' }

export interface Locking {
  kind: keyof typeof TAKING
  patienceMs: number
  /** The refusal once patience has run out. */
  whenBusy: string
}

function tryLock(path: string, kind: Locking['kind']): DatabaseSync | null {
  const database = new DatabaseSync(path)
  try {
    database.exec(TAKING[kind])
    return database
  } catch (error) {
    database.close()
    if (obj(error).errcode === SQLITE_BUSY) return null
    throw error
  }
}

export async function withLock<T>(
  path: string,
  { kind, patienceMs, whenBusy }: Locking,
  act: () => T | Promise<T>,
): Promise<T> {
  const deadline = Date.now() + patienceMs
  let lock = tryLock(path, kind)
  while (!lock) {
    if (Date.now() > deadline) throw new Refusal(whenBusy)
    await setTimeout(RETRY_MS * (1 + Math.random()))
    lock = tryLock(path, kind)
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
