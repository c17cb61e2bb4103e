// SQLite cannot read a WAL database without writing beside it, so each one is read through a copy.
import fs from 'node:fs'
import { tmpdir } from 'node:os'
import { basename, dirname, join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { setTimeout } from 'node:timers/promises'
import { codeOf, messageOf, Refusal } from '../../../shared/errors.ts'
import { confined, isMounted, stampOf, statOf } from '../../io/files.ts'
import { databaseOfExtract } from './row-extracts.ts'
import { type Schema, Tables } from './tables.ts'

const ATTEMPTS = 8
const RETRY_MS = 15
const PAGE_COUNT = { offset: 28, bytes: 4 }

export interface PrivateCopy<S extends Schema> {
  /** Null for a copy that may have caught a write half done. */
  stamp: string | null
  tables: Tables<S>
  close(): void
}

/** Temporary folders that still exist, each with the database open in it. */
const folders = new Map<string, DatabaseSync | null>()

function discard(folder: string): void {
  folders.get(folder)?.close()
  folders.delete(folder)
  fs.rmSync(folder, { recursive: true, force: true })
}

process.once('exit', () => {
  for (const folder of folders.keys()) discard(folder)
})

export function databaseStamp(path: string): string {
  return stampOf(path, `${path}-wal`)
}

async function copyFile(from: string, to: string): Promise<void> {
  const source = confined(dirname(from), basename(from))
  if (statOf(source)?.isFile() === false) throw new Error(`${basename(from)} is not a regular file`)
  await fs.promises.copyFile(source, to, fs.constants.COPYFILE_FICLONE)
  fs.chmodSync(to, 0o600)
}

/** A second write within the same tick of the clock would leave the stamp as it is. */
function wasJustWritten(path: string): boolean {
  return Math.abs(Date.now() - (statOf(path)?.mtimeMs ?? 0)) < RETRY_MS
}

/** Returns the stamp of what was copied, or null if the writer never paused for long enough. */
async function copyAtRest(path: string, target: string): Promise<string | null> {
  for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
    if (attempt > 1 || wasJustWritten(path)) await setTimeout(RETRY_MS)
    const [stamp, isSettled] = [databaseStamp(path), !wasJustWritten(path)]
    try {
      fs.rmSync(`${target}-wal`, { force: true })
      await copyFile(path, target)
      if (statOf(`${path}-wal`)) await copyFile(`${path}-wal`, `${target}-wal`)
      if (databaseStamp(path) === stamp && isSettled) return stamp
    } catch (error) {
      // The writer removes its -wal file after each checkpoint.
      const vanished = codeOf(error instanceof Refusal ? error.cause : error) === 'ENOENT'
      if (!vanished || !statOf(path)) throw error
    }
  }
  return null
}

/** SQLite refuses the whole of a file that is shorter than its header says. Without a count it reads what is there. */
function clearPageCount(copy: string): void {
  const fd = fs.openSync(copy, 'r+')
  try {
    const { offset, bytes } = PAGE_COUNT
    if (fs.fstatSync(fd).size > offset + bytes) fs.writeSync(fd, Buffer.alloc(bytes), 0, bytes, offset)
  } finally {
    fs.closeSync(fd)
  }
}

/** The open files outlive their names, so not even a kill leaves a copy behind. Returns what closes them. */
function unlinked(folder: string, database: DatabaseSync): () => void {
  folders.set(folder, null)
  discard(folder)
  return () => database.close()
}

async function loadExtract<S extends Schema>(path: string, schema: S): Promise<PrivateCopy<S>> {
  const database = databaseOfExtract(path)
  const tables = new Tables(database, schema)
  await tables.scan()
  return { stamp: databaseStamp(path), tables, close: () => database.close() }
}

/** Throws a `Refusal` for what is not a readable database. */
export async function takeCopy<S extends Schema>(path: string, schema: S): Promise<PrivateCopy<S>> {
  if (isMounted(path)) return loadExtract(path, schema)
  const folder = fs.mkdtempSync(join(tmpdir(), 'backtrail-sqlite-'))
  folders.set(folder, null)
  try {
    const target = join(folder, 'copy.sqlite')
    const stamp = await copyAtRest(path, target)
    clearPageCount(target)
    const database = new DatabaseSync(target)
    folders.set(folder, database)
    // An exclusive lock keeps the WAL's index in memory, so nothing is opened by name after the first read.
    database.exec('PRAGMA locking_mode = EXCLUSIVE; PRAGMA trusted_schema = OFF; PRAGMA query_only = ON')
    const tables = new Tables(database, schema)
    const close = process.platform === 'win32' ? () => discard(folder) : unlinked(folder, database)
    await tables.scan()
    return { stamp, tables, close }
  } catch (error) {
    discard(folder)
    throw error instanceof Refusal ? error : new Refusal(`Cannot read ${path}: ${messageOf(error)}.`)
  }
}
