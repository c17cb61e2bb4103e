// An open history with its nodes indexed for walking.
import { Refusal } from '../../../shared/errors.ts'
import type { HistoryNode } from '../../../shared/model.ts'
import type { ShownNode } from '../../../shared/views.ts'
import type { OpenHistory } from '../../codecs/codec.ts'
import { type GutterLayout, layOut } from './gutter.ts'

export function shown({ aliases: _, ...node }: HistoryNode): ShownNode {
  return node
}

/** The first index in `0…length` for which `isPast` holds, given that it then holds for all later ones. */
export function bisect(length: number, isPast: (index: number) => boolean): number {
  let [low, high] = [0, length]
  while (low < high) {
    const middle = (low + high) >>> 1
    if (isPast(middle)) high = middle
    else low = middle + 1
  }
  return low
}

export class Tree {
  readonly history: OpenHistory
  readonly nodes: readonly HistoryNode[]
  readonly #rows = new Map<string, number>()
  readonly #parents: Int32Array
  #aliases: Map<string, number> | undefined
  #gutter: GutterLayout | undefined

  constructor(history: OpenHistory) {
    this.history = history
    this.nodes = history.graph.nodes
    this.#parents = new Int32Array(this.nodes.length)
    this.nodes.forEach(({ id, parent }, row) => {
      this.#parents[row] =
        parent === null ? -1 : parent === this.nodes[row - 1]?.id ? row - 1 : (this.#rows.get(parent) ?? -1)
      this.#rows.set(id, row)
    })
  }

  get gutter(): GutterLayout {
    this.#gutter ??= layOut(this.#parents)
    return this.#gutter
  }

  at(row: number): HistoryNode {
    const node = this.nodes[row]
    if (!node) throw new Refusal('The history has no such node.')
    return node
  }

  /** By node id or alias. */
  find(moment: string): number | undefined {
    const row = this.#rows.get(moment)
    if (row !== undefined) return row
    if (!this.#aliases) {
      this.#aliases = new Map()
      for (const [index, { aliases }] of this.nodes.entries())
        for (const alias of aliases) this.#aliases.set(alias, index)
    }
    return this.#aliases.get(moment)
  }

  /** The node id or alias that a person means: itself, the source's own spelling, or the start of one node's id. */
  resolve(spelling: string): string {
    if (this.find(spelling) !== undefined) return spelling
    if (this.history.resolve) return this.history.resolve(spelling)
    const matches = spelling === '' ? [] : this.nodes.filter(({ id }) => id.startsWith(spelling))
    if (matches.length > 1) throw new Refusal(`${matches.length} nodes have ids that start with ${spelling}.`)
    if (!matches[0]) throw new Refusal(`The history has no node ${spelling}.`)
    return matches[0].id
  }

  rowOf(spelling: string): number {
    const row = this.find(this.resolve(spelling))
    if (row === undefined) throw new Refusal(`The history has no node ${spelling}.`)
    return row
  }

  node(spelling: string): HistoryNode {
    return this.at(this.rowOf(spelling))
  }

  /** The rows from the root down to `row`, which ascend. */
  pathTo(row: number): Int32Array {
    const rows: number[] = []
    for (let at = row; at >= 0; at = this.#parents[at] as number) rows.push(at)
    return Int32Array.from(rows.reverse())
  }

  /** The end of the branch that goes on from `row`: through the head where it can, else the newest. */
  leafBelow(row: number): number {
    const below = new Uint8Array(this.nodes.length)
    const head = this.#rows.get(this.history.graph.head ?? '') ?? -1
    let leaf = row
    below[row] = 1
    for (let at = row + 1; at < this.nodes.length; at++) {
      if (!below[this.#parents[at] as number]) continue
      below[at] = 1
      leaf = at
    }
    if (head <= row || !below[head]) return leaf
    return this.leafBelow(head)
  }
}
