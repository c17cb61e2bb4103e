// SQLite cannot read a WAL database without writing beside it, so each one is read through a copy.
import fs from 'node:fs'
import { tmpdir } from 'node:os'
import { basename, dirname, join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { setTimeout } from 'node:timers/promises'
import { codeOf, messageOf, Refusal } from '../../../../shared/errors.ts'
import { confined, stampOf, statOf } from '../../../io/files.ts'
import { Tables } from './tables.ts'

const ATTEMPTS = 8
const RETRY_MS = 15
const COPIES_KEPT = 16
const PAGE_COUNT = { offset: 28, bytes: 4 }

interface Copy {
  /** Null for a copy that may have caught a write half done. */
  stamp: string | null
  tables: Tables
  /** The cache, and each reader at work. The last to let go closes it. */
  holders: number
  close(): void
}

/** By the database's path, the least recently used first. */
const copies = new Map<string, Copy>()
const underWay = new Map<string, Promise<void>>()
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

async function takeCopy(path: string): Promise<Copy> {
  const folder = fs.mkdtempSync(join(tmpdir(), 'backtrail-basis-'))
  folders.set(folder, null)
  try {
    const target = join(folder, 'copy.sqlite')
    const stamp = await copyAtRest(path, target)
    clearPageCount(target)
    const database = new DatabaseSync(target)
    folders.set(folder, database)
    // An exclusive lock keeps the WAL's index in memory, so nothing is opened by name after the first read.
    database.exec('PRAGMA locking_mode = EXCLUSIVE; PRAGMA trusted_schema = OFF; PRAGMA query_only = ON')
    const tables = new Tables(database)
    const close = process.platform === 'win32' ? () => discard(folder) : unlinked(folder, database)
    await tables.scan()
    return { stamp, tables, holders: 1, close }
  } catch (error) {
    discard(folder)
    throw error instanceof Refusal ? error : new Refusal(`Cannot read ${path}: ${messageOf(error)}.`)
  }
}

function release(copy: Copy | undefined): void {
  if (copy && --copy.holders === 0) copy.close()
}

function forget(path: string): void {
  release(copies.get(path))
  copies.delete(path)
}

async function refresh(path: string): Promise<void> {
  try {
    const copy = await takeCopy(path)
    // An outdated copy is better than a torn one.
    if (copy.stamp === null && copies.get(path)?.stamp) return copy.close()
    forget(path)
    copies.set(path, copy)
    for (const oldest of [...copies.keys()].slice(0, -COPIES_KEPT)) forget(oldest)
  } finally {
    underWay.delete(path)
  }
}

/**
 * `use` must not keep the tables once it has ended: the copy is closed once another replaces it.
 * `stillServes` may accept an outdated copy. Throws a `Refusal` for what is not a readable database.
 */
export async function withTables<T>(
  path: string,
  use: (tables: Tables) => T | Promise<T>,
  stillServes?: (tables: Tables) => boolean,
): Promise<T> {
  await underWay.get(path)
  let copy = copies.get(path)
  if (copy && copy.stamp !== databaseStamp(path) && !stillServes?.(copy.tables)) copy = undefined
  while (!copy) {
    if (!underWay.has(path)) underWay.set(path, refresh(path))
    await underWay.get(path)
    copy = copies.get(path)
  }
  copies.delete(path)
  copies.set(path, copy)
  copy.holders++
  try {
    return await use(copy.tables)
  } finally {
    release(copy)
  }
}
