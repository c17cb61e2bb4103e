// A node's content as plain text.

import type { Block, HistoryNode, NodeBody, TextEdit, ToolBlock } from '../../shared/model.ts'
import { diffOfEdit } from '../engine/files/content.ts'
import { diffLines } from './readable.ts'

function editLines(tool: string, edit: TextEdit): string[] {
  return [`${tool} ${edit.path}`, ...diffLines(diffOfEdit(edit)).map(([, text]) => text)]
}

function toolLines({ name, input, command, edits, output, stderr, images = [] }: ToolBlock): string[] {
  const call =
    command === undefined
      ? (edits?.flatMap((edit) => editLines(name, edit)) ?? [`${name} ${JSON.stringify(input)}`])
      : [`$ ${command}`]
  return [...call, output ?? '(no result)', ...images.flatMap(linesOf), ...(stderr ? ['stderr:', stderr] : [])]
}

function linesOf(block: Block): string[] {
  switch (block.type) {
    case 'image':
      return [`(${block.caption ?? block.mediaType})`]
    case 'note':
      return [`${block.code ?? block.severity}: ${block.text}`]
    case 'log':
      return [`${block.title}${block.omittedBytes ? ', its end' : ''}:`, block.text]
    case 'plain':
      return block.folded ? [] : [`${block.title}:`, block.text]
    case 'thinking':
      return [`(thinking) ${block.text}`]
    case 'text':
      return [block.text]
    case 'tool':
      return block.folded ? [] : toolLines(block)
  }
}

/** A version or a run is its fields; for the other kinds they are bookkeeping. */
export function bodyText({ kind, label }: HistoryNode, { blocks, fields }: NodeBody): string {
  const facts = kind === 'version' || kind === 'run' ? fields.map(({ name, value }) => `${name}: ${value}`) : []
  const repeatsLabel = (block: Block): boolean =>
    (block.type === 'text' || block.type === 'plain') && block.text.trim() === label
  return [...facts, ...blocks.filter((block) => !repeatsLabel(block)).flatMap(linesOf)]
    .map((text) => text.trimEnd())
    .filter(Boolean)
    .join('\n')
}
