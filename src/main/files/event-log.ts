// The file events of a history and its relatives, in the order in which they happened on the disk.

import { bisect } from '../../shared/bisect.ts'
import type { Side } from '../../shared/views.ts'
import { pathKey } from '../history/paths.ts'
import type { KeyedCall } from './call-key.ts'
import { Derivations } from './derivations.ts'
import { EventIndex } from './event-index.ts'
import type { EventOrigin, FileEvent } from './events.ts'
import { USERS_TURN } from './events.ts'

/** When a tool call ran, relative to the other batches of its transcript. */
export interface CallRun {
  /** How many of the batches just before the call's result were written, or ran, while the call did. */
  overlaps: number
  /** The call kept running after its result, until a batch whose `endsCall` names it. */
  isBackground?: boolean
  /** The tool runs the hooks before all of a step's calls first, and only then starts the calls. */
  isHookedAtStep?: boolean
}

/** The file events of one record. `by.record` is a node id or an alias in the history `by.actor`. */
export interface EventBatch {
  by: EventOrigin
  /** A prompt or a model call begins with this batch. */
  startsStep: boolean
  isPrompt?: boolean
  /** Events that hold both before and after the record, such as a backup that was taken at a prompt. */
  initialEvents?: readonly FileEvent[]
  /** What happened in the record. */
  events?: readonly FileEvent[]
  /** Files that the tool says the step changed. Each becomes a change, unless an event of the step explains it. */
  changedInStep?: readonly string[]
  /**
   * Aliases of the batch's node that refer to just this batch, such as a call's id. If an alias repeats, the last batch
   * counts.
   */
  moments?: readonly string[]
  /** The id of the call whose result this is, where that is not among `moments`. */
  call?: string
  /** Identifies that call to hooks that are given no id. */
  keyed?: KeyedCall
  /** Set where `events` are those of a tool call. */
  run?: CallRun
  /** The ids of the subagents that begin after this batch. */
  spawns?: readonly string[]
  /** The id of a background call whose end this record reports. */
  endsCall?: string
  /** When the record was written. Without it, the times of its node are used. */
  time?: number
}

export type TickSpan = Record<Side, number>

/** One task of a subagent: the tick at which it was given, and for the first the history that gave it. */
interface Task {
  at: number
  parent?: string
}

export class EventLog {
  readonly batches: EventBatch[] = []
  /** For each batch, the ticks around its `events`. */
  readonly batchTicks: TickSpan[] = []
  readonly index = new EventIndex()
  /** Must not be used before the last batch has been added. */
  readonly derivations = new Derivations(this.index)
  readonly #spans = new Map<string | undefined, Map<string, TickSpan>>()
  readonly #moments = new Map<string, TickSpan>()
  /** The tick at which each history's latest step began. */
  readonly #stepStarts = new Map<string | undefined, number>()
  readonly #historySpans = new Map<string | undefined, TickSpan>()
  readonly #tasks = new Map<string | undefined, Task[]>()
  readonly #usersTurns: number[] = []

  add(batch: EventBatch): void {
    const { by, startsStep, initialEvents = [], moments = [] } = batch
    const { index } = this
    const events = this.#eventsOf(batch)
    this.batches.push(batch.changedInStep ? { ...batch, events, changedInStep: undefined } : batch)
    if (startsStep) index.startStep()
    if (batch.isPrompt && this.#historySpans.has(by.actor)) this.#tasks.get(by.actor)?.push({ at: index.clock })
    for (const each of initialEvents) {
      index.add(each, by)
      if (each === USERS_TURN) this.#usersTurns.push(index.clock)
    }
    const before = index.clock
    if (startsStep) this.#stepStarts.set(by.actor, before)
    for (const each of events) index.add(each, by)
    this.batchTicks.push({ before, after: index.clock })
    for (const child of batch.spawns ?? []) this.#tasks.set(child, [{ at: index.tick(), parent: by.actor }])
    for (const moment of moments) this.#moments.set(`${by.actor} ${moment}`, { before, after: index.clock })
    const spans = this.#spans.get(by.actor) ?? new Map<string, TickSpan>()
    this.#spans.set(
      by.actor,
      spans.set(by.record, { before: spans.get(by.record)?.before ?? before, after: index.clock }),
    )
    this.#historySpans.set(by.actor, { before: this.#historySpans.get(by.actor)?.before ?? before, after: index.clock })
  }

  #eventsOf({ by, events = [], changedInStep }: EventBatch): readonly FileEvent[] {
    if (!changedInStep) return events
    const stepStart = this.#stepStarts.get(by.actor) ?? 0
    const isExplained = (path: string): boolean =>
      this.index
        .eventsOf(pathKey(path))
        .some((event) => event.at > stepStart && (event.type === 'change' || 'isRemoval' in event))
    const changes = changedInStep.flatMap((path): FileEvent[] =>
      isExplained(path) ? [] : [{ type: 'change', path, isObserved: true }],
    )
    return [...changes, ...events]
  }

  /** Empty for a history that no known call started. */
  tasksOf(actor: string): readonly Task[] {
    return this.#tasks.get(actor) ?? []
  }

  /** Whether the agent waited for a prompt at some time between two ticks. */
  hasUsersTurn(from: number, to: number): boolean {
    const turns = this.#usersTurns
    return (turns[bisect(turns.length, (index) => (turns[index] as number) > from)] ?? Infinity) <= to
  }

  momentOf(actor: string, alias: string): TickSpan | undefined {
    return this.#moments.get(`${actor} ${alias}`)
  }

  /** The ticks around some records of one history; without `records`, around all of it. */
  spanOf(actor: string, records?: readonly string[]): TickSpan | undefined {
    if (!records) return this.#historySpans.get(actor)
    const spans = records.flatMap((record) => this.#spans.get(actor)?.get(record) ?? [])
    return spans.length === 0 ? undefined : spans.reduce(joinSpans)
  }
}

export function joinSpans(a: TickSpan, b: TickSpan): TickSpan {
  return { before: Math.min(a.before, b.before), after: Math.max(a.after, b.after) }
}
