// Builds a history's graph from facts. It keeps only a compact entry for each, and does not know where they are stored.
import { Refusal } from '../../../shared/errors.ts'
import type { HistoryGraph, NodeBody } from '../../../shared/model.ts'
import { asksUser } from '../call-kinds.ts'
import type { Fact } from '../facts.ts'
import type { Latest } from '../history.ts'
import { bodyOf, entriesBehind } from './body.ts'
import { type FinalState, finalStateOf, headOf, stopOf } from './ending.ts'
import { type BuilderEntry, entryOf } from './entry.ts'
import { Folding } from './folding.ts'
import { type Group, NONE_SPAWNED, stepsOfTurn } from './group.ts'
import type { Damage } from './links.ts'
import { type GraphOptions, NodeCache, withUnnamedChildren } from './node-cache.ts'
import { TestResults } from './test-results.ts'

export type BuiltGraph = Omit<HistoryGraph, 'resume' | 'problems' | 'notices'>

export class Builder {
  readonly #entries: BuilderEntry[] = []
  /** The index in `entries` of each key, and of each id that differs from its key. */
  readonly #indexOf = new Map<string, number>()
  readonly #indexOfId = new Map<string, number>()
  readonly #testResults = new TestResults()
  #damage: Damage[] = []
  #folding = new Folding(this.#entries, this.#indexOf)
  #nodes = new NodeCache(this.#folding)
  #lastReply: BuilderEntry | undefined
  /** The key of the previous record, if that record was a duplicate. */
  #repeated: string | undefined
  /** True if a fact was replaced after it had been folded into a node. */
  #hasReplaced = false

  /** The number of facts kept. A fact's "place" is its index among them. */
  get size(): number {
    return this.#entries.length
  }

  /** The time of the last fact that has one. */
  get updatedAt(): number | null {
    return this.#entries.findLast(({ time }) => time !== null)?.time ?? null
  }

  /** Returns false, and drops the fact, if it repeats an earlier fact's key. */
  add(fact: Fact): boolean {
    const { id, key = id } = fact
    const isKnown = key !== null && this.#indexOf.has(key)
    if (isKnown && key === id) {
      this.#repeated = id
      return false
    }
    const entry = this.#entryOf(fact, this.#entries.length)
    // A record that follows a rewritten old record does not branch from the original. Only a prompt does.
    const followsRepeat = entry.parent === this.#repeated && entry.kind !== 'prompt'
    // The previous record is the default parent, so its key need not be stored either.
    if (followsRepeat || (entry.parent && entry.parent === this.#entries.at(-1)?.key)) entry.parent = undefined
    this.#repeated = undefined
    this.#entries.push(entry)
    if (key !== null && !isKnown) this.#indexOf.set(key, entry.index)
    if (key !== id) this.#indexOfId.set(id, entry.index)
    if (entry.kind === 'reply') this.#lastReply = entry
    if (fact.damage) this.#damage.push({ entry, message: fact.damage })
    return true
  }

  /** Replaces the fact at `place` with one of the same id, for a source that writes a record again when it changes. */
  replace(place: number, fact: Fact): void {
    this.#entries[place] = this.#entryOf(fact, place)
    this.#hasReplaced ||= place < this.#folding.owners.length
  }

  /** Forgets all facts but the first `size`, for a source that rewrites its last records in place. */
  cutTo(size: number): void {
    if (size >= this.size) return
    for (const { id, key, index } of this.#entries.splice(size)) {
      if (key !== null && this.#indexOf.get(key) === index) this.#indexOf.delete(key)
      if (this.#indexOfId.get(id) === index) this.#indexOfId.delete(id)
    }
    this.#damage = this.#damage.filter(({ entry }) => entry.index < size)
    this.#startOver()
  }

  #entryOf(fact: Fact, index: number): BuilderEntry {
    const entry = entryOf(fact, index, this.#lastReply)
    if (entry.calls || entry.results) this.#testResults.mark(fact, entry)
    return entry
  }

  #startOver(): void {
    this.#hasReplaced = false
    this.#folding = new Folding(this.#entries, this.#indexOf)
    this.#nodes = new NodeCache(this.#folding)
  }

  /** Folds only the new entries if possible, and otherwise starts over. */
  #fold(): Folding {
    if (this.#hasReplaced || !this.#folding.canExtend()) this.#startOver()
    this.#folding.extend()
    return this.#folding
  }

  finalState(): FinalState {
    return finalStateOf(this.#entries, this.#fold())
  }

  latest(): Latest {
    const { openEnded, group, time } = this.finalState()
    const said = this.#entries.findLast(({ kind, label, traits }) => kind === 'reply' && label && !traits.inline)
    if (!openEnded || !group) return { reply: said?.label, time }
    const open = group.pairs.filter(({ result }) => !result)
    const [first] = open
    return {
      reply: said?.label,
      call: first?.call.label,
      asksUser: (first && asksUser(first.call.name)) || undefined,
      calledAt: first?.callEntry.time ?? undefined,
      approval: first && open.every(({ call }) => call.isCommand) ? 'possible' : undefined,
      wasDeclined: (!first && group.pairs.some(({ result }) => result?.declined)) || undefined,
      time,
    }
  }

  /** Returns a new graph, and never alters an earlier one. The methods below cover the facts added up to this call. */
  graph(options: GraphOptions): BuiltGraph {
    const finalState = this.finalState()
    const head = this.#folding.owners[options.head ?? -1] ?? headOf(this.#entries, this.#folding)
    const nodes = withUnnamedChildren(this.#nodes.refresh(head, options), options.children)
    return {
      nodes,
      head: head?.lead.id ?? null,
      status: finalState.status,
      toolCalls: this.#folding.toolCalls,
      toolErrors: this.#folding.toolErrors,
      tokens: this.#nodes.tokens,
      stop: stopOf(finalState, head, options.ending),
    }
  }

  damage(): { fact: number; node: string | undefined; message: string }[] {
    return [...this.#damage, ...this.#folding.links.damage].map(({ entry, message }) => ({
      fact: entry.index,
      node: entry.key === entry.id ? entry.id : this.#folding.owners[entry.index]?.lead.id,
      message,
    }))
  }

  /** True if the run may still be in progress and is waiting for the model's reply. */
  awaitsReply(): boolean {
    const { openEnded, group } = finalStateOf(this.#entries, this.#folding)
    return openEnded && (group?.pairs.every(({ result }) => result) ?? false)
  }

  /** Counts the model calls whose tokens are not recorded. */
  uncountedSteps(): number {
    let count = 0
    for (const group of this.#folding.groups) {
      const spending = group.entries.find(({ usage }) => usage)
      if (group.lead.kind !== 'reply' || group.lead.traits.synthetic) continue
      if (!spending) count++
      else if (spending.wholeTurn) count -= [...stepsOfTurn(group)].length - 1
    }
    return count
  }

  groupOf(node: string): Group {
    const group = this.#folding.owners[this.#indexOfId.get(node) ?? this.#indexOf.get(node) ?? -1]
    if (!group) throw new Refusal(`${node} is not a node of this history.`)
    return group
  }

  /** Returns the indexes of the facts that a node shows. */
  factsOf(node: string): number[] {
    return entriesBehind(this.groupOf(node)).map(({ index }) => index)
  }

  /** `read` must read the facts at those indexes again, giving null for one that is no longer there. */
  body(node: string, read: (places: number[]) => (Fact | null)[], { spawned = NONE_SPAWNED }: GraphOptions): NodeBody {
    const group = this.groupOf(node)
    const entries = entriesBehind(group).filter(({ isBlank }) => !isBlank)
    const facts = read(entries.map(({ index }) => index))
    if (facts.includes(null)) throw new Refusal('The history has changed since it was read.')
    return bodyOf(group, new Map(entries.map((entry, at) => [entry, facts[at] as Fact])), spawned)
  }
}
