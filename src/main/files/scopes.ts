// The nodes that a history, a turn, a step or a range consists of.

import type { Scope } from '../../shared/changes.ts'
import { Refusal } from '../../shared/errors.ts'
import type { HistoryNode } from '../../shared/model.ts'
import { startsTurn } from '../history/nodes.ts'
import type { HistoryTree } from '../history/tree.ts'
import { quotedNode } from '../history/wording.ts'

export interface ScopeNodes {
  /** The scope in words, as the object of a sentence. */
  title: string
  /** The nodes lie along one branch, oldest first. */
  nodes: HistoryNode[]
  isOneStep?: boolean
}

/**
 * Whether `row` is an event that opens a fork or follows a rewind. Other turns may have run between it and its parent.
 */
function resumesAt(tree: HistoryTree, parent: number, row: number): boolean {
  const { kind, inherited } = tree.at(row)
  if (kind !== 'event') return false
  const isLeftTurn = (node: HistoryNode): boolean => node.abandoned === true && startsTurn(node)
  return (tree.at(parent).inherited && !inherited) || tree.nodes.slice(parent + 1, row).some(isLeftTurn)
}

/** The rows of the turn that `row` is in, on the branch that continues from it. */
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

export function nodesOf(tree: HistoryTree, scope: Scope): ScopeNodes {
  const nodesAt = (rows: Int32Array): HistoryNode[] => Array.from(rows, (row) => tree.at(row))
  if (scope.of === 'history') return { title: 'the whole history', nodes: tree.branchTo(tree.history.graph.head) }
  if (scope.of === 'range') {
    const { leaf, from, to } = scope.range
    const nodes = nodesAt(tree.pathTo(tree.rowOf(leaf)).subarray(from, to + 1))
    const first = nodes[0]
    const last = nodes.at(-1)
    if (!first || !last) throw new Refusal('The range contains no steps.')
    return { title: `the steps from ${quotedNode(first)} to ${quotedNode(last)}`, nodes }
  }
  const row = tree.rowOf(scope.node)
  if (scope.of === 'commit')
    return { title: `the steps up to ${quotedNode(tree.at(row))}`, nodes: nodesAt(tree.pathTo(row)) }
  if (scope.of === 'since') {
    const earlier = new Set(
      tree
        .pathTo(row)
        .values()
        .map((each) => tree.at(each)),
    )
    const nodes = nodesOf(tree, { of: 'history' }).nodes.filter((node) => !earlier.has(node))
    return { title: `the steps after ${quotedNode(tree.at(row))}`, nodes }
  }
  const node = tree.at(row)
  if (scope.of === 'turn' || (scope.of === 'node' && node.kind === 'prompt')) {
    const nodes = nodesAt(scope.of === 'node' && !startsTurn(node) ? restOfTurn(tree, row) : turnAround(tree, row))
    return { title: `the turn ${quotedNode(nodes[0] as HistoryNode)}`, nodes }
  }
  const title = `the ${node.kind === 'version' ? 'version' : 'step'} ${quotedNode(node)}`
  return { title, nodes: [node], isOneStep: true }
}

function restOfTurn(tree: HistoryTree, row: number): Int32Array {
  const rows = turnAround(tree, row)
  return rows.subarray(rows.indexOf(row))
}
