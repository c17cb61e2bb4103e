// An open history with its nodes indexed for walking.
import { Refusal } from '../../shared/errors.ts'
import type { HistoryNode, Problem } from '../../shared/model.ts'
import type { ShownNode } from '../../shared/views.ts'
import { type GutterLayout, layOut } from './gutter.ts'
import type { OpenHistory } from './history.ts'

export function shown({ aliases: _, ...node }: HistoryNode): ShownNode {
  return node
}

export class HistoryTree {
  readonly history: OpenHistory
  readonly nodes: readonly HistoryNode[]
  /** Rows by node id. The map may be shared with a later state of the history, and then holds that state's rows too. */
  readonly #rows: Map<string, number>
  readonly #parents: Int32Array
  #aliases: Map<string, number> | undefined
  #gutter: GutterLayout | undefined

  /** `earlier` saves indexing the nodes again when the history has only grown since. */
  constructor(history: OpenHistory, earlier?: HistoryTree) {
    this.history = history
    this.nodes = history.graph.nodes
    this.#parents = new Int32Array(this.nodes.length)
    const base = earlier && this.#continues(earlier) ? earlier : undefined
    this.#rows = base ? base.#rows : new Map()
    if (base) this.#parents.set(base.#parents)
    for (let row = base?.nodes.length ?? 0; row < this.nodes.length; row++) {
      const { id, parent } = this.at(row)
      this.#parents[row] =
        parent === null ? -1 : parent === this.nodes[row - 1]?.id ? row - 1 : (this.#rows.get(parent) ?? -1)
      this.#rows.set(id, row)
    }
  }

  #continues(earlier: HistoryTree): boolean {
    const later = this.nodes
    const isKept = (node: HistoryNode, row: number): boolean =>
      node === later[row] || (node.id === later[row]?.id && node.parent === later[row].parent)
    return earlier.#rows.size === earlier.nodes.length && earlier.nodes.every(isKept)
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
    if (row !== undefined && row < this.nodes.length) return row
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

  /** A problem may name a record that was folded into a node. */
  atItsNode(problem: Problem): Problem {
    const row = problem.node === undefined ? undefined : this.find(problem.node)
    return row === undefined ? problem : { ...problem, node: this.at(row).id }
  }

  /** The rows from the root down to `row`, which ascend. */
  pathTo(row: number): Int32Array {
    const rows = new Int32Array(row + 1)
    let first = rows.length
    for (let at = row; at >= 0; at = this.#parents[at] as number) rows[--first] = at
    return rows.subarray(first)
  }

  /** The nodes from the root down to the one with this id or alias. Empty for null, the head of an empty history. */
  branchTo(moment: string | null): HistoryNode[] {
    return moment === null ? [] : Array.from(this.pathTo(this.rowOf(moment)), (row) => this.at(row))
  }

  /** The end of the branch that continues from `row`: through the head where it can, else the newest. */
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
