// A node's content as plain text.

import type { Block, HistoryNode, NodeBody, TextEdit, ToolBlock } from '../../shared/model.ts'
import { askedText, diffOfEdit } from '../engine/reading.ts'
import { diffLines } from './shared-output.ts'

function editLines(tool: string, edit: TextEdit): string[] {
  return [`${tool} ${edit.path}`, ...diffLines(diffOfEdit(edit)).map(([, text]) => text)]
}

function toolLines(tool: ToolBlock, isRunning: boolean): string[] {
  const { name, input, command, edits, output, stderr, images = [] } = tool
  const asked = askedText(tool)
  const call =
    command === undefined
      ? (edits?.flatMap((edit) => editLines(name, edit)) ?? [
          asked === undefined ? `${name} ${JSON.stringify(input)}` : asked,
        ])
      : [`$ ${command}`]
  return [
    ...call,
    output ?? (isRunning ? '(running)' : '(no result)'),
    ...images.flatMap((image) => linesOf(image, false)),
    ...(stderr ? ['stderr:', stderr] : []),
  ]
}

function linesOf(block: Block, isRunning: boolean): string[] {
  switch (block.type) {
    case 'image':
      return [`(${block.caption ?? block.mediaType})`]
    case 'note':
      return [`${block.code ?? block.severity}: ${block.text}`]
    case 'log':
      return [`${block.title}${block.omittedBytes ? ' (last lines)' : ''}:`, block.text]
    case 'plain':
      return block.folded ? [] : [`${block.title}:`, block.text]
    case 'thinking':
      return [`(thinking) ${block.text}`]
    case 'text':
      return [block.text]
    case 'tool':
      return block.folded ? [] : toolLines(block, isRunning)
  }
}

/**
 * Prints the fields only for a version or a run, where they are the main content. For other kinds of node they are
 * bookkeeping.
 */
export function bodyText({ kind, label }: HistoryNode, { blocks, fields }: NodeBody, isRunning: boolean): string {
  const facts = kind === 'version' || kind === 'run' ? fields.map(({ name, value }) => `${name}: ${value}`) : []
  const repeatsLabel = (block: Block): boolean =>
    (block.type === 'text' || block.type === 'plain') && block.text.trim() === label
  return [...facts, ...blocks.filter((block) => !repeatsLabel(block)).flatMap((block) => linesOf(block, isRunning))]
    .map((text) => text.trimEnd())
    .filter(Boolean)
    .join('\n')
}
