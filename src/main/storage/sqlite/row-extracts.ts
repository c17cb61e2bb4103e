// Some rows of a database as JSON Lines, for a copy of one history. They are read through a database in memory, so a
// bundle never hands SQLite a file.
import { isUtf8 } from 'node:buffer'
import { DatabaseSync, type SQLInputValue } from 'node:sqlite'
import { messageOf, Refusal } from '../../../shared/errors.ts'
import { chunksOf, linesIn } from '../json-lines.ts'
import { arr, obj } from '../shape.ts'

const NAME = /^[a-z][a-z0-9_]{0,63}$/
const KEY = /(^|_)id$/

export type Cell = string | number | null | Uint8Array

function written(cell: Cell): unknown {
  if (!(cell instanceof Uint8Array)) return cell
  const bytes = Buffer.from(cell.buffer, cell.byteOffset, cell.length)
  return isUtf8(bytes) ? bytes.toString() : { hex: bytes.toString('hex') }
}

/** The first line names the columns of each table. Each other line is a table's name and one row's values. */
export class RowExtract {
  readonly #columns: Record<string, readonly string[]>
  readonly #lines: Buffer[] = []

  constructor(columns: Record<string, readonly string[]>) {
    this.#columns = columns
    this.#lines.push(Buffer.from(`${JSON.stringify(columns)}\n`))
  }

  add(table: string, row: Readonly<Record<string, unknown>>): void {
    const cells = (this.#columns[table] ?? []).map((column) => written((row[column] ?? null) as Cell))
    this.#lines.push(Buffer.from(`${JSON.stringify([table, ...cells])}\n`))
  }

  bytes(): Buffer {
    return Buffer.concat(this.#lines)
  }
}

function cellOf(value: unknown): SQLInputValue {
  if (typeof value === 'number') return Number.isSafeInteger(value) ? BigInt(value) : value
  return typeof value === 'string' || value === null ? value : Buffer.from(String(obj(value).hex), 'hex')
}

type Insert = (cells: SQLInputValue[]) => void

function createTables(database: DatabaseSync, columns: unknown): Map<unknown, Insert> {
  const inserts = new Map<unknown, Insert>()
  for (const [table, listed] of Object.entries(obj(columns))) {
    const names = arr(listed).map(String)
    if (![table, ...names].every((name) => NAME.test(name))) throw new Error('it has an invalid table or column name')
    database.exec(`CREATE TABLE "${table}" (${names.map((name) => `"${name}"`).join()})`)
    for (const key of names.filter((name) => KEY.test(name)))
      database.exec(`CREATE INDEX "${table} ${key}" ON "${table}" ("${key}")`)
    const statement = database.prepare(`INSERT INTO "${table}" VALUES (${names.map(() => '?').join()})`)
    inserts.set(table, (cells) => void statement.run(...cells))
  }
  return inserts
}

export function databaseOfExtract(path: string): DatabaseSync {
  const database = new DatabaseSync(':memory:')
  try {
    let inserts: Map<unknown, Insert> | undefined
    database.exec('BEGIN')
    for (const { bytes } of chunksOf(path)) {
      if (bytes === null) throw new Error('it contains a row that is over the size limit')
      for (const { value } of linesIn(bytes)) {
        const [table, ...cells] = arr(value)
        const insert = inserts?.get(table)
        if (inserts && !insert) throw new Error('it contains a line that is not a row')
        insert?.(cells.map(cellOf))
        inserts ??= createTables(database, value)
      }
    }
    database.exec('COMMIT')
    return database
  } catch (error) {
    database.close()
    throw error instanceof Refusal ? error : new Refusal(`Cannot read ${path}: ${messageOf(error)}.`)
  }
}
