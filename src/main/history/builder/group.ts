// A group holds the entries of one node. This file derives the node's fields from them.
import type { NodeKind, Outcome, Usage } from '../../../shared/model.ts'
import { joinTestRuns } from '../../../shared/test-summaries.ts'
import { type CallState, stateOf } from '../calls.ts'
import type { FactKind } from '../facts.ts'
import { callsLabel } from '../labels.ts'
import type { NodeFacts } from '../nodes.ts'
import { contextSize, joinUsage } from '../tools.ts'
import type { BuilderEntry, LightAction, LightCall, LightResult } from './entry.ts'

const LONGEST_CALL_MS = 20 * 60_000
const NODE_KINDS: Partial<Record<FactKind, NodeKind>> = {
  prompt: 'prompt',
  reply: 'step',
  compaction: 'compaction',
  summary: 'compaction',
}
const UNLABELLED: Partial<Record<FactKind, string>> = {
  reply: 'Thinking',
  results: 'A result whose call is not recorded',
  summary: 'Conversation compacted',
  usage: 'Token usage',
}

export const NONE_SPAWNED: ReadonlyMap<string, string> = new Map()

/** A tool call, with its result once that is recorded. */
export interface Pair {
  group: Group
  call: LightCall
  callEntry: BuilderEntry
  result: LightResult | undefined
  resultEntry: BuilderEntry | undefined
  /** The entries that hold the call's actions. */
  actions?: BuilderEntry[]
}

export interface Group {
  index: number
  /** The entry that gives the node its id and kind. */
  lead: BuilderEntry
  entries: BuilderEntry[]
  pairs: readonly Pair[]
  parent: Group | null
  lastChild: Group | null
  model: string | undefined
  /** Other model calls of the history have the same id. */
  sharesCallId: boolean
  /** The folding's revision when this group last changed. */
  changedAt: number
}

const actionsOf = ({ actions = [] }: Pair): LightAction[] => actions.flatMap(({ action }) => action ?? [])

export function isError({ result, actions }: Pair): boolean {
  return result !== undefined && (result.isError || (actions?.some(({ action }) => action?.state !== 'ok') ?? false))
}

export function nodeKindOf(kind: FactKind): NodeKind {
  return NODE_KINDS[kind] ?? 'event'
}

export function retriesIn({ lead, entries }: Group): number {
  return lead.kind === 'retry' ? entries.filter(({ kind }) => kind === 'retry').length : 0
}

export function lastReplyIn({ entries }: Group): BuilderEntry | undefined {
  return entries.findLast(({ kind }) => kind === 'reply')
}

/** An agent may write partial token counts first, so the record with the most output holds the final ones. */
export function fullestReplyIn({ entries }: Group): BuilderEntry | undefined {
  let fullest: BuilderEntry | undefined
  for (const entry of entries)
    if (entry.kind === 'reply' && entry.usage && entry.usage.output >= (fullest?.usage?.output ?? 0)) fullest = entry
  return fullest
}

/** Yields the steps of the turn that ends at `group`, last first, stopping at the previous usage record. */
export function* stepsOfTurn(group: Group): Generator<Group> {
  for (let at: Group | null = group; at; at = at.parent) {
    if (at.lead.kind === 'prompt' && !at.lead.traits.midTurn) return
    if (at !== group && at.entries.some(({ kind }) => kind === 'usage')) return
    if (at.lead.kind === 'reply') yield at
  }
}

/**
 * Returns a record's usage, adding what only the builder knows: that it is another model's, or the
 * sum of several calls.
 */
function usageOf(entry: BuilderEntry, group: Group): Usage[] {
  const { usage, model, wholeTurn, traits } = entry
  // The tokens of a copied step are a copy too, wherever they are recorded.
  if (!usage || traits.inherited || (entry.kind === 'usage' && group.lead.traits.inherited)) return []
  const isOtherModel = model !== undefined && model !== group.model
  const summed = wholeTurn && [...stepsOfTurn(group).take(2)].length > 1
  return [isOtherModel || summed ? { ...(isOtherModel && { model }), ...usage, ...(summed && { summed }) } : usage]
}

function spendingOf(group: Group): { usage?: Usage; contextTokens?: number } {
  const reply = fullestReplyIn(group)
  const records = group.entries.filter((entry) => entry.usage && (entry === reply || entry.kind !== 'reply'))
  const usages = records.flatMap((entry) => usageOf(entry, group))
  const usage = joinUsage(usages)
  if (reply?.usage) return { usage, contextTokens: reply.contextTokens ?? contextSize(reply.usage) }
  const first = records.find(({ kind }) => kind === 'usage')?.usage
  const isOneCall = first && group.lead.kind === 'reply' && !usages[0]?.summed
  return { usage, contextTokens: (isOneCall && contextSize(first)) || undefined }
}

function labelOf(group: Group): string {
  const { lead, entries } = group
  const retries = retriesIn(group)
  if (retries > 0) return `${retries === 1 ? 'Retried' : `Retried ${retries} times`} after ${lead.label}`
  return entries.find(({ kind, label }) => kind === lead.kind && label)?.label ?? UNLABELLED[lead.kind] ?? '(empty)'
}

const failedAlone = (result: LightResult): boolean => !result.isPaired && stateOf(result, '') === 'failed'

const actionFailedAlone = ({ action }: BuilderEntry): boolean => action?.state === 'failed' && !action.isPaired

const testsFailedAlone = ({ action }: BuilderEntry): boolean => action?.tests?.passed === false && !action.isPaired

function outcomeOf(group: Group): Outcome {
  const { lead, pairs } = group
  if (lead.kind === 'retry' || lead.results?.some(failedAlone) || actionFailedAlone(lead)) return 'failed'
  const cause = (
    lead.kind === 'reply' ? lastReplyIn(group) : (group.entries.find(({ kind }) => kind === 'summary') ?? lead)
  )?.ending?.cause
  if (cause === 'error') return 'failed'
  return cause && pairs.length === 0 && lead.kind !== 'usage' ? 'interrupted' : 'ok'
}

/** A reply is written when it is complete, so its call began when the record before it was written. */
function startOf({ lead, parent }: Group): number | null {
  if (lead.startedAt !== undefined) return lead.startedAt
  const askedAt = parent?.entries.at(-1)?.time ?? null
  if (lead.kind !== 'reply' || lead.traits.synthetic || askedAt === null || lead.time === null) return lead.time
  return askedAt < lead.time && lead.time - askedAt < LONGEST_CALL_MS ? askedAt : lead.time
}

function aliasesOf({ lead, entries }: Group): string[] {
  const aliases: string[] = []
  for (const entry of entries) {
    if (entry.aliases) for (const alias of entry.aliases) aliases.push(alias)
    if (entry.key !== null && entry.key !== lead.id) aliases.push(entry.key)
  }
  // A copy of the array has no spare capacity, which saves memory over many nodes.
  return aliases.slice()
}

/** `spawned` gives the history that a call started, if its result does not name one. */
export function childrenOf(pair: Pair, spawned: ReadonlyMap<string, string>): string[] | undefined {
  const { call, result, actions } = pair
  const started = actions && actionsOf(pair).flatMap(({ children }) => children ?? [])
  if (started?.length) return started
  const child = spawned.get(call.id)
  return result?.children?.length ? result.children : child === undefined ? undefined : [child]
}

/** Merges a call's actions into its state. A script is labelled by what it ran. */
function withActions(call: CallState, actions: readonly LightAction[]): CallState {
  const some = (wanted: LightAction['state']): boolean => actions.some(({ state }) => state === wanted)
  const isDeclined = actions.some(({ state, isNested }) => state === 'declined' && (!isNested || call.state === 'ok'))
  const named = actions.filter(({ label }) => label)
  return {
    ...call,
    label: named.length > 0 ? callsLabel(named) : call.label,
    state: call.state === 'unanswered' ? call.state : some('failed') ? 'failed' : isDeclined ? 'declined' : call.state,
    hasStderr: call.hasStderr || some('failed'),
    mayCommit: call.mayCommit || actions.some(({ mayCommit }) => mayCommit),
    tests: joinTestRuns(actions.flatMap(({ tests }) => tests ?? [])) ?? call.tests,
    changed: actions.flatMap(({ paths }) => paths ?? []),
  }
}

function callStateOf(pair: Pair, spawned: ReadonlyMap<string, string>): CallState {
  const { call, callEntry, result, resultEntry } = pair
  const state: CallState = {
    name: call.name,
    label: call.label,
    start: result?.span?.start ?? callEntry.time,
    end: result?.span?.end ?? resultEntry?.time ?? null,
    state: stateOf(result, call.name),
    hasStderr: result?.hasStderr,
    mayCommit: call.mayCommit,
    tests: result?.tests,
    paths: result?.paths ? [...(call.paths ?? []), ...result.paths] : call.paths,
    children: childrenOf(pair, spawned),
  }
  return pair.actions ? withActions(state, actionsOf(pair)) : state
}

export function nodeFactsOf(group: Group, spawned: ReadonlyMap<string, string>): NodeFacts {
  const { lead, entries, pairs, parent } = group
  const { usage, contextTokens } = spendingOf(group)
  const mark = lead.traits.mark ?? (lead.traits.inline && !parent?.lead.traits.inline ? 'subagent' : undefined)
  return {
    id: lead.id,
    parent: parent?.lead.id ?? null,
    aliases: aliasesOf(group),
    kind: nodeKindOf(lead.kind),
    label: labelOf(group),
    time: startOf(group),
    endTime: lastReplyIn(group)?.time,
    outcome: outcomeOf(group),
    calls: pairs.map((pair) => callStateOf(pair, spawned)),
    paths: lead.paths,
    marks: mark ? [{ kind: 'info', text: mark }] : undefined,
    midTurn: lead.traits.midTurn,
    retries: retriesIn(group),
    model: lead.kind === 'reply' || usage ? group.model : undefined,
    callId: group.sharesCallId ? `${lead.callId}/${lead.request ?? lead.id}` : lead.callId,
    inherited: lead.traits.inherited,
    usage,
    contextTokens,
    hasDiagnostics:
      actionFailedAlone(lead) ||
      testsFailedAlone(lead) ||
      entries.some(
        ({ hasDiagnostics, results }) =>
          hasDiagnostics || results?.some((each) => failedAlone(each) || (each.hasStderr && !each.isPaired)),
      ),
  }
}
