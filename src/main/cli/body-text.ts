// A node's content as plain text.
import { diffTexts } from '../../shared/diff.ts'
import type { Block, HistoryNode, NodeBody, TextEdit, ToolBlock } from '../../shared/model.ts'
import { diffLine } from './readable.ts'

const EDIT_DIFF_MS = 1000

function editLines(tool: string, { path, before, after }: TextEdit): string[] {
  // These are fragments, so a missing final newline says nothing.
  const ended = (text: string): string => (text === '' || text.endsWith('\n') ? text : `${text}\n`)
  const diff = diffTexts(ended(before), ended(after), EDIT_DIFF_MS)
  const lines = diff.type === 'text' ? diff.lines.map((line) => diffLine(line)[1]) : ['(too large to compare)']
  return [`${tool} ${path}`, ...lines]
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
      return toolLines(block)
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
