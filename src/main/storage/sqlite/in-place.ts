// Reads a database where it lies, for one that is too large or too private to copy. Nothing on disk changes.
import fs from 'node:fs'
import { basename, dirname, resolve } from 'node:path'
import { DatabaseSync, type SQLInputValue, type StatementSync } from 'node:sqlite'
import { LRUCache } from 'lru-cache'
import { messageOf, Refusal } from '../../../shared/errors.ts'
import { confined, isMounted, isNetworkPath, lstatOf, stampOf } from '../../io/files.ts'
import { databaseOfExtract } from './row-extracts.ts'
import { storedColumns } from './tables.ts'
import { holdsCommit } from './wal.ts'

const ATTEMPTS = 5
const BUSY_MS = 500
/** An open connection would keep the owner from tidying up when it exits. */
const IDLE_MS = 200
const EXTRACT_IDLE_MS = 60_000

const WAYS = {
  /** The file is all there is. SQLite takes no lock, so the read counts only if the file stays the same. */
  alone: 'immutable=1',
  /** Through the log's index, which a writer may be using. */
  shared: 'mode=ro&readonly_shm=1',
  /** The log has no index that can be used. One is built in memory, which takes a connection without locks. */
  unindexed: `mode=ro&vfs=${process.platform === 'win32' ? 'win32' : 'unix'}-none`,
}

type Way = keyof typeof WAYS
export type Row = Readonly<Record<string, unknown>>

/** The database is not trusted. Ask `has` before each table and column is named, so that none of its own SQL runs. */
export class InPlace {
  readonly #database: DatabaseSync
  readonly #columns = new Map<string, Set<unknown>>()
  readonly #statements = new Map<string, StatementSync>()

  constructor(database: DatabaseSync) {
    this.#database = database
  }

  /** It is an ordinary table, with all of these as stored columns. */
  has(table: string, ...columns: [string, ...string[]]): boolean {
    const stored = this.#columns.get(table) ?? storedColumns(this.#database, table)
    this.#columns.set(table, stored)
    return columns.every((column) => stored.has(column))
  }

  /** For a SELECT, with NULL for each that the table lacks. */
  columns(table: string, names: readonly string[]): string {
    return names.map((name) => (this.has(table, name) ? name : `NULL AS ${name}`)).join()
  }

  all(sql: string, ...values: SQLInputValue[]): Row[] {
    const statement = this.#statements.get(sql) ?? this.#database.prepare(sql)
    this.#statements.set(sql, statement)
    return statement.all(...values)
  }

  close(): void {
    this.#database.close()
  }
}

interface Connection {
  state: string
  database: DatabaseSync
  tables: InPlace
  idle: NodeJS.Timeout
}

const connections = new Map<string, Connection>()

function disconnect(path: string): void {
  const connection = connections.get(path)
  connections.delete(path)
  clearTimeout(connection?.idle)
  connection?.database.close()
}

/**
 * SQLite refuses a URI with a host. So the path of a network share or of WSL follows an empty one, as in
 * `file:////wsl.localhost/Ubuntu/home`.
 */
export function uriOf(absolute: string, platform: NodeJS.Platform): string {
  const path = platform === 'win32' ? absolute.replaceAll('\\', '/').replace(/^(?=\w:)/, '/') : absolute
  return `file://${path.replace(/[%?#]/g, encodeURIComponent)}`
}

/** The log's index is shared memory, which Windows does not share with WSL or with another machine. */
const canShareIndex = (path: string): boolean => process.platform !== 'win32' || !isNetworkPath(path)

/** `state` stays the same for as long as a connection of that way serves. */
function lookAt(path: string): { way: Way; state: string } {
  const [main, log, index] = ['', '-wal', '-shm'].map((suffix) => {
    const stats = lstatOf(path + suffix)
    if (stats && !stats.isFile()) throw new Error(`${basename(path)}${suffix} is not a regular file`)
    return stats
  })
  const way = !log?.size ? 'alone' : index && canShareIndex(path) ? 'shared' : 'unindexed'
  const marks = [main, log, index].map((stats) =>
    way === 'shared' ? stats?.ino : [stats?.ino, stats?.size, stats?.mtimeMs],
  )
  return { way, state: `${way} ${marks.join(' ')}` }
}

function connect(path: string, way: Way, state: string): Connection {
  fs.accessSync(path, fs.constants.R_OK)
  // Without locks, SQLite would delete a log that holds nothing.
  const options = WAYS[way === 'unindexed' && !holdsCommit(`${path}-wal`) ? 'alone' : way]
  const database = new DatabaseSync(`${uriOf(resolve(path), process.platform)}?${options}`, {
    readOnly: true,
    timeout: BUSY_MS,
    defensive: false,
  })
  const idle = setTimeout(disconnect, IDLE_MS, path).unref()
  const connection = { state, database, tables: new InPlace(database), idle }
  connections.set(path, connection)
  if (way === 'unindexed') database.exec('PRAGMA locking_mode = EXCLUSIVE')
  // `writable_schema` writes nothing here. It has SQLite read what is left of a file that was cut short.
  database.exec('PRAGMA trusted_schema = OFF; PRAGMA writable_schema = ON; PRAGMA temp_store = MEMORY')
  return connection
}

function attempt<T>(path: string, read: (tables: InPlace) => T): { result: T } | { error: unknown; isFinal: boolean } {
  const { way, state } = lookAt(path)
  const isUnmoved = (): boolean => lookAt(path).state === state
  try {
    if (connections.get(path)?.state !== state) disconnect(path)
    const { database, tables, idle } = connections.get(path) ?? connect(path, way, state)
    idle.refresh()
    database.exec('BEGIN')
    const result = read(tables)
    if (database.isTransaction) database.exec('ROLLBACK')
    return way === 'shared' || isUnmoved() ? { result } : { error: 'it keeps changing', isFinal: false }
  } catch (error) {
    disconnect(path)
    return { error, isFinal: error instanceof Refusal || (way !== 'shared' && isUnmoved()) }
  }
}

const extracts = new LRUCache<string, InPlace>({
  max: 4,
  ttl: EXTRACT_IDLE_MS,
  ttlAutopurge: true,
  updateAgeOnGet: true,
  dispose: (tables) => tables.close(),
})

function extractAt(path: string): InPlace {
  const key = `${path} ${stampOf(path)}`
  const tables = extracts.get(key) ?? new InPlace(databaseOfExtract(path))
  extracts.set(key, tables)
  return tables
}

/**
 * `read` sees one state of the database, and is run again if a writer got in its way. Throws a `Refusal` for what
 * cannot be read. No other code may open the file meanwhile: closing it would drop this process's locks.
 */
export function readInPlace<T>(file: string, read: (tables: InPlace) => T): T {
  const path = lstatOf(file)?.isFile() ? file : confined(dirname(file), basename(file))
  try {
    if (isMounted(path)) return read(extractAt(path))
    for (let count = 1; ; count++) {
      const outcome = attempt(path, read)
      if ('result' in outcome) return outcome.result
      if (outcome.isFinal || count === ATTEMPTS) throw outcome.error
    }
  } catch (error) {
    throw error instanceof Refusal ? error : new Refusal(`Cannot read ${file}: ${messageOf(error)}.`)
  }
}
