// Builds graph nodes and a history's totals, by the same rules for every source.
import type { HistoryGraph, HistoryNode, Mark, NodeKind, Outcome, ToolSpan, Usage } from '../../shared/model.ts'
import { asksUser } from './call-kinds.ts'
import type { CallState } from './calls.ts'
import { callsLabel } from './labels.ts'
import { projectPath } from './paths.ts'
import { sumTokens } from './tools.ts'

/** The input from which a node is built. */
export interface NodeFacts {
  id: string
  parent: string | null
  aliases: string[]
  kind: NodeKind
  /** Used only if the node has no tool calls. */
  label: string
  time: number | null
  endTime?: number | null
  /** The node's own outcome, regardless of its calls. */
  outcome?: Outcome
  calls?: readonly CallState[]
  /** Histories that the node spawned, in addition to those of its calls. */
  children?: readonly string[]
  /** Files that the node changed, in addition to those of its calls. */
  paths?: readonly string[]
  marks?: Mark[]
  midTurn?: boolean
  retries?: number
  model?: string
  callId?: string
  inherited?: boolean
  usage?: Usage
  contextTokens?: number
  /** Whether the node has diagnostics other than those of its calls. */
  hasDiagnostics?: boolean
}

function spanOf({ name, start, end, state, children, tests }: CallState): ToolSpan {
  const span: ToolSpan = { name, start, end, failed: state === 'failed' }
  if (children?.[0]) span.child = children[0]
  if (state === 'declined' || asksUser(name)) span.waits = true
  if (tests) span.tests = tests
  return span
}

function addCalls(node: HistoryNode, calls: readonly CallState[], project: string | null): void {
  node.label = calls.length > 1 ? callsLabel(calls) : (calls[0]?.label ?? '')
  node.tools = calls.map(spanOf)
  if (calls.some(({ mayCommit }) => mayCommit)) node.mayCommit = true
  for (const { state, hasStderr, tests, edits, paths, changed = [], children } of calls) {
    if (state === 'failed') node.outcome = 'failed'
    else if ((state === 'unanswered' || state === 'declined') && node.outcome === 'ok') node.outcome = 'interrupted'
    if (state === 'failed' || hasStderr || tests?.passed === false) node.hasDiagnostics = true
    if (children?.length) node.children = union(node.children, children)
    const done = state === 'ok' && paths ? changed.concat(paths) : changed
    if (done.length > 0 || (state === 'ok' && edits)) node.edits = true
    if (done.length > 0)
      node.paths = union(
        node.paths,
        done.map((path) => projectPath(project, path)),
      )
  }
}

function union(known: readonly string[] = [], more: readonly string[]): string[] {
  return [...new Set(known.concat(more))]
}

export function nodeOf(facts: NodeFacts, project: string | null): HistoryNode {
  const { id, parent, aliases, kind, label, outcome = 'ok', time } = facts
  const node: HistoryNode = { id, parent, aliases, kind, label, outcome, time }
  if (facts.endTime !== undefined) node.endTime = facts.endTime
  if (facts.contextTokens !== undefined) node.contextTokens = facts.contextTokens
  if (facts.model) node.model = facts.model
  if (facts.usage) node.usage = facts.usage
  if (facts.callId) node.callId = facts.callId
  if (facts.inherited) node.inherited = true
  if (facts.children?.length) node.children = [...facts.children]
  if (facts.calls?.length) addCalls(node, facts.calls, project)
  if (facts.paths?.length) {
    node.edits = true
    node.paths = union(
      node.paths,
      facts.paths.map((path) => projectPath(project, path)),
    )
  }
  if (facts.marks?.length) node.marks = facts.marks
  if (facts.midTurn) node.midTurn = true
  if (facts.retries) node.retries = facts.retries
  if (facts.hasDiagnostics) node.hasDiagnostics = true
  return node
}

/** Every prompt starts a turn, except one that was sent while a turn was in progress. */
export function startsTurn({ kind, midTurn }: HistoryNode): boolean {
  return kind === 'prompt' && !midTurn
}

export type Totals = Pick<HistoryGraph, 'toolCalls' | 'toolErrors' | 'tokens'>

/** Sums over every branch. Each call that failed counts as an error. */
export function totalsOf(nodes: readonly HistoryNode[]): Totals {
  const tools = nodes.flatMap((node) => node.tools ?? [])
  const usages = nodes.flatMap(({ usage }) => usage ?? [])
  const tokens = usages.length > 0 ? sumTokens(usages) : null
  return { toolCalls: tools.length, toolErrors: tools.filter(({ failed }) => failed).length, tokens }
}
