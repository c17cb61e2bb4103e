// Caches the nodes of a growing history, so that an append rebuilds only the nodes that it changes.
import type { HistoryNode, Tokens } from '../../../shared/model.ts'
import type { Ending } from '../facts.ts'
import { nodeOf } from '../nodes.ts'
import { sumTokens } from '../tools.ts'
import type { Folding } from './folding.ts'
import { type Group, NONE_SPAWNED, nodeFactsOf } from './group.ts'

const ACTIVE = 0
const ABANDONED = 1
const FIRST_ABANDONED = 2

/** What a codec knows about a history beyond its records. */
export interface GraphOptions {
  project: string | null
  /** The history that each tool call started, by the call's id. */
  spawned?: ReadonlyMap<string, string>
  /** The histories that name this one as their parent, for a source that does not know which call started them. */
  children?: readonly string[]
  /** The index of a fact in the head node, for a source that can retract facts without writing a new one. */
  head?: number
  /** The badge on the first node of an abandoned branch. */
  branchMark: string
  /** Why the last run ended, used if its facts stop without saying so. */
  ending?: Ending
}

/** Every node that does not lead to `head` is abandoned, except those of an inline subagent. */
function branchStatesOf(groups: readonly Group[], head: Group | undefined): Uint8Array {
  const branchStates = new Uint8Array(groups.length).fill(ABANDONED)
  for (let group = head ?? null; group; group = group.parent)
    if (!group.lead.traits.undone) branchStates[group.index] = ACTIVE
  for (const { index, lead, parent } of groups) {
    if (lead.traits.inline) branchStates[index] = ACTIVE
    else if (branchStates[index] !== ACTIVE && (!parent || branchStates[parent.index] === ACTIVE))
      branchStates[index] = FIRST_ABANDONED
  }
  return branchStates
}

/**
 * Attaches children that no result names, as when the parent was killed while waiting, to the last interrupted step.
 */
export function withUnnamedChildren(nodes: HistoryNode[], children: readonly string[] = []): HistoryNode[] {
  if (children.length === 0) return nodes
  const named = new Set(nodes.flatMap((node) => node.children ?? []))
  const unnamed = children.filter((id) => !named.has(id))
  const index = nodes.findLastIndex(({ outcome }) => outcome === 'interrupted')
  const node = nodes[index]
  return node && unnamed.length > 0
    ? nodes.with(index, { ...node, children: [...(node.children ?? []), ...unnamed] })
    : nodes
}

export class NodeCache {
  readonly #folding: Folding
  #nodes: readonly HistoryNode[] = []
  #branchStates: Uint8Array = new Uint8Array()
  #revision = 0
  #spawnedCount = 0
  /** The running sum of the nodes' tokens, and the number of nodes that have any. */
  readonly #tokens = sumTokens([])
  #nodesWithUsage = 0

  constructor(folding: Folding) {
    this.#folding = folding
  }

  /** The tokens of every branch, as of the last refresh. Null if no node has any. */
  get tokens(): Tokens | null {
    return this.#nodesWithUsage > 0 ? { ...this.#tokens } : null
  }

  #count(usage: Tokens | undefined, sign: 1 | -1): void {
    if (!usage) return
    this.#nodesWithUsage += sign
    this.#tokens.input += sign * usage.input
    this.#tokens.output += sign * usage.output
    this.#tokens.cacheRead += sign * usage.cacheRead
    this.#tokens.cacheWrite += sign * usage.cacheWrite
  }

  /** Returns a new list, and never alters the nodes of an earlier one. */
  refresh(head: Group | undefined, { project, spawned = NONE_SPAWNED, branchMark }: GraphOptions): HistoryNode[] {
    const { groups, revision } = this.#folding
    const branchStates = branchStatesOf(groups, head)
    const hasSpawned = spawned.size !== this.#spawnedCount
    const isCurrent = ({ index, changedAt, parent, pairs }: Group): boolean =>
      Math.max(changedAt, parent?.changedAt ?? 0) <= this.#revision &&
      branchStates[index] === this.#branchStates[index] &&
      !(hasSpawned && pairs.some(({ call }) => spawned.has(call.id)))

    const nodes = groups.map((group) => {
      const kept = this.#nodes[group.index]
      if (kept && isCurrent(group)) return kept
      const node = nodeOf(nodeFactsOf(group, spawned), project)
      this.#count(kept?.usage, -1)
      this.#count(node.usage, 1)
      if (branchStates[group.index] !== ACTIVE) node.abandoned = true
      if (branchStates[group.index] === FIRST_ABANDONED)
        node.marks = [...(node.marks ?? []), { kind: 'info', text: branchMark }]
      return node
    })
    this.#nodes = nodes
    this.#branchStates = branchStates
    this.#revision = revision
    this.#spawnedCount = spawned.size
    return nodes
  }
}
