// Reads a session's file as records, in either layout, and finds a message in it again.
import { basename } from 'node:path'
import { LRUCache } from 'lru-cache'
import type { Problem, RawRecord } from '../../../shared/model.ts'
import { firstBytes, readBytes, stampOf, toText } from '../../io/files.ts'
import { recordsFrom } from '../../storage/growing-file.ts'
import { parseJson } from '../../storage/json.ts'
import { type LineSpan, rawAt, recordsAt } from '../../storage/json-lines.ts'
import { arr, asText, isObject, type Json, obj } from '../../storage/shape.ts'

const HEAD_BYTES = 4096
/**
 * Matches one message of a damaged JSON file. Gemini CLI indents by two spaces, and a string contains no raw newline.
 */
const INDENTED_MESSAGE = /^ {4}\{\r?\n(?: {5}.*\r?\n)* {4}\}/gm

/** Where a message was last written. `span` is absent if the file is a single JSON object. */
export interface MessageLocation {
  path: string
  span?: LineSpan
}

/** Detects the old layout, a single JSON object, even if the file was renamed. */
export function isOneObject(path: string): boolean {
  if (path.endsWith('.json')) return true
  if (/^session-.*\.jsonl$/.test(basename(path))) return false
  return /^\s*\{\r?\n/.test(toText(firstBytes(path, HEAD_BYTES)))
}

function headerBefore(text: string): Json {
  return obj(parseJson(`${text.slice(0, text.indexOf('"messages"'))}"messages":0}`).value)
}

/** Returns the header followed by the messages. From a damaged file, it returns the messages that are intact. */
export function readOneObject(path: string): { records: Json[]; problem?: Problem } {
  const bytes = readBytes(path)
  const { value, error } = parseJson(bytes)
  const { messages, ...header } = obj(value)
  if (Array.isArray(messages)) return { records: [header, ...messages.map(obj)] }
  const text = toText(bytes)
  const whole = text.matchAll(INDENTED_MESSAGE).map(([each]) => parseJson(each).value)
  return {
    records: [headerBefore(text), ...whole.filter(isObject)],
    problem: { file: path, line: null, message: `The file is ${error ?? 'not a session: it has no messages'}.` },
  }
}

/** Skips damaged records. */
export function recordsIn(path: string): Iterable<Json> {
  return isOneObject(path) ? readOneObject(path).records : recordsFrom(path)
}

/** Returns an empty object if the file does not start with a header. */
export function headerOf(path: string): Json {
  const quick = isOneObject(path) ? headerBefore(toText(firstBytes(path, HEAD_BYTES))) : {}
  const [first = {}] = 'sessionId' in quick && 'projectHash' in quick ? [quick] : recordsIn(path)
  return 'sessionId' in first ? first : {}
}

/** The messages that a record holds. */
export function messagesIn(record: Json): Json[] {
  return 'id' in record ? [record] : arr(obj(record.$set).messages ?? record.messages).map(obj)
}

/**
 * One line or file can hold a whole conversation. It is cached, because its messages are requested one after another.
 */
const recentMessages = new LRUCache<string, Map<unknown, Json>>({ max: 2, ttl: 2000, ttlAutopurge: true })

/** Returns undefined if the message is no longer at that location. */
export function messageAt({ path, span }: MessageLocation, id: string): Json | undefined {
  const key = `${path} ${span?.offset} ${stampOf(path)}`
  const known = recentMessages.get(key)
  if (known) return known.get(id)
  const records = span ? recordsAt(path, [span]).map(obj) : readOneObject(path).records
  const byId = new Map(records.flatMap(messagesIn).map((message) => [message.id, message]))
  if (byId.size > 1) recentMessages.set(key, byId)
  return byId.get(id)
}

/** If a message shares its line with others, only the message is returned. */
export function rawOf(where: MessageLocation, id: string | null, isAlone: boolean): RawRecord[] {
  const { path, span } = where
  if (span && (isAlone || id === null)) return rawAt(path, [span])
  return [{ file: path, line: span?.line ?? null, text: asText(messageAt(where, id ?? '')) }]
}
