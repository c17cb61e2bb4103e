// The light node of each group, and the sentence that says why the last one stopped.
import type { HistoryNode, NodeKind, Outcome, Stop, ToolSpan } from '../../../shared/model.ts'
import { callsLabel } from '../../history/labels.ts'
import { contextSize } from '../../history/tools.ts'
import type { Ending } from './ending.ts'
import type { Call, Group } from './folding.ts'
import type { Role } from './record.ts'

const KINDS: Partial<Record<Role, NodeKind>> = {
  prompt: 'prompt',
  queued: 'prompt',
  absorbed: 'prompt',
  call: 'step',
  boundary: 'compaction',
  summary: 'compaction',
}
const UNLABELLED: Partial<Record<Role, string>> = {
  call: 'Thinking',
  result: 'A result whose call is not recorded',
  summary: 'Conversation compacted',
}

export function kindOf(role: Role): NodeKind {
  return KINDS[role] ?? 'event'
}

export function changesFile({ use, result }: Call): boolean {
  return use.path !== undefined && result?.isError === false
}

function retriesIn(group: Group): number {
  return group.lead.role === 'retry' ? group.entries.filter(({ role }) => role === 'retry').length : 0
}

function labelOf(group: Group): string {
  const { lead, calls, entries } = group
  if (calls.length > 1) return callsLabel(calls.map(({ use }) => use))
  if (calls[0]) return calls[0].use.label
  const retries = retriesIn(group)
  if (retries > 0) return `${retries === 1 ? 'Retried' : `Retried ${retries} times`} after ${lead.label}`
  return entries.find(({ role, label }) => role === lead.role && label)?.label ?? UNLABELLED[lead.role] ?? '(empty)'
}

function outcomeOf({ lead, calls }: Group): Outcome {
  if (lead.role === 'interruption' || calls.some(({ result }) => !result)) return 'interrupted'
  const failed = lead.troubled && (lead.role === 'call' || lead.role === 'retry')
  return failed || lead.results?.some(({ isError }) => isError) || calls.some(({ result }) => result?.isError)
    ? 'failed'
    : 'ok'
}

/** `spawned` gives the subagent that a tool call started. */
export function nodeOf(group: Group, spawned: ReadonlyMap<string, string>): HistoryNode {
  const { lead, entries, calls, parent } = group
  const node: HistoryNode = {
    id: lead.id,
    parent: parent?.lead.id ?? null,
    aliases: entries.filter((entry) => entry !== lead).map(({ id }) => id),
    kind: kindOf(lead.role),
    label: labelOf(group),
    outcome: outcomeOf(group),
    time: lead.time,
  }
  if (lead.role === 'call') {
    // A line is written when its block is complete, so the call began when the record before it was written.
    const askedAt = parent?.entries.at(-1)?.time ?? null
    if (
      lead.callId &&
      askedAt !== null &&
      lead.time !== null &&
      askedAt < lead.time &&
      lead.time - askedAt < LONGEST_CALL_MS
    )
      node.time = askedAt
    node.endTime = entries.findLast(({ role }) => role === 'call')?.time ?? null
    if (group.usage) node.contextTokens = contextSize(group.usage)
  }
  if (calls.length > 0) node.tools = calls.map((call) => spanOf(call, spawned))
  const children = node.tools?.flatMap(({ child }) => child ?? [])
  if (children?.length) node.children = children
  if (calls.some(changesFile)) node.edits = true
  if (lead.role === 'retry') node.retries = retriesIn(group)
  if (entries.some(({ troubled, results }) => troubled || results?.some((r) => r.isError || r.hasStderr)))
    node.hasDiagnostics = true
  if (lead.inline && !parent?.lead.inline) node.marks = [{ kind: 'info', text: 'subagent' }]
  if (lead.role === 'queued' || lead.role === 'absorbed') node.marks = [{ kind: 'info', text: 'mid-turn' }]
  return node
}

const LONGEST_CALL_MS = 20 * 60_000

function spanOf({ use, useEntry, result, resultEntry }: Call, spawned: ReadonlyMap<string, string>): ToolSpan {
  const span: ToolSpan = {
    name: use.name,
    start: useEntry.time,
    end: resultEntry?.time ?? null,
    failed: result?.isError ?? false,
  }
  const child = result?.agentId ?? spawned.get(use.id)
  if (child) span.child = child
  return span
}

const quoted = ({ use }: Call): string => `\`${use.name === 'Bash' ? use.label.slice('Bash '.length) : use.label}\``
const sentence = (text: string): string => (/[.!?…]$/.test(text) ? text : `${text}.`)

function reasonOf(group: Group, status: Ending['status'], head: Group): string {
  const { lead, parent, calls } = group
  if (status === 'failed') {
    const retries = parent ? retriesIn(parent) : 0
    if (!parent || retries === 0) return sentence(`The model call failed: ${lead.label}`)
    const last = parent.entries.findLast(({ role }) => role === 'retry') ?? parent.lead
    return sentence(`Retries ran out after ${retries + 1} attempts: ${last.label}`)
  }
  if (lead.role === 'interruption') {
    const call = parent?.calls.findLast(({ result }) => result?.isError !== false)
    return call ? `The user interrupted it during ${quoted(call)}.` : 'The user interrupted it.'
  }
  const unanswered = calls.find(({ result }) => !result)
  if (unanswered) return `It was killed or closed during ${quoted(unanswered)}, which has no result.`
  if (head.lead.role === 'retry') return sentence(`It stopped while retrying after ${head.lead.label}`)
  const last = calls.at(-1)
  if (last)
    return `It stopped after ${quoted(last)} ${last.result?.isError ? 'failed' : 'returned'}, before the model replied.`
  return `It stopped before the model replied to the last ${lead.role === 'prompt' ? 'prompt' : 'message'}.`
}

export function stopOf(status: Ending['status'], group: Group | undefined, head: Group | undefined): Stop | null {
  if (!group || (status !== 'failed' && status !== 'interrupted')) return null
  return { node: group.lead.id, reason: reasonOf(group, status, head ?? group) }
}
