// Reads a node's lines again and lays them out.
import { messageOf } from '../../../shared/errors.ts'
import type { Block, Field, ImageBlock, NodeBody, RawRecord, ToolBlock } from '../../../shared/model.ts'
import { toolBlock } from '../../history/tools.ts'
import { rawAt, recordsAt } from '../../storage/json-lines.ts'
import { arr, asText, fieldsOf, type Json, obj, str } from '../../storage/shape.ts'
import { callOf, exitCodeOf } from './calls.ts'
import type { Link } from './chain.ts'
import { asTyped, blocksOfType, injectedTag, type Line, lineOf, messageOfLine, resultText } from './records.ts'

/** Hides the password in a URL. Over HTTP a user name on its own is usually a token, so that goes too. */
function maskCredentials(text: string): string {
  return text.replace(/(?<![a-z])([a-z]+):\/\/([^/\s"]*)@/gi, (url, scheme: string, login: string) => {
    if (login.includes(':')) return `${scheme}://${login.slice(0, login.indexOf(':'))}:***@`
    return /^https?$/i.test(scheme) ? `${scheme}://***@` : url
  })
}

function inlineImage(block: Json): ImageBlock[] {
  const source = obj(block.source)
  const [mediaType, data] = [str(source.media_type), str(source.data)]
  return mediaType && data ? [{ type: 'image', mediaType, data }] : []
}

function withResult(call: ToolBlock, result: Json): ToolBlock {
  const text = resultText(result)
  const images = blocksOfType(arr(result.content), 'image').flatMap(inlineImage)
  const others = arr(result.content).filter((part) => obj(part).type !== 'text' && inlineImage(obj(part)).length === 0)
  const exitCode = exitCodeOf(call.name, text)
  return {
    ...call,
    output: [text, ...others.map(asText)].filter(Boolean).join('\n'),
    isError: result.is_error === true,
    ...(exitCode !== undefined && { exitCode }),
    ...(images.length > 0 && { images }),
  }
}

function textBlock(role: string, text: string): Block {
  if (role === 'assistant') return { type: 'text', text }
  const title = role === 'user' ? injectedTag(text) : role
  return title === undefined ? { type: 'text', text: asTyped(text) } : { type: 'plain', title, text, folded: true }
}

function contentBlock(role: string, value: unknown): Block {
  const block = obj(value)
  const text = str(block.text)
  if (block.type === 'text' && text !== undefined) return textBlock(role, text)
  if (block.type === 'reasoning')
    return text
      ? { type: 'thinking', text }
      : { type: 'note', severity: 'info', text: 'The reasoning is not readable.' }
  if (block.type === 'tool_use') return callOf(block)
  if (block.type === 'tool_result' && role !== 'assistant')
    return withResult(toolBlock(str(block.tool_use_id) ?? '', 'unknown call', null), block)
  const url = str(obj(block.source).url)
  if (block.type === 'image' && url) return { type: 'plain', title: 'Image by address, not fetched', text: url }
  const [image] = block.type === 'image' ? inlineImage(block) : []
  return image ?? { type: 'plain', title: `Unknown block: ${str(block.type) ?? 'no type'}`, text: asText(value) }
}

function headerFields(header: Json): Field[] {
  const { session_id, parent_id, cwd, git, model, harness, api_schema, cli_version, kind, group, ...others } = header
  const { root, branch, head, remote } = obj(git)
  return fieldsOf({
    Session: session_id,
    Kind: kind,
    'Parent session': parent_id,
    Group: group,
    Folder: cwd,
    Model: model,
    Harness: harness,
    'API schema': api_schema,
    'locode version': cli_version,
    'Git root': root,
    'Git branch': branch,
    'Git commit': head,
    'Git remote': maskCredentials(asText(remote ?? '')),
    ...others,
  })
}

function usageFields({ payload }: Line): Field[] {
  return fieldsOf({
    'Input tokens': payload.input_tokens,
    'Output tokens': payload.output_tokens,
    'Cache read tokens': payload.cache_read_tokens,
    'Cache write tokens': payload.cache_creation_tokens,
    'Reasoning tokens': payload.reasoning_tokens,
  })
}

function compactionBlocks({ summary, replacement_history }: Json): Block[] {
  return [
    { type: 'text', text: asText(summary ?? '') },
    { type: 'plain', title: 'Context from here on', text: asText(replacement_history ?? []), folded: true },
  ]
}

function messageBlocks(link: Link, lines: (Line | null)[]): Block[] | undefined {
  const message = messageOfLine(lines[0] ?? null)
  let calls = 0
  return message?.content.flatMap((value, index) => {
    if (link.shownElsewhere?.includes(index)) return []
    const block = contentBlock(message.role, value)
    if (block.type !== 'tool') return block
    const call = calls++
    const [place, child] = [link.calls?.[call]?.result, link.node.tools?.[call]?.child]
    const result = place && messageOfLine(lines[place.span] ?? null)?.content[place.block]
    return result ? { ...withResult(block, obj(result)), ...(child && { child }) } : block
  })
}

export function readBody(path: string, link: Link): NodeBody {
  try {
    const values = recordsAt(path, link.spans)
    const lines = values.map(lineOf)
    const [own] = lines
    if (!own) throw new Error('The file has changed since it was read.')
    const usage = lines.flatMap((line) => (line?.type === 'usage' ? usageFields(line) : []))
    if (own.type === 'session_meta' || own.type === 'turn_context')
      return { blocks: [], fields: [...headerFields(own.payload), ...usage] }
    const blocks = own.type === 'compacted' ? compactionBlocks(own.payload) : messageBlocks(link, lines)
    return { blocks: blocks ?? [{ type: 'plain', title: own.type, text: asText(values[0]) }], fields: usage }
  } catch (error) {
    return { blocks: [{ type: 'note', severity: 'error', text: messageOf(error) }], fields: [] }
  }
}

/** The lines as they are, but for a password in the header's remote. */
export function readRaw(path: string, link: Link): RawRecord[] {
  return rawAt(path, link.spans).map((raw) => ({
    ...raw,
    text: raw.text.replace(/"remote"\s*:\s*"[^"]*"/g, maskCredentials),
  }))
}
