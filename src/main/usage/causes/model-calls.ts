// The model calls of a history, each linked to the call whose conversation it continues.
import type { Charge, HistoryNode } from '../../../shared/model.ts'
import { chargesOf, contextSize } from '../../history/tools.ts'

export interface ModelCall {
  node: HistoryNode
  /** A step can be several requests. The first continues the previous step, and the next step continues the last. */
  first: Charge
  last: Charge
  previous: ModelCall | undefined
  /** A compaction lies between `previous` and this call. */
  followsCompaction: boolean
  /** The call is a fork's copy, and was paid for in another history. */
  isCopy: boolean
}

/** The list price of a request of this call, or undefined if there is none. */
export type Pricer = (call: ModelCall, charge: Charge) => number | undefined

/** For a node: the nearest model call at or above it, and whether a compaction lies between the two. */
interface Link {
  call?: ModelCall
  isCompacted?: boolean
}

/** A request to another model, such as an advisor, has a conversation and a cache of its own. */
function ownChargesOf({ kind, usage, model }: HistoryNode): Charge[] {
  if (kind !== 'step' || !usage) return []
  return chargesOf(usage).filter((charge) => (charge.model ?? model) === model && contextSize(charge) > 0)
}

/** A step that ended while a tool call of its ancestor was still running is a subagent's, recorded in the same file. */
function isSubagentOf({ node }: ModelCall, { endTime, time }: HistoryNode): boolean {
  return node.tools?.some(({ end }) => end !== null && end > (endTime ?? time ?? end)) ?? false
}

export function modelCallsOf(nodes: readonly HistoryNode[], copied: ReadonlySet<string>): ModelCall[] {
  const calls: ModelCall[] = []
  const links = new Map<string | null, Link>()
  for (const node of nodes) {
    const link = links.get(node.parent) ?? {}
    const charges = ownChargesOf(node)
    const first = charges[0]
    const last = charges.at(-1)
    if (!first || !last) {
      links.set(node.id, node.kind === 'compaction' ? { ...link, isCompacted: true } : link)
    } else if (charges.some(({ summed }) => summed)) {
      // The sum of several calls says nothing of one call's context.
      links.set(node.id, {})
    } else {
      const previous = link.call && !isSubagentOf(link.call, node) ? link.call : undefined
      const call = { node, first, last, previous, followsCompaction: !!link.isCompacted, isCopy: copied.has(node.id) }
      calls.push(call)
      links.set(node.id, { call })
    }
  }
  return calls
}
