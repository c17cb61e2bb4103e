// The parts of a node's body.
import { messageOf } from '../../../shared/errors.ts'
import type { Block, Field, HistoryNode, NoteBlock } from '../../../shared/model.ts'
import { arr, asText, fieldsOf, type Json, obj, str, timeOf } from '../../storage/shape.ts'
import { type Container, readObject } from './container.ts'

const PNG_MAGIC = Buffer.from('\x89PNG', 'latin1')

function readable(key: string, value: unknown): unknown {
  const time = key.endsWith('_ms') && typeof value === 'number' ? timeOf(value) : null
  if (time !== null) return `${new Date(time).toISOString()} (${value})`
  return Array.isArray(value) ? value.map(asText).join(', ') : value
}

function fieldName(key: string): string {
  const words = key.replace(/_ms$/, '').replaceAll('_', ' ')
  return words.charAt(0).toUpperCase() + words.slice(1)
}

/** Every field of a record, unknown ones too, except those that its node has or that are shown as blocks. */
export function recordFields(record: Json, { time }: HistoryNode, ...asBlocks: string[]): Field[] {
  const hasItsTime = time !== null && time === timeOf(record.timestamp_ms)
  const shownElsewhere = ['id', ...(hasItsTime ? ['timestamp_ms'] : []), ...asBlocks]
  return Object.entries(record)
    .filter(([key]) => !shownElsewhere.includes(key))
    .flatMap(([key, value]) => fieldsOf({ [fieldName(key)]: readable(key, value) }))
}

export function plainBlocks(record: Json, ...keys: string[]): Block[] {
  return keys
    .filter((key) => record[key] != null)
    .map((key) => ({ type: 'plain', title: fieldName(key), text: asText(record[key]) }))
}

/** Severity is free text; a word that is none of the three is kept in front of the message. */
export function noteBlocks(notes: unknown): NoteBlock[] {
  return arr(notes).map((note) => {
    const { severity, code, message } = obj(note)
    const word = str(severity)?.toLowerCase() ?? 'info'
    const text = str(message) ?? asText(note)
    if (word === 'error' || word === 'warning' || word === 'info')
      return { type: 'note', severity: word, code: str(code), text }
    return { type: 'note', severity: 'info', code: str(code), text: `${severity}: ${text}` }
  })
}

export function renderBlocks(container: Container, hash: string | undefined, caption: string): Block[] {
  if (hash === undefined || container.form === 'manifest') return []
  const info = (text: string): Block[] => [{ type: 'note', severity: 'info', text }]
  try {
    const bytes = readObject(container, hash)
    if (!bytes.subarray(0, PNG_MAGIC.length).equals(PNG_MAGIC))
      return info(`The render (${bytes.length} bytes) is not a PNG image, so it is not shown.`)
    return [{ type: 'image', mediaType: 'image/png', data: bytes.toString('base64'), caption }]
  } catch (error) {
    return info(`The render is unavailable. ${messageOf(error)}`)
  }
}
