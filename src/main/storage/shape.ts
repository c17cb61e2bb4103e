// Lenient readers for parsed JSON: a field of an unexpected shape costs that field, never the record.
import type { Field } from '../../shared/model.ts'

export type Json = Readonly<Record<string, unknown>>

const EMPTY: Json = Object.freeze({})
const LATEST_DATE_MS = 8.64e15

export function isObject(value: unknown): value is Json {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

export function obj(value: unknown): Json {
  return isObject(value) ? value : EMPTY
}

export function arr(value: unknown): readonly unknown[] {
  return Array.isArray(value) ? value : []
}

export function str(value: unknown): string | undefined {
  return typeof value === 'string' ? value : undefined
}

export function num(value: unknown): number | undefined {
  return typeof value === 'number' && Number.isFinite(value) ? value : undefined
}

/** A count of tokens. Some gateways write counts as strings. */
export function countOf(value: unknown): number | undefined {
  return num(typeof value === 'string' && value.trim() ? Number(value) : value)
}

/** An ISO date, or Unix milliseconds. */
export function timeOf(value: unknown): number | null {
  const time = typeof value === 'string' ? Date.parse(value) : num(value)
  return time !== undefined && Math.abs(time) <= LATEST_DATE_MS ? time : null
}

/** A string as it is, anything else as indented JSON. */
export function asText(value: unknown): string {
  return typeof value === 'string' ? value : (JSON.stringify(value, null, 2) ?? '')
}

/** The entries that have a value. */
export function fieldsOf(entries: Readonly<Record<string, unknown>>): Field[] {
  const fields: Field[] = []
  for (const name of Object.keys(entries)) {
    const value = entries[name]
    if (value !== undefined && value !== null && value !== '') fields.push({ name, value: asText(value) })
  }
  return fields
}
