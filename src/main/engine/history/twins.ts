// Finds the nodes of a history that have the same snapshot.
import { bisect } from '../../../shared/bisect.ts'
import type { NodeContent } from '../../../shared/views.ts'
import { type HistoryTree, shown } from '../../history/tree.ts'

const MOST_NAMED = 12

export class Twins {
  readonly #tree: HistoryTree
  #holders: Map<string | undefined, number[]> | undefined

  constructor(tree: HistoryTree) {
    this.#tree = tree
  }

  /** The rows with the same snapshot as `row`, including `row` itself. */
  #rowsLike(row: number): number[] {
    const { snapshot } = this.#tree.at(row)
    if (snapshot === undefined) return [row]
    this.#holders ??= Map.groupBy(this.#tree.nodes.keys(), (at) => this.#tree.at(at).snapshot)
    return this.#holders.get(snapshot) ?? [row]
  }

  next(row: number): string | undefined {
    const rows = this.#rowsLike(row)
    if (rows.length === 1) return undefined
    const after = bisect(rows.length, (index) => (rows[index] as number) > row)
    return this.#tree.at(rows[after % rows.length] as number).id
  }

  of(row: number): NodeContent['sameSnapshot'] {
    const others = this.#rowsLike(row).filter((other) => other !== row)
    if (others.length === 0) return undefined
    return { nodes: others.slice(0, MOST_NAMED).map((other) => shown(this.#tree.at(other))), count: others.length }
  }
}
