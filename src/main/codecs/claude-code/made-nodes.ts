// Keeps the nodes of a growing transcript, so that an append remakes only those that it changes.
import type { HistoryNode } from '../../../shared/model.ts'
import type { Folding, Group } from './folding.ts'
import { nodeOf } from './nodes.ts'

const [LIVE, REWOUND, FIRST_REWOUND] = [0, 1, 2]

/** Whatever does not lead to `head` was rewound, a 1.0.x subagent aside. */
function standingsOf(groups: readonly Group[], head: Group | undefined): Uint8Array {
  const standings = new Uint8Array(groups.length).fill(REWOUND)
  for (let group = head ?? null; group; group = group.parent) standings[group.index] = LIVE
  for (const { index, lead, parent } of groups) {
    if (lead.inline) standings[index] = LIVE
    else if (standings[index] !== LIVE && (!parent || standings[parent.index] === LIVE))
      standings[index] = FIRST_REWOUND
  }
  return standings
}

export class MadeNodes {
  readonly #folding: Folding
  #nodes: readonly HistoryNode[] = []
  #standings: Uint8Array = new Uint8Array()
  #revision = 0
  #spawnedCount = 0

  constructor(folding: Folding) {
    this.#folding = folding
  }

  /** A new list each time; the nodes of an earlier one are never altered. */
  refresh(head: Group | undefined, spawned: ReadonlyMap<string, string>): HistoryNode[] {
    const { groups, revision } = this.#folding
    const standings = standingsOf(groups, head)
    const hasSpawned = spawned.size !== this.#spawnedCount
    const isCurrent = ({ index, changedAt, parent, calls }: Group): boolean =>
      Math.max(changedAt, parent?.changedAt ?? 0) <= this.#revision &&
      standings[index] === this.#standings[index] &&
      !(hasSpawned && calls.some(({ use }) => spawned.has(use.id)))

    const nodes = groups.map((group) => {
      const kept = this.#nodes[group.index]
      if (kept && isCurrent(group)) return kept
      const node = nodeOf(group, spawned)
      if (standings[group.index] !== LIVE) node.abandoned = true
      if (standings[group.index] === FIRST_REWOUND)
        node.marks = [...(node.marks ?? []), { kind: 'info', text: 'rewound' }]
      return node
    })
    this.#nodes = nodes
    this.#standings = standings
    this.#revision = revision
    this.#spawnedCount = spawned.size
    return nodes
  }
}
