// 1.x and 2.x: tables of one database. It also holds credentials, so every table and column that is read is named here.
import { basename, dirname } from 'node:path'
import { messageOf as reasonOf } from '../../../../shared/errors.ts'
import type { Problem, RawRecord } from '../../../../shared/model.ts'
import { filesAt } from '../../../io/files.ts'
import { inMib, LIMITS } from '../../../io/limits.ts'
import { parseJson } from '../../../storage/json.ts'
import { type Json, obj, str, timeOf } from '../../../storage/shape.ts'
import { type InPlace, type Row, readInPlace } from '../../../storage/sqlite/in-place.ts'
import {
  type ListedSession,
  type Message,
  type MessageHead,
  messageOf,
  type Records,
  recordIn,
  type Session,
  type SessionRef,
  SOURCE,
  withoutHeaders,
} from '../records.ts'
import { fromV2, placeOf } from './v2.ts'

export const TABLES = {
  '1.x': { sessions: 'session', messages: 'message', order: ['time_created', 'id'], parts: 'part', partOrder: 'id' },
  '2.x': {
    sessions: 'session_v2',
    messages: 'session_message',
    order: ['seq'],
    parts: 'session_part',
    partOrder: 'ordinal',
  },
} as const
const LISTED = ['id', 'parent_id', 'directory', 'path', 'time_updated']
export const DESCRIBED = [...LISTED, 'project_id', 'title', 'version', 'revert', 'time_created']
/** A 1.x message is small, unless it is a prompt that holds the diffs of its turn. */
const LARGEST_PLAIN_MESSAGE = 1024 * 1024
const LARGEST_DIFFS = 32 * 1024 * 1024
/** Only the last messages are ever written again. */
const STAMPED_MESSAGES = 3

export type Layout = keyof typeof TABLES

/** An SQL term for the `data` column that gives NULL for a value over the limit, so that it is never loaded. */
const dataUpTo = (bytes: number): string =>
  `CASE WHEN octet_length(data) <= ${bytes} THEN CAST(data AS TEXT) END AS data`

export function layoutsIn(tables: InPlace): Layout[] {
  return (['1.x', '2.x'] as const).filter((layout) => {
    const { sessions, messages, order } = TABLES[layout]
    return (
      tables.has(sessions, 'id', 'parent_id') &&
      tables.has(messages, 'id', 'session_id', 'time_created', 'time_updated', 'data', ...order)
    )
  })
}

export function hasParts(tables: InPlace, layout: Layout): boolean {
  return tables.has(TABLES[layout].parts, 'message_id', 'time_updated', 'data', TABLES[layout].partOrder)
}

export function headRows(tables: InPlace, layout: Layout, id: string, most?: number): Row[] {
  const { messages, order } = TABLES[layout]
  const isTail = (most ?? 0) < 0
  const rows = tables.all(
    `SELECT id, time_created, time_updated FROM ${messages} WHERE session_id = ?
     ORDER BY ${order.map((column) => (isTail ? `${column} DESC` : column)).join()} LIMIT ?`,
    id,
    most === undefined ? -1 : Math.abs(most),
  )
  return isTail ? rows.reverse() : rows
}

/**
 * Newer releases count every write to a session. Otherwise the last messages are stamped too, because the session's
 * `time_updated` lags behind its parts.
 */
function stampFor(tables: InPlace, layout: Layout, id: string, updated: unknown): string {
  const [counted] = tables.has('event_sequence', 'aggregate_id', 'seq')
    ? tables.all('SELECT seq FROM event_sequence WHERE aggregate_id = ?', id)
    : []
  if (counted) return `${layout} ${updated} ${counted.seq}`
  const ofParts = `SELECT count(*) || ' ' || max(time_updated) AS stamp FROM ${TABLES[layout].parts} WHERE message_id = ?`
  const last = headRows(tables, layout, id, -STAMPED_MESSAGES).map((row) => [
    row.id,
    row.time_updated,
    hasParts(tables, layout) && tables.all(ofParts, String(row.id))[0]?.stamp,
  ])
  return `${layout} ${updated} ${last.join(' ')}`
}

function listedOf(tables: InPlace, layout: Layout, row: Row, path: string, home: string): ListedSession {
  const id = String(row.id)
  let stamp = 'unreadable'
  try {
    stamp = stampFor(tables, layout, id, row.time_updated)
  } catch {
    // The error is reported when the session is opened, and the other sessions are still listed.
  }
  return {
    ref: { source: SOURCE, id, path, stamp, layout, home },
    parent: str(row.parent_id) || null,
    directory: str(row.directory) || null,
    subfolder: str(row.path) ?? '',
    updatedAt: timeOf(row.time_updated),
  }
}

/** Keeps the most recently updated copy of each session. On a tie, the later one in the list wins. */
export function newest<T extends ListedSession>(copies: readonly T[]): T[] {
  const byId = new Map<string, T>()
  for (const copy of copies)
    if ((copy.updatedAt ?? 0) >= (byId.get(copy.ref.id)?.updatedAt ?? -Infinity)) byId.set(copy.ref.id, copy)
  return [...byId.values()]
}

function select(
  tables: InPlace,
  layout: Layout,
  columns: readonly string[],
  where?: [column: string, value: string],
): Row[] {
  const { sessions } = TABLES[layout]
  const sql = `SELECT ${tables.columns(sessions, columns)} FROM ${sessions}`
  return where ? tables.all(`${sql} WHERE ${where[0]} = ?`, where[1]) : tables.all(sql)
}

export function sessionsInDatabase(path: string, home: string, where?: ['id' | 'parent_id', string]): ListedSession[] {
  return readInPlace(path, (tables) =>
    layoutsIn(tables).flatMap((layout) =>
      select(tables, layout, LISTED, where).map((row) => listedOf(tables, layout, row, path, home)),
    ),
  )
}

export class DatabaseRecords implements Records {
  readonly #ref: SessionRef
  readonly #layout: Layout

  constructor(ref: SessionRef, layout: Layout) {
    this.#ref = ref
    this.#layout = layout
  }

  session(): Session | null {
    const { id, path, home } = this.#ref
    const [session] = this.#read((tables) =>
      select(tables, this.#layout, DESCRIBED, ['id', id]).map((row): Session => {
        const revert: string | undefined = str(row.revert)
        const problems: Problem[] = []
        return {
          ...listedOf(tables, this.#layout, row, path, home),
          projectId: str(row.project_id) ?? '',
          title: str(row.title) ?? '',
          version: str(row.version) ?? '',
          createdAt: timeOf(row.time_created),
          revert: (revert && revert !== 'null' && recordIn(revert, path, `The revert of ${id}`, problems)) || {},
          problems,
        }
      }),
    )
    return session ?? null
  }

  heads(most?: number): MessageHead[] {
    return this.#read((tables) => {
      const heads = headRows(tables, this.#layout, this.#ref.id, most).map(
        (row): MessageHead => ({ id: String(row.id), time: timeOf(row.time_created), stamp: String(row.time_updated) }),
      )
      if (this.#layout === '2.x' && most === undefined) this.#place(tables, heads)
      return heads
    })
  }

  messages(heads: readonly MessageHead[]): (Message | null)[] {
    return this.#read((tables) => heads.map((head) => this.#message(tables, head)))
  }

  raw({ id }: MessageHead): RawRecord[] {
    return this.#read((tables) => [...this.#messageRows(tables, id, LARGEST_DIFFS), ...this.#partRows(tables, id)]).map(
      (row) => ({
        file: this.#ref.path,
        line: null,
        text: withoutHeaders(str(row.data) ?? `${row.id} is too large to show.`),
      }),
    )
  }

  turnDiffs({ id }: MessageHead): unknown {
    const [row] = this.#layout === '1.x' ? this.#read((tables) => this.#messageRows(tables, id, LARGEST_DIFFS)) : []
    return obj(obj(parseJson(str(row?.data) ?? '').value).summary).diffs
  }

  children(): SessionRef[] {
    const { path, home, id } = this.#ref
    return newest(sessionsInDatabase(path, home, ['parent_id', id])).map(({ ref }) => ref)
  }

  files(): { path: string; shared: boolean }[] {
    const { path } = this.#ref
    const files = ['', '-wal', '-shm'].flatMap((suffix) => filesAt(dirname(path), basename(path) + suffix))
    return files.map((each) => ({ path: each, shared: true }))
  }

  #read<T>(read: (tables: InPlace) => T[]): T[] {
    return readInPlace(this.#ref.path, (tables) => (layoutsIn(tables).includes(this.#layout) ? read(tables) : []))
  }

  /**
   * Sets each message's folder. It works backwards from the session's current folder, because a
   * move records its origin.
   */
  #place(tables: InPlace, heads: readonly MessageHead[]): void {
    const { id } = this.#ref
    const [session] = select(tables, '2.x', ['directory', 'path'], ['id', id])
    const sql = `SELECT id, ${dataUpTo(LARGEST_PLAIN_MESSAGE)} FROM session_message WHERE session_id = ? AND type = 'location-switched'`
    const rows = tables.has('session_message', 'type') ? tables.all(sql, id) : []
    const moves = new Map(rows.map((row) => [row.id, obj(obj(parseJson(str(row.data) ?? '').value).previous)]))
    let place = placeOf(session?.directory, session?.path)
    for (const head of heads.toReversed()) {
      head.place = place
      const previous = moves.get(head.id)
      if (previous) place = placeOf(obj(previous.location).directory, previous.subpath)
    }
  }

  #messageRows(tables: InPlace, id: string, most: number): Row[] {
    const { messages } = TABLES[this.#layout]
    return tables.all(
      `SELECT id, ${tables.columns(messages, ['type'])}, ${dataUpTo(most)} FROM ${messages} WHERE id = ?`,
      id,
    )
  }

  #partRows(tables: InPlace, id: string): Row[] {
    const { parts, partOrder } = TABLES[this.#layout]
    const sql = `SELECT ${partOrder} AS id, ${dataUpTo(LIMITS.lineBytes)} FROM ${parts} WHERE message_id = ? ORDER BY ${partOrder}`
    return hasParts(tables, this.#layout) ? tables.all(sql, id) : []
  }

  #message(tables: InPlace, head: MessageHead): Message | null {
    const file: string = this.#ref.path
    const isV1: boolean = this.#layout === '1.x'
    const problems: Problem[] = []
    const parsed = ({ data }: Row, what: string): Json | undefined => {
      if (typeof data === 'string') return recordIn(data, file, what, problems)
      problems.push({ file, line: null, message: `${what} is over the limit of ${inMib(LIMITS.lineBytes)}.` })
      return undefined
    }
    try {
      const [row] = this.#messageRows(tables, head.id, isV1 ? LARGEST_PLAIN_MESSAGE : LIMITS.lineBytes)
      if (!row) return null
      const rows = this.#partRows(tables, head.id)
      const parts = rows.map((part) => ({ ...parsed(part, `The part ${part.id}`), ...(isV1 && { id: part.id }) }))
      const what = `The message ${head.id}`
      if (!isV1) return fromV2(head, str(row.type) ?? '', parsed(row, what) ?? {}, parts, problems)
      const unread = row.data === null ? messageOf(head, undefined, parts, problems) : undefined
      if (unread?.role === 'user') return unread
      const whole = unread ? this.#messageRows(tables, head.id, LIMITS.lineBytes)[0] : row
      return messageOf(head, parsed(whole ?? row, what), parts, problems)
    } catch (error) {
      const message = `The message ${head.id} cannot be read: ${reasonOf(error)}.`
      return { ...head, role: '', info: {}, parts: [], problems: [{ file, line: null, message }] }
    }
  }
}
