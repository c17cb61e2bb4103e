// The digest of any open history.
import { tokenTotal } from '../../../shared/format.ts'
import type { HistoryGraph, HistoryNode } from '../../../shared/model.ts'
import { sumTokens } from '../tools.ts'
import { type Digest, type Spending, spentOf } from './digest.ts'

/** Identifies a model call across copies of it. A gateway may use one id for many calls, so the time is included. */
export function callKeyOf(history: string, { callId, id, endTime, time }: HistoryNode): string {
  return callId === undefined ? `${history} ${id}` : `${callId} ${endTime ?? time}`
}

function spendingIn(history: string, { nodes, tokens }: HistoryGraph): Spending {
  const spending: Spending = { models: [], calls: [] }
  let time = nodes.find((node) => node.time !== null)?.time ?? null
  for (const node of nodes) {
    time = node.endTime ?? node.time ?? time
    if (node.usage) spending.calls.push(...spentOf(spending, callKeyOf(history, node), time, node.model, node.usage))
  }
  if (!tokens) return spending
  const placed = sumTokens(nodes.flatMap(({ usage }) => usage ?? []))
  const rest = {
    input: tokens.input - placed.input,
    output: tokens.output - placed.output,
    cacheRead: tokens.cacheRead - placed.cacheRead,
    cacheWrite: tokens.cacheWrite - placed.cacheWrite,
    summed: true,
  }
  // What no node accounts for was spent all the same, by a model that is not known.
  if (tokenTotal(rest) > 0) spending.calls.push(...spentOf(spending, `${history} rest`, time, undefined, rest))
  return spending
}

export function digestOfGraph(history: string, graph: HistoryGraph): Digest {
  const createdAt = graph.nodes.find(({ time, inherited }) => time !== null && !inherited)?.time ?? null
  return { createdAt, spending: spendingIn(history, graph), editing: null }
}
