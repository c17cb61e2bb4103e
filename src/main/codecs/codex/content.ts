// Reads content in the shape of OpenAI's Responses API, and unwraps a line's payload.
import type { ImageBlock } from '../../../shared/model.ts'
import { blocksIn } from '../../history/content.ts'
import { type Json, obj, str } from '../../storage/shape.ts'

const DATA_URL = /^data:(image\/[\w.+-]+);base64,/

export function textsOf(content: unknown): string[] {
  return blocksIn(content).flatMap(({ text }) => str(text) || [])
}

export function textOf(content: unknown): string {
  return textsOf(content).join('\n')
}

export function imagesOf(content: unknown): ImageBlock[] {
  return blocksIn(content).flatMap(({ image_url }) => {
    const [start, mediaType] = DATA_URL.exec(str(image_url) ?? '') ?? []
    return start && mediaType ? { type: 'image', mediaType, data: (image_url as string).slice(start.length) } : []
  })
}

/** The first releases wrote response items with no wrapper and no time. */
export const isBare = (record: Json): boolean => record.payload === undefined && record.timestamp === undefined

export function isBareHeader(record: Json): boolean {
  return record.type === undefined && typeof record.id === 'string' && 'timestamp' in record
}

export const payloadOf = (record: Json): Json => (isBare(record) ? record : obj(record.payload))
