// Which calls belong to the work between two points: the history's own, and those of the subagents that it started there.
import { bisect } from '../../../shared/bisect.ts'
import type { HistoryNode } from '../../../shared/model.ts'
import type { HistoryTree } from '../../history/tree.ts'
import type { HistoryEvents } from '../source.ts'
import type { WritingCall, WritingCalls } from './writing-calls.ts'

export interface Work {
  from: number
  to: number
  /** Set where the work is one node. A long call's ticks can enclose the calls of later nodes. */
  node?: HistoryNode
  /** The tool has undone all that came after `to`. */
  isUndoneAfter?: boolean
}

export class Ownership {
  readonly #events: HistoryEvents
  readonly #tree: HistoryTree
  readonly #calls: WritingCalls
  /** The subagents' calls, in the order of the ticks at which the history started their tasks. */
  readonly #delegated: { tick: number; call: WritingCall }[]

  constructor(events: HistoryEvents, tree: HistoryTree, calls: WritingCalls) {
    this.#events = events
    this.#tree = tree
    this.#calls = calls
    this.#delegated = calls.all
      .filter(({ by }) => by.actor !== events.actor)
      .map((call) => ({ tick: this.#tickInHistory(call.by.actor, call.ticks.before + 1), call }))
      .sort((a, b) => a.tick - b.tick)
  }

  callsOf(work: Work): WritingCall[] {
    const delegated = this.#delegated
    const after = (tick: number): number => bisect(delegated.length, (index) => (delegated[index]?.tick ?? 0) > tick)
    const calls = [
      ...this.#calls.between(work.from, work.to).filter(({ by }) => by.actor === this.#events.actor),
      ...delegated.slice(after(work.from), after(work.to)).map(({ call }) => call),
    ]
    return calls.filter((call) => this.ownerOf(call, work) === 'agent')
  }

  /** Undefined for a call of another history. */
  nodeOf({ by }: WritingCall): HistoryNode | undefined {
    return by.actor === this.#events.actor ? this.#tree.nodes[this.#tree.find(by.record) ?? -1] : undefined
  }

  /** A command that the user typed is the work's own only where the work is just that command. */
  ownerOf(call: WritingCall, { from, to, node }: Work): 'agent' | 'outside' | 'other' {
    const own = this.nodeOf(call)
    if (own && own === node) return call.ticks.after > from && call.ticks.before < to ? 'agent' : 'other'
    if (call.by.isUsers) return 'outside'
    if (own && node) return 'other'
    const tick = this.#tickInHistory(call.by.actor, call.ticks.before + 1)
    return tick > from && tick <= to ? 'agent' : 'other'
  }

  /** For a subagent's tick, the tick at which the history gave it that task. -1 for a history that is no descendant. */
  #tickInHistory(actor: string | undefined, tick: number): number {
    const { log, actor: history, family } = this.#events
    for (let at = tick, current = actor, depth = 0; depth <= family.size; depth++) {
      if (current === history) return at
      if (current === undefined || !family.has(current)) break
      const tasks = log.tasksOf(current)
      const task = tasks[bisect(tasks.length, (index) => (tasks[index]?.at ?? 0) > at) - 1]
      at = task?.at ?? at
      current = tasks[0]?.parent ?? history
    }
    return -1
  }
}
