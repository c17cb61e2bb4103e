// A body as the window shows it: without wrappers, and with each call's details.
import type { Block, HistoryNode, NodeBody } from '../../shared/model.ts'
import { detailsOf } from './call-details.ts'
import { kindOf } from './call-kinds.ts'
import { subjectOf } from './tools.ts'
import { unwrapped, withInjectedApart } from './wrappers.ts'

const STARTS_WITH_TAG = /^\s*<[a-z]+[-_][a-z]/
const OUTPUT_TITLE = /output|^command$/i

function isAgentText(block: Block, { kind }: HistoryNode): boolean {
  if (block.type !== 'plain' || kind === 'version' || kind === 'run' || OUTPUT_TITLE.test(block.title)) return false
  return block.folded === true || kind === 'compaction' || STARTS_WITH_TAG.test(block.text)
}

/** A body as commands and exports show it. Tool output stays as it was recorded. */
export function forPrinting(node: HistoryNode, { blocks, fields }: NodeBody): NodeBody {
  const shown = (block: Block): Block[] =>
    block.type === 'tool' ? [{ ...block, kind: kindOf(block) }] : withInjectedApart(block, node.kind)
  return { blocks: blocks.flatMap(shown), fields }
}

export function forReading(node: HistoryNode, body: NodeBody): NodeBody {
  const { blocks, fields } = forPrinting(node, body)
  const detailed = blocks.map((block): Block => {
    if (block.type !== 'tool') return block
    return { ...block, details: { subject: subjectOf(block.name, block.input), ...detailsOf(block) } }
  })
  return { fields, blocks: detailed.map((block) => unwrapped(block, isAgentText(block, node))) }
}

export { askedText } from './call-details.ts'
