// Folds entries into groups, one for each node that a person would see, so that only real branches remain.
import type { FactKind } from '../facts.ts'
import { contextSize } from '../tools.ts'
import type { BuilderEntry, LightAction, LightResult } from './entry.ts'
import { fullestReplyIn, type Group, isError, lastReplyIn, type Pair, stepsOfTurn } from './group.ts'
import { Links, NO_PARENT } from './links.ts'

/** An entry whose kind is a key here joins the node before it, if that node's kind is the value. */
const JOINS: Partial<Record<FactKind, FactKind>> = { summary: 'compaction', output: 'command', retry: 'retry' }
const FEW_ENTRIES = 8
const NO_PAIRS: readonly Pair[] = []

export function bothDiffer<T>(a: T | undefined, b: T | undefined): boolean {
  return Boolean(a && b && a !== b)
}

/** Whether `reply` is part of `step`, which has the same call id. A gateway may give every call the same id. */
function continues(step: Group, reply: BuilderEntry, anchor: Group | undefined): boolean {
  if (bothDiffer(step.lead.request, reply.request)) return false
  const isLeftBehind = anchor !== undefined && anchor.index > step.index && !anchor.lead.traits.aside
  if (isLeftBehind && reply.request === undefined) return false
  if (!isLeftBehind && (step.pairs.length === 0 || step.pairs.some(({ result }) => !result))) return true
  // Results can also come between the records of one model call, but then those records agree on usage and stop reason.
  const [before, now] = [fullestReplyIn(step)?.usage, reply.usage].map((usage) => usage && contextSize(usage))
  return !bothDiffer(before, now) && !bothDiffer(lastReplyIn(step)?.stopReason, reply.stopReason)
}

/**
 * On resume, an agent treats steps with the same call id as one call, and so can skip the final answer.
 * Returns that answer.
 */
function skippedAnswerAfter({ lead, lastChild }: Group): Group | undefined {
  const isAnswer = lastChild?.pairs.length === 0 && !lastChild.lastChild
  return isAnswer && lead.callId !== undefined && lastChild.lead.callId === lead.callId ? lastChild : undefined
}

/** Folds a growing list of entries incrementally, with the same result as folding them all at once. */
export class Folding {
  readonly groups: Group[] = []
  /** For each entry, the group that holds it. */
  readonly owners: (Group | undefined)[] = []
  /** For each entry, the group that its children follow. */
  readonly anchors: (Group | undefined)[] = []
  readonly links: Links
  revision = 0
  /**
   * Inherited calls are not counted. An error is a result that the source flags as one, or whose
   * action did not succeed.
   */
  toolCalls = 0
  toolErrors = 0

  readonly #entries: readonly BuilderEntry[]
  /** The newest step with each call id, and the newest tool call with each id. */
  readonly #steps = new Map<string, Group>()
  readonly #pairs = new Map<string, Pair>()
  readonly #spawners = new Map<string, Group>()
  readonly #prompts = new Set<string | undefined>()
  /** The text hashes of the echoes that became prompt nodes because the prompt itself was not recorded. */
  readonly #echoesShown = new Set<string | undefined>()
  /** Notes written before the first node of a tree. They are added to that node. */
  #leadingNotes: BuilderEntry[] = []
  #model: string | undefined

  constructor(entries: readonly BuilderEntry[], indexOf: ReadonlyMap<string, number>) {
    this.#entries = entries
    this.links = new Links(entries, indexOf)
  }

  /** False when a new entry changes how an earlier one folds: a new folding must then start over. */
  canExtend(): boolean {
    if (this.#leadingNotes.length > 0 || !this.links.canExtend()) return false
    return !this.#entries
      .slice(this.owners.length)
      .some(({ traits, textHash }) => traits.aside && !traits.echo && this.#echoesShown.has(textHash))
  }

  extend(): void {
    this.revision++
    for (const { traits, textHash } of this.#entries.slice(this.owners.length)) {
      if (textHash && traits.aside && !traits.echo) this.#prompts.add(textHash)
      this.owners.push(undefined)
      this.anchors.push(undefined)
    }
    for (const index of this.links.extend()) this.#fold(this.#entries[index] as BuilderEntry)
    const last = this.groups.at(-1)
    if (last) for (const entry of this.#leadingNotes) this.#add(entry, last)
  }

  #fold(entry: BuilderEntry): void {
    const parent = this.links.parents[entry.index] ?? NO_PARENT
    const anchor = parent === NO_PARENT ? undefined : this.anchors[parent]
    if (entry.kind !== 'reply') this.#model = entry.model ?? this.#model
    if (!anchor && this.#isNote(entry)) {
      this.#leadingNotes.push(entry)
      return
    }
    const group = this.#existingGroup(entry, anchor) ?? this.#startGroup(entry, anchor)
    this.#add(entry, group)
    if (entry.kind === 'compaction' && group.lead.traits.prelude) group.lead = entry
    if (entry.action) this.#attach(entry.action, entry, anchor)
    if (entry.results) for (const result of entry.results) this.#answer(result, entry, anchor)
    // A late record of an earlier step must not make its children branch off before the nodes in between.
    this.anchors[entry.index] = anchor && anchor.index > group.index ? anchor : group
  }

  #isNote({ kind, traits, textHash }: BuilderEntry): boolean {
    return kind === 'note' || (traits.echo === true && this.#prompts.has(textHash))
  }

  #existingGroup(entry: BuilderEntry, anchor: Group | undefined): Group | undefined {
    if (entry.callId) {
      const step = this.#steps.get(entry.callId)
      return step && continues(step, entry, anchor) ? step : undefined
    }
    if (entry.kind === 'results') return this.#pairOf((entry.results?.[0] ?? entry.action)?.id ?? '', anchor)?.group
    if (!anchor) return undefined
    if (entry.kind === 'compaction' && anchor.lead.traits.prelude) return anchor
    if (entry.kind === 'usage') return stepsOfTurn(anchor).next().value ?? anchor
    return this.#isNote(entry) || JOINS[entry.kind] === anchor.lead.kind ? anchor : undefined
  }

  #startGroup(lead: BuilderEntry, anchor: Group | undefined): Group {
    let parent = anchor ?? (lead.traits.inline ? (this.#spawners.get(lead.textHash ?? '') ?? null) : null)
    if (parent && lead.traits.synthetic) parent = skippedAnswerAfter(parent) ?? parent
    let aside = parent
    while (aside?.lastChild?.lead.traits.aside) aside = aside.lastChild
    if (!aside?.lastChild) parent = aside

    const group: Group = {
      index: this.groups.length,
      lead,
      entries: [],
      pairs: NO_PAIRS,
      parent,
      lastChild: null,
      model: lead.traits.synthetic ? undefined : (lead.model ?? this.#model),
      sharesCallId: false,
      changedAt: this.revision,
    }
    if (parent) parent.lastChild = group
    if (lead.callId) this.#noteStep(lead.callId, group)
    if (lead.traits.echo) this.#echoesShown.add(lead.textHash)
    this.groups.push(group)
    for (const entry of this.#leadingNotes) this.#add(entry, group)
    if (this.#leadingNotes.length > 0) this.#leadingNotes = []
    return group
  }

  #noteStep(callId: string, step: Group): void {
    const earlier = this.#steps.get(callId)
    this.#steps.set(callId, step)
    if (!earlier) return
    step.sharesCallId = true
    earlier.sharesCallId = true
    earlier.changedAt = this.revision
  }

  #add(entry: BuilderEntry, group: Group): void {
    this.owners[entry.index] = group
    // Most nodes have few entries, and `push` would allocate room for many.
    if (group.entries.length < FEW_ENTRIES) group.entries = group.entries.concat(entry)
    else group.entries.push(entry)
    group.changedAt = this.revision
    if (!entry.calls) return
    const fresh = entry.calls
      .filter(({ id }) => this.#pairs.get(id)?.group !== group)
      .map((call): Pair => ({ group, call, callEntry: entry, result: undefined, resultEntry: undefined }))
    group.pairs = group.pairs.concat(fresh)
    if (!entry.traits.inherited) this.toolCalls += fresh.length
    for (const pair of fresh) {
      this.#pairs.set(pair.call.id, pair)
      if (pair.call.taskHash) this.#spawners.set(pair.call.taskHash, group)
    }
  }

  /** A call id can be reused, even on another branch, so an unanswered call in `anchor` takes precedence. */
  #pairOf(id: string, anchor: Group | undefined): Pair | undefined {
    return anchor?.pairs.find(({ call, result }) => !result && call.id === id) ?? this.#pairs.get(id)
  }

  #answer(result: LightResult, entry: BuilderEntry, anchor: Group | undefined): void {
    const pair = this.#pairOf(result.id, anchor)
    result.isPaired = pair !== undefined && !pair.result
    if (result.isError && !pair && !entry.traits.inherited) this.toolErrors++
    if (!pair || pair.result) return
    pair.result = result
    pair.resultEntry = entry
    this.#noteChange(pair, false)
  }

  #attach(action: LightAction, entry: BuilderEntry, anchor: Group | undefined): void {
    const pair = this.#pairOf(action.id, anchor)
    action.isPaired = pair !== undefined
    if (!pair) return
    const wasError = isError(pair)
    pair.actions = pair.actions?.concat(entry) ?? [entry]
    this.#noteChange(pair, wasError)
  }

  #noteChange(pair: Pair, wasError: boolean): void {
    if (!wasError && isError(pair) && !pair.callEntry.traits.inherited) this.toolErrors++
    pair.group.changedAt = this.revision
  }
}
