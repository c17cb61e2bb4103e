// Message content in the shape of Anthropic's Messages API, which many agents store.
import type { ImageBlock } from '../../shared/model.ts'
import { arr, asText, type Json, obj, str } from '../storage/shape.ts'
import type { Other, Part, Result } from './facts.ts'

/** Content is a string or a list of blocks. */
export function blocksIn(content: unknown): Json[] {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : arr(content).map(obj)
}

export function textIn(blocks: readonly Json[]): string {
  let joined: string | undefined
  for (const { type, text } of blocks)
    if (type === 'text' && typeof text === 'string') joined = joined === undefined ? text : `${joined}\n${text}`
  return joined ?? ''
}

function imageOf(block: Json): ImageBlock | undefined {
  const source = obj(block.source)
  const data = block.type === 'image' ? str(source.data) : undefined
  return data ? { type: 'image', mediaType: str(source.media_type) ?? 'image/png', data } : undefined
}

export function resultOf(block: Json): Result {
  const blocks = blocksIn(block.content)
  const notText = blocks.filter(({ type }) => type !== 'text')
  const others = notText.filter((each) => !imageOf(each))
  return {
    type: 'result',
    id: str(block.tool_use_id) ?? '',
    output: others.length > 0 ? [textIn(blocks), ...others.map(asText)].filter(Boolean).join('\n') : textIn(blocks),
    isError: block.is_error === true,
    images: notText.length > 0 ? notText.flatMap((each) => imageOf(each) ?? []) : undefined,
  }
}

/** An image, or a block that is not understood. */
export function otherPart(block: Json): Part {
  const { url, data } = obj(block.source)
  if (block.type === 'image' && str(url))
    return { type: 'plain', title: 'Image URL (not downloaded)', text: asText(url) }
  const isBulky = typeof data === 'string' || block.type === 'redacted_thinking'
  const title = str(block.type) ?? 'Unknown block'
  return imageOf(block) ?? { type: 'plain', title, text: isBulky ? '' : asText(block), folded: true }
}

/** Returns a text part, or no part if the text is empty. */
export function textParts(text: string | undefined): Part[] {
  return text ? [{ type: 'text', text }] : []
}

/** Returns a part with the model's reasoning, or no part if that is empty. */
export function thinkingParts(text: string | undefined): Part[] {
  return text ? [{ type: 'thinking', text }] : []
}

/** Returns a plain-text part, or no part if the text is empty. */
export function plain(title: string, text: string, folded = false): Part[] {
  return text ? [{ type: 'plain', title, text, folded }] : []
}

/** Shows a record raw. An unknown type does not count as damage, but a missing type does. */
export function unknownRecord(record: Json): Pick<Other, 'kind' | 'label' | 'parts' | 'damage'> {
  const type = str(record.type) ?? 'no type'
  const damage = str(record.type) ? undefined : 'The line is not a record.'
  return {
    kind: 'event',
    label: `Unknown record: ${type}`,
    parts: plain(type, asText(record)),
    ...(damage && { damage }),
  }
}
