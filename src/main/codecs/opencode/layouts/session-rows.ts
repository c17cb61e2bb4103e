// Extracts the rows of some sessions, with only the columns that Backtrail reads.
import { toText } from '../../../io/files.ts'
import type { InPlace, Row } from '../../../storage/sqlite/in-place.ts'
import { RowExtract } from '../../../storage/sqlite/row-extracts.ts'
import type { SessionRef } from '../records.ts'
import { DESCRIBED, hasParts, headRows, type Layout, layoutsIn, TABLES } from './database.ts'

/** Response headers are removed, because they can hold cookies. */
const RESPONSE_HEADERS = /("responseHeaders"\s*:\s*)\{(?:[^"{}]|"(?:[^"\\]|\\.)*")*\}/g

function columnsOf(tables: InPlace, layout: Layout): [table: string, columns: string[]][] {
  const { sessions, messages, order, parts, partOrder } = TABLES[layout]
  const wanted: [string, string[]][] = [
    [sessions, DESCRIBED],
    [messages, ['id', 'session_id', 'type', 'time_created', 'time_updated', ...order, 'data']],
    [parts, hasParts(tables, layout) ? ['message_id', 'time_updated', partOrder, 'data'] : []],
  ]
  return wanted
    .map(([table, columns]): [string, string[]] => [
      table,
      [...new Set(columns)].filter((name) => tables.has(table, name)),
    ])
    .filter(([, columns]) => columns.length > 0)
}

function withoutCookies(row: Row): Row {
  if (!(row.data instanceof Uint8Array)) return row
  const bytes = Buffer.from(row.data.buffer, row.data.byteOffset, row.data.length)
  if (!bytes.includes('"responseHeaders"')) return row
  return { ...row, data: Buffer.from(bytes.toString('latin1').replace(RESPONSE_HEADERS, '$1"left out"'), 'latin1') }
}

/** Rewrites the JSON of a message, and that of a session's `revert` column. */
export type Redaction = Record<'message' | 'revert', (json: string) => string>

function rewritten(cell: unknown, rewrite: (json: string) => string): unknown {
  const text = cell instanceof Uint8Array ? toText(cell) : cell
  if (typeof text !== 'string') return cell
  const result = rewrite(text)
  return result === text ? cell : result
}

export function sessionRows(tables: InPlace, refs: readonly SessionRef[], redaction?: Redaction): Buffer {
  const layouts = layoutsIn(tables).filter((layout) => refs.some((ref) => ref.layout === layout))
  const columns = Object.fromEntries(layouts.flatMap((layout) => columnsOf(tables, layout)))
  const extract = new RowExtract(columns)
  function redacted(table: string, row: Row): Record<string, unknown> {
    if (!redaction) return row
    const isMessage = layouts.some((layout) => TABLES[layout].messages === table)
    const data = isMessage ? rewritten(row.data, redaction.message) : row.data
    return { ...row, data, revert: rewritten(row.revert, redaction.revert) }
  }
  const take = (table: string, key: string, value: string, order = key): void => {
    const terms = columns[table]?.map((name) => (name === 'data' ? 'CAST(data AS BLOB) AS data' : name))
    for (const row of terms
      ? tables.all(`SELECT ${terms.join()} FROM ${table} WHERE ${key} = ? ORDER BY ${order}`, value)
      : [])
      extract.add(table, redacted(table, withoutCookies(row)))
  }
  const sessions = layouts.flatMap((layout) =>
    refs.filter((ref) => ref.layout === layout).map(({ id }) => ({ layout, id })),
  )
  // The rows that change most come last, so that the next extract starts with the same bytes as this one.
  for (const { layout, id } of sessions.toReversed()) {
    const { messages, parts, partOrder } = TABLES[layout]
    for (const head of headRows(tables, layout, id)) {
      take(messages, 'id', String(head.id))
      take(parts, 'message_id', String(head.id), partOrder)
    }
  }
  for (const { layout, id } of sessions) take(TABLES[layout].sessions, 'id', id)
  return extract.bytes()
}
