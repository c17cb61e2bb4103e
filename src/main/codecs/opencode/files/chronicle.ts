// A session and its subagents as one chronicle, in order of time.
import type { HistoryEvents } from '../../../files/derived-snapshots.ts'
import { EventLog } from '../../../files/event-log.ts'
import { type FileEvent, RISK } from '../../../files/events.ts'
import { anyFileMayChange, DAMAGED_RECORD, USERS_TURN } from '../../../files/step-events.ts'
import { GitTrees } from '../../../files/trees/git-trees.ts'
import { pathKey } from '../../../history/paths.ts'
import { pacer } from '../../../io/pacing.ts'
import { type Head, isOpen, messagesIn, type Session } from '../records.ts'
import { recordsOf } from '../stores.ts'
import { eventsOfMessage, learnEnds, type MessageEvents, type SessionContext } from './messages.ts'
import { Repositories } from './repositories.ts'
import { changesMissingFromTrees, type Supplement, supplementsOf } from './turns.ts'

const LOST_CHILD = anyFileMayChange(RISK.named, 'a subagent whose session is not at hand may have changed it')
const IN_BACKGROUND = anyFileMayChange(RISK.possible, 'a command in the background may have changed it')
const NO_SUPPLEMENT: Supplement = { before: [], after: [] }

interface Telling {
  time: number
  tell(log: EventLog): void
}

/** Two for each message, since a subagent works between the start and the end of its parent's step. */
function tellingsOf(notes: readonly MessageEvents[], reader: SessionContext, family: ReadonlySet<string>): Telling[] {
  const supplements = supplementsOf(notes, reader.records)
  let time = 0
  let hasBackground = false
  return notes.flatMap((note, place) => {
    const { by, role, head, starts, finishes } = note
    const { before, after } = supplements.get(note) ?? NO_SUPPLEMENT
    const initialEvents: FileEvent[] = hasBackground ? [IN_BACKGROUND] : []
    hasBackground ||= note.startsBackground
    if (role === 'prompt' && (place > 0 || reader.session.parent === null)) initialEvents.push(USERS_TURN)
    // A prompt's files are those that its first step found.
    let opener: MessageEvents | undefined = note
    for (let next = place + 1; role === 'prompt' && opener && opener.role !== 'step' && opener.calls.length === 0; )
      opener = notes[next++]
    const shots = opener === note ? starts : (opener?.starts.slice(0, 1) ?? [])
    if (opener) initialEvents.push(...(opener === note ? before : (supplements.get(opener)?.before ?? [])))
    let startedAt = 0

    function open(log: EventLog): void {
      const [first, ...retries] = shots
      const moments = opener === note && first?.moment ? [first.moment] : []
      log.add({
        by,
        startsStep: true,
        time: openedAt,
        initialEvents: first ? [...initialEvents, first.tree] : initialEvents,
        moments,
      })
      for (const { tree, moment } of retries)
        log.add({ by, startsStep: false, initialEvents: [tree], moments: moment ? [moment] : [] })
      startedAt = log.index.clock
      for (const { batch } of note.calls) log.add(batch)
    }

    function close(log: EventLog): void {
      const isExplained = (path: string): boolean =>
        log.index
          .eventsOf(pathKey(path))
          .some((event) => event.at > startedAt && (event.type === 'change' || 'isRemoval' in event))
      const events: FileEvent[] = changesMissingFromTrees(note).flatMap((path) =>
        isExplained(path) ? [] : { type: 'change', path },
      )
      if (note.children.some((child) => !child || !family.has(child))) events.push(LOST_CHILD)
      if (note.isDamaged) events.push(DAMAGED_RECORD)
      log.add({ by, startsStep: false, time: note.endedAt ?? undefined, events: [...events, ...after] })
      for (const { tree, moment } of finishes)
        log.add({ by, startsStep: false, initialEvents: [tree], moments: moment ? [moment] : [] })
    }

    const openedAt = Math.max(time, head.time ?? 0)
    const unended = role === 'step' ? (notes[place + 1]?.head.time ?? Number.MAX_SAFE_INTEGER) : 0
    time = Math.max(openedAt, note.endedAt ?? unended)
    return [
      { time: openedAt, tell: open },
      { time, tell: close },
    ]
  })
}

/** Keeps what it has read, for a session that grows. */
export class Teller {
  readonly #notes = new Map<string, MessageEvents>()
  readonly #stores = new Map<string, GitTrees>()

  async shareOf(session: Session, heads: readonly Head[]): Promise<HistoryEvents> {
    const repositories = new Repositories(session)
    const pace = pacer()
    const storeFor = (root: string): GitTrees => {
      const known = this.#stores.get(root)
      const store = known ?? new GitTrees(repositories.of(root).objects, repositories.of(root).excluded)
      this.#stores.set(root, store)
      return store
    }
    const members = new Map<string, [SessionContext, MessageEvents[]]>()
    const gather = async (member: Session, own?: readonly Head[]): Promise<void> => {
      const reader = { session: member, records: recordsOf(member.ref), storeFor }
      const notes = await this.#notesOf(reader, own ?? reader.records.heads())
      members.set(member.ref.id, [reader, notes])
      for (const ref of notes.some(({ children }) => children.length > 0) ? reader.records.children() : []) {
        const child = members.has(ref.id) ? null : recordsOf(ref).session()
        if (child) await gather(child)
      }
    }
    await gather(session, heads)

    const family = new Set(members.keys())
    const log = new EventLog()
    const tellings = [...members.values()].flatMap(([reader, notes]) => tellingsOf(notes, reader, family))
    for (const { tell } of tellings.sort((a, b) => a.time - b.time)) {
      tell(log)
      await pace()
    }
    return { log: log, actor: session.ref.id, family, isRoot: true }
  }

  async #notesOf(reader: SessionContext, heads: readonly Head[]): Promise<MessageEvents[]> {
    const fresh = new Map<Head, MessageEvents>()
    const pace = pacer()
    const keyOf = ({ id, stamp }: Head): string => `${id} ${stamp}`
    for (const [head, message] of messagesIn(
      reader.records,
      heads.filter((each) => !this.#notes.has(keyOf(each))),
    )) {
      const note = eventsOfMessage(reader, head, message)
      fresh.set(head, note)
      if (!isOpen(message) && head !== heads.at(-1)) this.#notes.set(keyOf(head), note)
      await pace()
    }
    const notes = heads.flatMap((head) => fresh.get(head) ?? this.#notes.get(keyOf(head)) ?? [])
    learnEnds(notes)
    return notes
  }
}
