// Replays a session's records. They describe the list that the model is sent, from which messages come and go; what
// happened is every message ever seen, each following the last node that was in the list when it first appeared.
import { Builder } from '../../history/builder/builder.ts'
import type { Fact } from '../../history/facts.ts'
import { arr, isObject, type Json, obj, str, timeOf } from '../../storage/shape.ts'
import { type Context, callsIn } from './calls.ts'
import { endingIn, factOf, followsSummary, type Role, roleOf } from './messages.ts'
import { messagesIn, type Where } from './records.ts'

const NODE_ROLES: ReadonlySet<Role> = new Set(['step', 'prompt', 'command', 'unknown', 'compaction', 'loaded'])

/** A prompt leaves the list when its first model call fails. A headless run records no more than that. */
export const WITHDRAWAL: Fact = {
  kind: 'note',
  id: 'withdrawal',
  key: null,
  time: null,
  label: '',
  parts: [],
  traits: { asks: true },
  ending: { cause: 'error', message: 'Gemini CLI took the prompt back, and recorded no reason' },
}

export interface Message {
  id: string
  role: Role
  /** A new object each time that the message is written. */
  where: Where
  /** It has its line to itself. */
  isAlone: boolean
  time: number | null
  /** Among the builder's facts. A hidden message has none. */
  place?: number
  /** The place of the node that it follows. */
  parent: number | null
  followsSummary: boolean
  /** Written by a version that kept prompts as plain strings. Its tools differ in small ways. */
  isOldest: boolean
}

/** The user may have had these steps' edits taken out of the files, before the fact at `place`. */
export interface Rewind {
  place: number
  steps: Message[]
}

export class Conversation {
  readonly builder = new Builder()
  /** By place. Null for a withdrawal. */
  readonly shown: (Message | null)[] = []
  readonly rewinds: Rewind[] = []
  updatedAt: number | null = null
  /** How many steps have had a line of their own, and whether a whole list has been written since the last. */
  steps = 0
  hasListSinceStep = false

  readonly #context: Context
  readonly #known = new Map<string, Message>()
  /** In order. */
  #live = new Set<Message>()
  #head: Message | undefined
  #lastNode: Message | undefined
  #lastStep: Message | undefined
  /** The last prompt, until a step or an ending follows it. */
  #waiting: Message | undefined
  #isOldest = false

  constructor(context: Context) {
    this.#context = context
  }

  /** The place of the last node that is still in the list. */
  get head(): number | undefined {
    return this.#head?.place
  }

  take(record: Json, where: Where): void {
    const { $set, $patch, $rewindTo } = record
    if (typeof record.id === 'string') this.#takeLine(record, where)
    else if (typeof $rewindTo === 'string') this.#rewind($rewindTo)
    else if (isObject($patch)) this.#patch($patch)
    else if (Array.isArray(obj($set).messages ?? record.messages)) this.#takeList(messagesIn(record), where)
  }

  #takeLine(record: Json, where: Where): void {
    const known = this.#known.get(record.id as string)
    const message = known ?? this.#meet(record, where, where.span !== undefined)
    if (known?.place !== undefined && known.role === roleOf(record)) {
      Object.assign(known, { where, isAlone: where.span !== undefined })
      this.builder.replace(known.place, this.#factOf(known, record))
    }
    if (!known && message.role === 'step') [this.steps, this.hasListSinceStep] = [this.steps + 1, false]
    if (!this.#live.has(message) && NODE_ROLES.has(message.role)) this.#head = message
    this.#live.add(message)
  }

  #meet(record: Json, where: Where, isAlone: boolean): Message {
    const role = roleOf(record)
    const isNode = NODE_ROLES.has(role)
    if (role === 'prompt') this.#isOldest = typeof record.content === 'string'
    const id = record.id as string
    // A resume can make up the results of any earlier step.
    const answered = role === 'results' ? this.#known.get(id.replace(/_response$/, '')) : undefined
    const message: Message = {
      id,
      role,
      where,
      isAlone,
      time: timeOf(record.timestamp),
      parent: (isNode ? this.#head : (answered ?? this.#lastNode))?.place ?? null,
      followsSummary: role === 'retold' && followsSummary(record),
      isOldest: this.#isOldest,
    }
    this.#known.set(id, message)
    if (role === 'hidden') return message
    message.place = this.shown.push(message) - 1
    this.builder.add(this.#factOf(message, record))
    if (isNode) this.#lastNode = message
    if (role === 'step') this.#lastStep = message
    if (role === 'prompt') this.#waiting = message
    else if (role === 'step' || (role === 'note' && endingIn(record))) this.#waiting = undefined
    return message
  }

  #factOf({ role, parent }: Message, record: Json): Fact {
    for (const { timestamp } of [record, ...callsIn(record)])
      this.updatedAt = Math.max(this.updatedAt ?? 0, timeOf(timestamp) ?? 0) || null
    return { ...factOf(record, role, this.#context), parent }
  }

  /** What it says of a known message is the model's view of it, not a record. */
  #takeList(records: readonly Json[], where: Where): void {
    const headBefore = this.#head
    const list = new Set<Message>()
    this.#head = undefined
    for (const record of records.filter(({ id }) => typeof id === 'string')) {
      const known = this.#known.get(record.id as string)
      const message = known ?? this.#meet(record, where, false)
      if (NODE_ROLES.has(message.role)) this.#head = message
      list.add(message)
    }
    this.hasListSinceStep = true
    this.#sync([...list], headBefore)
  }

  #patch({ removeIds, orderIds }: Json): void {
    const named = (ids: unknown): Message[] => arr(ids).flatMap((id) => this.#known.get(str(id) ?? '') ?? [])
    const removed = new Set(named(removeIds))
    const moved = new Set(named(orderIds).filter((each) => this.#live.has(each)))
    this.#sync([...[...this.#live].filter((each) => !moved.has(each)), ...moved].filter((each) => !removed.has(each)))
  }

  #rewind(id: string): void {
    const live = [...this.#live]
    const dropped = live.splice(Math.max(0, live.indexOf(this.#known.get(id) as Message)))
    const steps = dropped.filter(({ role }) => role === 'step')
    if (steps.length > 0) this.rewinds.push({ place: this.shown.length, steps })
    this.#sync(live)
  }

  /** `headBefore` is given where the sync itself can bring in messages. */
  #sync(live: readonly Message[], headBefore?: Message): void {
    const roles = new Set(live.map(({ role }) => role))
    if (roles.has('retold') && !roles.has('step')) this.#takeCopies(live, headBefore)
    this.#live = new Set(live)
    this.#head = live.findLast(({ role }) => NODE_ROLES.has(role))
    if (!this.#waiting || this.#live.has(this.#waiting)) return
    this.shown.push(null)
    this.builder.add({ ...WITHDRAWAL, parent: this.#waiting.place })
    this.#waiting = undefined
  }

  /** The kept conversation has been written again under new ids. All of it becomes one node. */
  #takeCopies(live: readonly Message[], headBefore: Message | undefined): void {
    const isNew = ({ place = -1, role }: Message): boolean =>
      place > (this.#lastStep?.place ?? -1) && !['copy', 'compaction', 'loaded'].includes(role)
    const copies = live.filter(isNew).sort((a, b) => (a.place ?? 0) - (b.place ?? 0))
    const [first] = copies
    if (!first) return
    const isCompaction = copies.some((copy) => copy.followsSummary)
    if (headBefore && (headBefore.place ?? 0) < (first.place ?? 0)) first.parent = headBefore.place ?? null
    for (const copy of copies) {
      copy.role = copy !== first ? 'copy' : isCompaction ? 'compaction' : 'loaded'
      if (copy !== first) copy.parent = first.place ?? null
      // Only a body needs the text, which is read again for that. A copy must not pass for blank, though.
      const stand = { id: copy.id, timestamp: copy.time, content: copy.followsSummary ? '' : '…' }
      this.builder.replace(copy.place as number, this.#factOf(copy, stand))
    }
    this.#lastNode = first
    this.#waiting = undefined
  }
}
