// An untrusted database as plain rows. Only stored columns of ordinary tables are read, so none of its SQL runs:
// no view, trigger, generated column or virtual table.
import type { DatabaseSync, StatementSync } from 'node:sqlite'
import { messageOf } from '../../../shared/errors.ts'
import { LIMITS } from '../../io/limits.ts'
import { pacer } from '../../io/pacing.ts'

/** The columns to read of each table. The first is the one that its rows are found by. */
export type Schema = Readonly<Record<string, readonly [string, ...string[]]>>

type Table<S> = keyof S & string
type Column<S extends Schema, T extends Table<S>> = S[T][number]
/** A column that is missing, or a value over the size limit, is null. */
type Row<S extends Schema, T extends Table<S>> = Record<Column<S, T>, string | null>

/** None for what is not an ordinary table, which alone has pages of its own. */
export function storedColumns(database: DatabaseSync, table: string): Set<unknown> {
  const ordinary = database.prepare(
    "SELECT 1 FROM sqlite_schema WHERE type = 'table' AND name = ? AND rootpage > 0 AND sql LIKE 'CREATE TABLE%'",
  )
  const columns = ordinary.get(table) ? database.prepare(`PRAGMA table_xinfo(${table})`).all() : []
  return new Set(columns.filter(({ hidden }) => hidden === 0).map(({ name }) => name))
}

export class Tables<S extends Schema> {
  /** Why a table could not be read to its end. */
  readonly damage = new Map<Table<S>, string>()
  /** Why a row could not be read, by its key. */
  readonly badRows = new Map<string, string>()
  readonly #schema: S
  readonly #database: DatabaseSync
  readonly #stored = new Map<string, Set<unknown>>()
  readonly #rowIds = new Map<Table<S>, Map<string, string[]>>()
  readonly #statements = new Map<string, StatementSync>()

  constructor(database: DatabaseSync, schema: S) {
    this.#schema = schema
    this.#database = database
    for (const table of Object.keys(schema)) this.#stored.set(table, storedColumns(database, table))
  }

  /** No row is found before this has ended. The database may have no index on a key; one scan serves them all. */
  async scan(): Promise<void> {
    for (const table of Object.keys(this.#schema)) if (this.has(table)) await this.#index(table)
  }

  /** The database has no schema yet. */
  get isBlank(): boolean {
    return this.#database.prepare('SELECT 1 FROM sqlite_schema').get() === undefined
  }

  has(table: Table<S>): boolean {
    return this.#stored.get(table)?.has(this.#keyOf(table)) ?? false
  }

  keys(table: Table<S>): string[] {
    return [...(this.#rowIds.get(table)?.keys() ?? [])]
  }

  count(table: Table<S>, key: string): number {
    return this.#rowIds.get(table)?.get(key)?.length ?? 0
  }

  /** In the order written. */
  rows<T extends Table<S>>(
    table: T,
    key: string,
    columns: readonly Column<S, T>[] = this.#schema[table] as S[T],
  ): Row<S, T>[] {
    return this.#select(table, key, columns.map((column) => `${this.#text(table, column)} AS ${column}`).join())
  }

  /** The bytes in one column of a key's rows, found without reading them. */
  size<T extends Table<S>>(table: T, key: string, column: Column<S, T>): number {
    if (!this.#stored.get(table)?.has(column)) return 0
    const sizes = this.#select<{ size: number | null }>(table, key, `octet_length(${column}) AS size`)
    return sizes.reduce((sum, { size }) => sum + (size ?? 0), 0)
  }

  #keyOf(table: Table<S>): string {
    return (this.#schema[table] as Schema[string])[0]
  }

  #text(table: Table<S>, column: string): string {
    if (!this.#stored.get(table)?.has(column)) return 'NULL'
    return `CASE WHEN octet_length(${column}) <= ${LIMITS.fileBytes} THEN CAST(${column} AS TEXT) END`
  }

  #prepare(sql: string): StatementSync {
    const statement = this.#statements.get(sql) ?? this.#database.prepare(sql)
    this.#statements.set(sql, statement)
    return statement
  }

  #select<R>(table: Table<S>, key: string, terms: string): R[] {
    const sql = `SELECT ${terms} FROM ${table} WHERE rowid = ?`
    return (this.#rowIds.get(table)?.get(key) ?? []).flatMap((rowId) => {
      try {
        return (this.#prepare(sql).get(rowId) as R | undefined) ?? []
      } catch (error) {
        this.badRows.set(key, `A row of ${table} cannot be read: ${messageOf(error)}.`)
        return []
      }
    })
  }

  async #index(table: Table<S>): Promise<void> {
    const index = new Map<string, string[]>()
    this.#rowIds.set(table, index)
    const pace = pacer()
    try {
      const sql = `SELECT CAST(rowid AS TEXT) AS row, ${this.#text(table, this.#keyOf(table))} AS key FROM ${table} NOT INDEXED`
      for (const { row, key } of this.#prepare(sql).iterate()) {
        if (typeof key !== 'string') continue
        const rows = index.get(key)
        if (rows) rows.push(String(row))
        else index.set(key, [String(row)])
        await pace()
      }
    } catch (error) {
      this.damage.set(table, messageOf(error))
    }
  }
}
