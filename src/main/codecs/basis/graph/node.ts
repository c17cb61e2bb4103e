// Builds the graph node of a draft, and loads content only to read the output of commands.

import { diagnosticsOf } from '../../../../shared/diagnostics.ts'
import type { HistoryNode, TestRun } from '../../../../shared/model.ts'
import { testRunOf } from '../../../../shared/test-runs.ts'
import { type CallState, pairResults, stateOf } from '../../../history/calls.ts'
import { oneLine } from '../../../history/labels.ts'
import { type NodeFacts, nodeOf } from '../../../history/nodes.ts'
import { resolvedIn } from '../../../history/paths.ts'
import { contextSize } from '../../../history/tools.ts'
import type { TranscriptEntry } from '../entries.ts'
import type { Agent } from '../records.ts'
import { bodyOf, notesOf } from './body.ts'
import type { Draft } from './draft.ts'

const EVENT_NAMES = new Map([
  ['canonical_context', 'Context'],
  ['memory_recall', 'Recalled memory'],
  ['compaction_summary', 'Compacted'],
  ['tool_exchange', 'Result of a call that is not recorded'],
])

function wholeMs(time: number | null | undefined): number | null {
  return time === null || time === undefined ? null : Math.floor(time)
}

function headingOf({ type, delegation }: TranscriptEntry): string {
  if (!delegation) return EVENT_NAMES.get(type) ?? type
  if (delegation.kind === 'teammate') return `Mail from ${delegation.name}`
  return type === 'delegation_request' ? `Delegated to ${delegation.name}` : `Result from ${delegation.name}`
}

function labelOf({ kind, entries: [entry] }: Draft): string {
  if (!entry) return kind
  if (kind === 'prompt' || kind === 'step') return entry.preview || '(no text)'
  return oneLine(entry.preview ? `${headingOf(entry)}: ${entry.preview}` : headingOf(entry))
}

/** By the id of each call. */
function testRunsOf(draft: Draft): Map<string, TestRun | undefined> {
  const tools = bodyOf(draft).blocks.filter((block) => block.type === 'tool')
  return new Map(tools.map((tool) => [tool.id, testRunOf(tool)]))
}

function callStatesOf(draft: Draft, { baseDir }: Agent): CallState[] {
  const { entries, round, children } = draft
  const calls = entries.flatMap((entry) => entry.calls)
  const testRuns = calls.some(({ isCommand }) => isCommand) ? testRunsOf(draft) : undefined
  const results = pairResults(
    calls,
    entries.flatMap((entry) => entry.results),
  )
  return calls.map(({ id, name, label, edits, paths }, index) => {
    const trace = round?.tools.get(id)
    const isError = results[index]?.isError ?? trace?.isError
    return {
      name,
      label,
      start: wholeMs(trace?.start),
      end: wholeMs(trace?.end),
      state: stateOf(isError === undefined ? undefined : { isError }, name),
      hasStderr: Boolean(trace?.stderr),
      tests: testRuns?.get(id),
      edits,
      paths: paths?.map((path) => resolvedIn(baseDir ?? null, path)),
      children: children.filter(({ call }) => call === id).map((child) => child.id),
    }
  })
}

export function draftNode(draft: Draft, agent: Agent): HistoryNode {
  const { id, parent, kind, entries, round, marks, children } = draft
  // A failed result counts even if its call is not recorded.
  const hasError = entries.some(({ results }) => results.some(({ isError }) => isError))
  const facts: NodeFacts = {
    id,
    parent,
    aliases: entries.slice(1).map((entry) => entry.id),
    kind,
    label: draft.label ?? labelOf(draft),
    outcome: draft.outcome ?? (hasError || entries.some(({ delegation }) => delegation?.failed) ? 'failed' : 'ok'),
    time: wholeMs(kind === 'step' ? (round?.start ?? draft.time) : draft.time),
    endTime: kind === 'step' && round?.end !== undefined ? wholeMs(round.end) : undefined,
    calls: callStatesOf(draft, agent),
    children: children.map((child) => child.id),
    marks,
    retries: round?.errors.length,
    usage: round?.tokens,
    contextTokens: round?.tokens && contextSize(round.tokens),
    hasDiagnostics: hasError || diagnosticsOf({ blocks: [...notesOf(round), ...draft.blocks] }).length > 0,
  }
  if (kind === 'step' || facts.usage) {
    facts.model = round?.model ?? agent.model
    facts.callId = `${agent.id}/${id}`
  }
  return nodeOf(facts, agent.project)
}
