// The net change of a history with its children, of one prompt's turn, or of one step.
import type { HistoryNode } from '../../../shared/model.ts'
import type { Snapshot } from '../../history/files/snapshot.ts'
import type { Tree } from '../history/tree.ts'
import { pairsAt } from './at-node.ts'
import { type FilePair, pairUp } from './pairs.ts'
import { snapshotAt, snapshotsOf } from './snapshots.ts'

/** From the first of `rows` that has files, to the last. */
async function endsOf(tree: Tree, rows: readonly number[]): Promise<[Snapshot | null, Snapshot | null]> {
  const first = async (order: readonly number[], sides: readonly ('before' | 'after')[]): Promise<Snapshot | null> => {
    for (const row of order) {
      for (const side of sides) {
        const snapshot = await snapshotAt(tree, tree.at(row).id, side)
        if (snapshot) return snapshot
      }
    }
    return null
  }
  return [await first(rows, ['before', 'after']), await first(rows.toReversed(), ['after', 'before'])]
}

/** The prompt's row and those that follow it, up to the next prompt that was not typed in the middle of this turn. */
export function turnOf(tree: Tree, prompt: number): number[] {
  const branch = tree.pathTo(tree.leafBelow(prompt))
  const rows = branch.subarray(branch.indexOf(prompt))
  const next = rows.findIndex((row) => row !== prompt && startsTurn(tree.at(row)))
  return [...(next < 0 ? rows : rows.subarray(0, next))]
}

export function startsTurn({ kind, marks }: HistoryNode): boolean {
  return kind === 'prompt' && !marks?.some(({ text }) => text === 'mid-turn')
}

export async function netChange(tree: Tree, moment?: string): Promise<FilePair[]> {
  const { ends } = snapshotsOf(tree)
  if (moment === undefined) {
    const { head } = tree.history.graph
    return pairUp(...(await (ends?.() ?? endsOf(tree, head === null ? [] : [...tree.pathTo(tree.rowOf(head))]))))
  }
  const row = tree.rowOf(moment)
  return tree.at(row).kind === 'prompt' ? pairUp(...(await endsOf(tree, turnOf(tree, row)))) : pairsAt(tree, moment)
}
