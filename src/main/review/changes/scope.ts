// The files at both ends of a history, a turn, a step or a range.
import type { Scope } from '../../../shared/changes.ts'
import { Refusal } from '../../../shared/errors.ts'
import type { HistoryNode } from '../../../shared/model.ts'
import type { Side } from '../../../shared/views.ts'
import type { Snapshot } from '../../files/snapshot.ts'
import type { HistoryTree } from '../../history/tree.ts'
import { quotedNode } from '../../history/wording.ts'
import type { Subject } from './subject.ts'

export interface ScopeEnds {
  /** What the scope is, as the object of a sentence. */
  title: string
  before: Snapshot | null
  after: Snapshot | null
}

export function startsTurn({ kind, marks }: HistoryNode): boolean {
  return kind === 'prompt' && !marks?.some(({ text }) => text === 'mid-turn')
}

/** An event that opens a fork, or goes on after a rewind. Other turns may have run between it and its parent. */
function resumesAt(tree: HistoryTree, parent: number, row: number): boolean {
  const { kind, inherited } = tree.at(row)
  if (kind !== 'event') return false
  const isLeftTurn = (node: HistoryNode): boolean => node.abandoned === true && startsTurn(node)
  return (tree.at(parent).inherited && !inherited) || tree.nodes.slice(parent + 1, row).some(isLeftTurn)
}

/** The rows of the turn that `row` is in, on the branch that goes on from it. */
function turnAround(tree: HistoryTree, row: number): Int32Array {
  const branch = tree.pathTo(tree.leafBelow(row))
  const isStart = (at: number): boolean =>
    startsTurn(tree.at(branch[at] as number)) || resumesAt(tree, branch[at - 1] as number, branch[at] as number)
  const at = branch.indexOf(row)
  let first = at
  let last = at
  while (first > 0 && !isStart(first)) first--
  while (last + 1 < branch.length && !isStart(last + 1)) last++
  return branch.subarray(first, last + 1)
}

/** From the first of `rows` that has files to the last. */
async function endsOfRows({ tree, snapshots }: Subject, rows: Int32Array): Promise<Omit<ScopeEnds, 'title'>> {
  const [start, end] = [rows[0], rows.at(-1)].map((row) => (row === undefined ? undefined : tree.at(row).id))
  if (snapshots.around && start !== undefined && end !== undefined) {
    const [before, after] = await snapshots.around([start, 'before'], [end, 'after'])
    return { before, after }
  }
  async function first(order: Int32Array, sides: readonly Side[]): Promise<Snapshot | null> {
    for (const row of order) {
      for (const side of sides) {
        const snapshot = await snapshots.at(tree.at(row).id, side)
        if (snapshot) return snapshot
      }
    }
    return null
  }
  return { before: await first(rows, ['before', 'after']), after: await first(rows.toReversed(), ['after', 'before']) }
}

export async function endsOf(subject: Subject, scope: Scope): Promise<ScopeEnds> {
  const { tree, snapshots } = subject
  if (scope.of === 'history') {
    const title = 'the whole history'
    const { head } = tree.history.graph
    const ends = await snapshots.ends?.()
    if (ends) return { title, before: ends[0], after: ends[1] }
    return { title, ...(await endsOfRows(subject, head === null ? new Int32Array() : tree.pathTo(tree.rowOf(head)))) }
  }
  if (scope.of === 'range') {
    const { leaf, from, to } = scope.range
    const rows = tree.pathTo(tree.rowOf(leaf)).subarray(from, to + 1)
    if (rows.length === 0) throw new Refusal('The range holds no step.')
    const [start, end] = [rows[0], rows.at(-1)].map((row) => quotedNode(tree.at(row as number)))
    return { title: `the steps from ${start} to ${end}`, ...(await endsOfRows(subject, rows)) }
  }
  const row = tree.rowOf(scope.node)
  const node = tree.at(row)
  if (scope.of === 'turn' || (scope.of === 'node' && node.kind === 'prompt')) {
    const rows = scope.of === 'node' && !startsTurn(node) ? restOfTurn(tree, row) : turnAround(tree, row)
    return { title: `the turn ${quotedNode(tree.at(rows[0] as number))}`, ...(await endsOfRows(subject, rows)) }
  }
  const [before, after] = (await snapshots.around?.([node.id, 'before'], [node.id, 'after'])) ?? [
    await snapshots.at(node.id, 'before'),
    await snapshots.at(node.id, 'after'),
  ]
  return { title: `the ${node.kind === 'version' ? 'version' : 'step'} ${quotedNode(node)}`, before, after }
}

function restOfTurn(tree: HistoryTree, row: number): Int32Array {
  const rows = turnAround(tree, row)
  return rows.subarray(rows.indexOf(row))
}
