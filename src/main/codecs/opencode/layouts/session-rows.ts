// Extracts the rows of some sessions, with only the columns that Backtrail reads.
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

export function sessionRows(tables: InPlace, refs: readonly SessionRef[]): Buffer {
  const layouts = layoutsIn(tables).filter((layout) => refs.some((ref) => ref.layout === layout))
  const columns = Object.fromEntries(layouts.flatMap((layout) => columnsOf(tables, layout)))
  const extract = new RowExtract(columns)
  const take = (table: string, key: string, value: string, order = key): void => {
    const terms = columns[table]?.map((name) => (name === 'data' ? 'CAST(data AS BLOB) AS data' : name))
    for (const row of terms
      ? tables.all(`SELECT ${terms.join()} FROM ${table} WHERE ${key} = ? ORDER BY ${order}`, value)
      : [])
      extract.add(table, withoutCookies(row))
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
