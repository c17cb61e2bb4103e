// Folds records into the things a person would point at, so that only real branches remain.
import type { Entry, ToolResult, ToolUse } from './entry.ts'
import { type Links, NO_PARENT } from './links.ts'
import type { Role } from './record.ts'

export interface Call {
  use: ToolUse
  useEntry: Entry
  result?: ToolResult
  resultEntry?: Entry
}

/** The records of one node. */
export interface Group {
  index: number
  /** The record that gives the node its id and kind. */
  lead: Entry
  entries: Entry[]
  calls: Call[]
  parent: Group | null
  lastChild: Group | null
}

/** Written beside the chain as often as in it; never a branch of their own. */
const ASIDES = new Set<Role>(['retry', 'notice', 'queued', 'absorbed', 'notification'])
/** A record of the first role joins a node of the second that it follows. */
const JOINS: Partial<Record<Role, Role>> = { summary: 'boundary', output: 'command', retry: 'retry' }

export interface Folded {
  groups: Group[]
  /** For each entry, the group that holds it. */
  owners: (Group | undefined)[]
}

export function fold(entries: readonly Entry[], { parents, order }: Links): Folded {
  const groups: Group[] = []
  const owners = new Array<Group | undefined>(entries.length)
  /** For each entry, the group that its children follow. */
  const anchors = new Array<Group | null>(entries.length)
  const steps = new Map<string, Group>()
  const calls = new Map<string, { call: Call; group: Group }>()
  const spawners = new Map<string, Group>()
  const queued = new Set(entries.flatMap((entry) => (entry.role === 'queued' ? [entry.textHash] : [])))
  /** Context written before the first node of a tree; that node takes it in. */
  let homeless: number[] = []

  const isContext = (entry: Entry): boolean =>
    entry.role === 'folded' || entry.role === 'meta' || (entry.role === 'absorbed' && queued.has(entry.textHash))

  function existingGroup(entry: Entry, anchor: Group | null): Group | undefined {
    if (entry.callId) return steps.get(entry.callId)
    if (entry.results) return calls.get(entry.results[0]?.id ?? '')?.group
    return anchor && (isContext(entry) || JOINS[entry.role] === anchor.lead.role) ? anchor : undefined
  }

  function startGroup(lead: Entry, anchor: Group | null): Group {
    let parent = anchor ?? (lead.inline ? (spawners.get(lead.textHash ?? '') ?? null) : null)
    let aside = parent
    while (aside?.lastChild && ASIDES.has(aside.lastChild.lead.role)) aside = aside.lastChild
    if (!aside?.lastChild) parent = aside

    const group: Group = { index: groups.length, lead, entries: [], calls: [], parent, lastChild: null }
    if (parent) parent.lastChild = group
    if (lead.callId) steps.set(lead.callId, group)
    groups.push(group)
    for (const index of homeless) add(index, group)
    if (homeless.length > 0) homeless = []
    return group
  }

  function add(index: number, group: Group): void {
    const entry = entries[index] as Entry
    owners[index] = group
    group.entries.push(entry)
    for (const use of entry.uses ?? []) {
      if (calls.has(use.id)) continue
      const call = { use, useEntry: entry }
      group.calls.push(call)
      calls.set(use.id, { call, group })
      if (use.promptHash) spawners.set(use.promptHash, group)
    }
    for (const result of entry.results ?? []) {
      const call = calls.get(result.id)?.call
      if (call && !call.result) Object.assign(call, { result, resultEntry: entry })
    }
  }

  for (const index of order) {
    const entry = entries[index] as Entry
    const anchor = anchors[parents[index] ?? NO_PARENT] ?? null
    if (!anchor && isContext(entry)) {
      homeless.push(index)
      continue
    }
    const group = existingGroup(entry, anchor) ?? startGroup(entry, anchor)
    add(index, group)
    // A late line of an earlier step must not pull the chain back past what came between.
    anchors[index] = anchor && anchor.index > group.index ? anchor : group
  }
  const last = groups.at(-1)
  if (last) for (const index of homeless) add(index, last)
  return { groups, owners }
}
