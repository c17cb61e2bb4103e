// Replays a session's records. They describe the message list that is sent to the model, and they both add and remove
// messages. The history shows every message that was ever in the list, as a child of the last node in the list at that
// time. A "sync" is a record that rewrites, patches or rewinds the list.
import { Builder } from '../../history/builder/builder.ts'
import type { Fact } from '../../history/facts.ts'
import { arr, isObject, type Json, obj, str, timeOf } from '../../storage/shape.ts'
import { callsIn, type SessionContext } from './calls.ts'
import { endingIn, factOf, followsSummary, type Role, roleOf } from './messages.ts'
import { type MessageLocation, messagesIn } from './records.ts'

const NODE_ROLES: ReadonlySet<Role> = new Set(['step', 'prompt', 'command', 'unknown', 'compaction', 'loaded'])

/**
 * The fact added when a prompt is removed from the list because its first model call failed. A headless run records
 * nothing else about the failure.
 */
export const WITHDRAWAL: Fact = {
  kind: 'note',
  id: 'withdrawal',
  key: null,
  time: null,
  label: '',
  parts: [],
  traits: { asks: true },
  ending: { cause: 'error', message: 'Gemini CLI removed the prompt from the conversation, and recorded no reason' },
}

export interface Message {
  id: string
  role: Role
  /** A new object each time that the message is written. */
  where: MessageLocation
  /** True if no other message shares its line. */
  isAlone: boolean
  time: number | null
  /** The message's index among the builder's facts. A hidden message has none. */
  place?: number
  /** The index of the node that the message follows. */
  parent: number | null
  followsSummary: boolean
  /** Written by a version that kept prompts as plain strings. Its tools differ in small ways. */
  isOldestLayout: boolean
}

/** A rewind just before the fact at index `place`. The user may have had the edits of `steps` reverted with it. */
export interface Rewind {
  place: number
  steps: Message[]
}

export class Conversation {
  readonly builder = new Builder()
  /** The message of each fact, by index. Null for a `WITHDRAWAL`. */
  readonly shown: (Message | null)[] = []
  readonly rewinds: Rewind[] = []
  updatedAt: number | null = null
  /** How many steps had a line of their own, and whether the whole list was rewritten after the last of them. */
  steps = 0
  hasListSinceStep = false

  readonly #context: SessionContext
  readonly #known = new Map<string, Message>()
  /** The messages that are currently in the list, in order. */
  #live = new Set<Message>()
  #head: Message | undefined
  #lastNode: Message | undefined
  #lastStep: Message | undefined
  /** The last prompt, until a step or an ending follows it. */
  #waiting: Message | undefined
  #isOldestLayout = false

  constructor(context: SessionContext) {
    this.#context = context
  }

  /** The index of the last node that is still in the list. */
  get head(): number | undefined {
    return this.#head?.place
  }

  take(record: Json, where: MessageLocation): void {
    const { $set, $patch, $rewindTo } = record
    if (typeof record.id === 'string') this.#takeLine(record, where)
    else if (typeof $rewindTo === 'string') this.#rewind($rewindTo)
    else if (isObject($patch)) this.#patch($patch)
    else if (Array.isArray(obj($set).messages ?? record.messages)) this.#takeList(messagesIn(record), where)
  }

  /** Adds a subagent's messages as a side branch of the last node. They are never in the session's list. */
  takeSubagent(records: readonly Json[], where: MessageLocation): void {
    let parent = this.#head?.place ?? null
    for (const record of records) {
      const { id } = record
      const role = roleOf(record)
      if (typeof id !== 'string' || role === 'hidden' || this.#known.has(id)) continue
      const time = timeOf(record.timestamp)
      const message: Message = {
        id,
        role,
        where,
        isAlone: false,
        time,
        parent,
        followsSummary: false,
        isOldestLayout: false,
      }
      const fact = this.#factOf(message, record)
      this.#known.set(id, message)
      message.place = this.shown.push(message) - 1
      this.builder.add({ ...fact, traits: { ...fact.traits, inline: true } })
      parent = message.place
    }
  }

  #takeLine(record: Json, where: MessageLocation): void {
    const known = this.#known.get(record.id as string)
    const message = known ?? this.#addMessage(record, where, where.span !== undefined)
    if (known?.place !== undefined && known.role === roleOf(record)) {
      Object.assign(known, { where, isAlone: where.span !== undefined })
      this.builder.replace(known.place, this.#factOf(known, record))
    }
    if (!known && message.role === 'step') {
      this.steps++
      this.hasListSinceStep = false
    }
    if (!this.#live.has(message) && NODE_ROLES.has(message.role)) this.#head = message
    this.#live.add(message)
  }

  #addMessage(record: Json, where: MessageLocation, isAlone: boolean): Message {
    const role = roleOf(record)
    const isNode = NODE_ROLES.has(role)
    if (role === 'prompt') this.#isOldestLayout = typeof record.content === 'string'
    const id = record.id as string
    // On resume, Gemini CLI can synthesise the results of any earlier step.
    const answered = role === 'results' ? this.#known.get(id.replace(/_response$/, '')) : undefined
    const message: Message = {
      id,
      role,
      where,
      isAlone,
      time: timeOf(record.timestamp),
      parent: (isNode ? this.#head : (answered ?? this.#lastNode))?.place ?? null,
      followsSummary: role === 'synthetic' && followsSummary(record),
      isOldestLayout: this.#isOldestLayout,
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

  /**
   * Handles a rewrite of the whole list. Known messages keep their content: the list has only the model's view of them.
   */
  #takeList(records: readonly Json[], where: MessageLocation): void {
    const headBefore = this.#head
    const list = new Set<Message>()
    this.#head = undefined
    for (const record of records.filter(({ id }) => typeof id === 'string')) {
      const known = this.#known.get(record.id as string)
      const message = known ?? this.#addMessage(record, where, false)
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

  /** `headBefore` is passed if the sync itself can add messages. */
  #sync(live: readonly Message[], headBefore?: Message): void {
    const roles = new Set(live.map(({ role }) => role))
    if (roles.has('synthetic') && !roles.has('step')) this.#takeCopies(live, headBefore)
    this.#live = new Set(live)
    this.#head = live.findLast(({ role }) => NODE_ROLES.has(role))
    if (!this.#waiting || this.#live.has(this.#waiting)) return
    this.shown.push(null)
    this.builder.add({ ...WITHDRAWAL, parent: this.#waiting.place })
    this.#waiting = undefined
  }

  /**
   * Handles a conversation that was written again under new ids, as after a compaction. All the copies become one node.
   */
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
      // A placeholder is enough, because a body reads the text again. It must not be empty, or the copy
      // would count as blank.
      const placeholder = { id: copy.id, timestamp: copy.time, content: copy.followsSummary ? '' : '…' }
      this.builder.replace(copy.place as number, this.#factOf(copy, placeholder))
    }
    this.#lastNode = first
    this.#waiting = undefined
  }
}
