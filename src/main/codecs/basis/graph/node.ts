// The light part of a node. It never loads an entry's content.

import { diagnosticsOf } from '../../../../shared/diagnostics.ts'
import type { HistoryNode, Outcome, ToolSpan } from '../../../../shared/model.ts'
import { callsLabel, oneLine } from '../../../history/labels.ts'
import { contextSize } from '../../../history/tools.ts'
import type { Entry } from '../entries.ts'
import { notesOf } from './body.ts'
import type { Draft } from './draft.ts'

const EVENT_NAMES = new Map([
  ['canonical_context', 'Context'],
  ['memory_recall', 'Recalled memory'],
  ['compaction_summary', 'Compacted'],
  ['tool_exchange', 'Result of a call that is not recorded'],
])

function whole(time: number | null | undefined): number | null {
  return time === null || time === undefined ? null : Math.floor(time)
}

function headingOf({ type, delegation }: Entry): string {
  if (!delegation) return EVENT_NAMES.get(type) ?? type
  if (delegation.kind === 'teammate') return `Mail from ${delegation.name}`
  return type === 'delegation_request' ? `Delegated to ${delegation.name}` : `Result from ${delegation.name}`
}

function labelOf({ kind, entries: [entry] }: Draft): string {
  if (!entry) return kind
  if (kind === 'prompt') return entry.gist || '(no text)'
  if (kind === 'step') return callsLabel(entry.calls) || entry.gist || '(no text)'
  return oneLine(entry.gist ? `${headingOf(entry)}: ${entry.gist}` : headingOf(entry))
}

export function nodeOf(draft: Draft): HistoryNode {
  const { id, parent, kind, entries, round, marks, children } = draft
  const results = entries.flatMap((entry) => entry.results)
  const unpaired = Map.groupBy(results, (result) => result.id)
  const calls = entries
    .flatMap(({ calls }) => calls)
    .map((call) => {
      const trace = round?.tools.get(call.id)
      // Undefined while there is no result.
      const failed = unpaired.get(call.id)?.shift()?.isError ?? trace?.isError
      return { call, trace, failed }
    })
  const tools = calls.map(({ call, trace, failed }): ToolSpan => {
    const span = { name: call.name, start: whole(trace?.start), end: whole(trace?.end), failed: failed === true }
    const child = children.find((each) => each.call === call.id)?.id
    return child ? { ...span, child } : span
  })
  const toolFailed = tools.some(({ failed }) => failed) || results.some(({ isError }) => isError)
  const failed = toolFailed || entries.some(({ delegation }) => delegation?.failed)
  const outcome: Outcome = failed ? 'failed' : calls.some((each) => each.failed === undefined) ? 'interrupted' : 'ok'
  const node: HistoryNode = {
    id,
    parent,
    aliases: entries.slice(1).map((entry) => entry.id),
    kind,
    label: draft.label ?? labelOf(draft),
    outcome: draft.outcome ?? outcome,
    time: whole(kind === 'step' ? (round?.start ?? draft.time) : draft.time),
  }
  if (kind === 'step' && round?.end !== undefined) node.endTime = whole(round.end)
  if (tools.length > 0) node.tools = tools
  if (children.length > 0) node.children = children.map((child) => child.id)
  if (marks.length > 0) node.marks = marks
  if (round?.errors.length) node.retries = round.errors.length
  if (round?.tokens) node.contextTokens = contextSize(round.tokens)
  if (calls.some(({ call, failed }) => call.edits && failed === false)) node.edits = true
  const noted = diagnosticsOf({ blocks: [...notesOf(round), ...draft.blocks] }).length > 0
  if (noted || toolFailed || calls.some(({ trace }) => trace?.stderr)) node.hasDiagnostics = true
  return node
}
