// Folds records into the things a person would point at, so that only real branches remain.
import type { Tokens } from '../../../shared/model.ts'
import type { Entry, ToolResult, ToolUse } from './entry.ts'
import { Links, NO_PARENT } from './links.ts'
import type { Role } from './record.ts'
import type { Transcript } from './transcript.ts'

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
  usage: Tokens | undefined
  /** The folding's revision when it last changed. */
  changedAt: number
}

/** Written beside the chain as often as in it; never a branch of their own. */
const ASIDES = new Set<Role>(['retry', 'notice', 'queued', 'absorbed', 'notification'])
/** A record of the first role joins a node of the second that it follows. */
const JOINS: Partial<Record<Role, Role>> = { summary: 'boundary', output: 'command', retry: 'retry' }

/** Takes a growing transcript in a stretch at a time, with the same result as all at once. */
export class Folding {
  readonly groups: Group[] = []
  /** For each entry, the group that holds it. */
  readonly owners: (Group | undefined)[] = []
  readonly links: Links
  revision = 0

  readonly #entries: readonly Entry[]
  /** For each entry, the group that its children follow. */
  readonly #anchors: (Group | undefined)[] = []
  readonly #steps = new Map<string, Group>()
  readonly #calls = new Map<string, { call: Call; group: Group }>()
  readonly #spawners = new Map<string, Group>()
  readonly #queued = new Set<string | undefined>()
  /** The queue's copies that stand as prompts, for want of the prompt itself. */
  readonly #standIns = new Set<string | undefined>()
  /** Context written before the first node of a tree; that node takes it in. */
  #homeless: number[] = []

  constructor(transcript: Transcript, isAgent: boolean) {
    this.#entries = transcript.entries
    this.links = new Links(transcript, isAgent)
  }

  /** False when a new entry changes how an earlier one folds: a new folding must then start over. */
  canExtend(): boolean {
    if (this.#homeless.length > 0 || !this.links.canExtend()) return false
    return !this.#entries
      .slice(this.owners.length)
      .some(({ role, textHash }) => role === 'queued' && this.#standIns.has(textHash))
  }

  extend(): void {
    this.revision++
    for (const { role, textHash } of this.#entries.slice(this.owners.length)) {
      if (role === 'queued') this.#queued.add(textHash)
      this.owners.push(undefined)
      this.#anchors.push(undefined)
    }
    for (const index of this.links.extend()) this.#fold(index)
    const last = this.groups.at(-1)
    if (last) for (const index of this.#homeless) this.#add(index, last)
  }

  #fold(index: number): void {
    const entry = this.#entries[index] as Entry
    const parent = this.links.parents[index] ?? NO_PARENT
    const anchor = parent === NO_PARENT ? undefined : this.#anchors[parent]
    if (!anchor && this.#isContext(entry)) {
      this.#homeless.push(index)
      return
    }
    const group = this.#existingGroup(entry, anchor) ?? this.#startGroup(entry, anchor)
    this.#add(index, group)
    // A late line of an earlier step must not pull the chain back past what came between.
    this.#anchors[index] = anchor && anchor.index > group.index ? anchor : group
  }

  #isContext({ role, textHash }: Entry): boolean {
    return role === 'folded' || role === 'meta' || (role === 'absorbed' && this.#queued.has(textHash))
  }

  #existingGroup(entry: Entry, anchor: Group | undefined): Group | undefined {
    if (entry.callId) return this.#steps.get(entry.callId)
    if (entry.results) return this.#calls.get(entry.results[0]?.id ?? '')?.group
    return anchor && (this.#isContext(entry) || JOINS[entry.role] === anchor.lead.role) ? anchor : undefined
  }

  #startGroup(lead: Entry, anchor: Group | undefined): Group {
    let parent = anchor ?? (lead.inline ? (this.#spawners.get(lead.textHash ?? '') ?? null) : null)
    let aside = parent
    while (aside?.lastChild && ASIDES.has(aside.lastChild.lead.role)) aside = aside.lastChild
    if (!aside?.lastChild) parent = aside

    const group: Group = {
      index: this.groups.length,
      lead,
      entries: [],
      calls: [],
      parent,
      lastChild: null,
      usage: undefined,
      changedAt: this.revision,
    }
    if (parent) parent.lastChild = group
    if (lead.callId) this.#steps.set(lead.callId, group)
    if (lead.role === 'absorbed') this.#standIns.add(lead.textHash)
    this.groups.push(group)
    for (const index of this.#homeless) this.#add(index, group)
    if (this.#homeless.length > 0) this.#homeless = []
    return group
  }

  #add(index: number, group: Group): void {
    const entry = this.#entries[index] as Entry
    this.owners[index] = group
    group.entries.push(entry)
    group.changedAt = this.revision
    // Older versions write partial counts first, so the line with the most output holds the final usage.
    if (entry.usage && entry.usage.output >= (group.usage?.output ?? 0)) group.usage = entry.usage
    for (const use of entry.uses ?? []) {
      if (this.#calls.has(use.id)) continue
      const call = { use, useEntry: entry, result: undefined, resultEntry: undefined }
      group.calls.push(call)
      this.#calls.set(use.id, { call, group })
      if (use.promptHash) this.#spawners.set(use.promptHash, group)
    }
    for (const result of entry.results ?? []) {
      const asked = this.#calls.get(result.id)
      if (!asked || asked.call.result) continue
      asked.call.result = result
      asked.call.resultEntry = entry
      asked.group.changedAt = this.revision
    }
  }
}
