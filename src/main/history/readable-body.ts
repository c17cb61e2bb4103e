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

export function withKinds({ blocks, fields }: NodeBody): NodeBody {
  return { blocks: blocks.map((block) => (block.type === 'tool' ? { ...block, kind: kindOf(block) } : block)), fields }
}

/** A body as the terminal and documents show it. Tool output stays as it was recorded. */
export function forPrinting({ kind }: Pick<HistoryNode, 'kind'>, { blocks, fields }: NodeBody): NodeBody {
  return { blocks: blocks.flatMap((block) => withInjectedApart(block, kind)), fields }
}

export function forReading(node: HistoryNode, body: NodeBody): NodeBody {
  const { blocks, fields } = withKinds(forPrinting(node, body))
  const detailed = blocks.map((block): Block => {
    if (block.type !== 'tool') return block
    return { ...block, details: { subject: subjectOf(block.name, block.input), ...detailsOf(block) } }
  })
  return { fields, blocks: detailed.map((block) => unwrapped(block, isAgentText(block, node))) }
}

export { askedText } from './call-details.ts'
