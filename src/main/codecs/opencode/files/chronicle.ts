// A session and its subagents as one chronicle, in order of time.
import type { Share } from '../../../history/files/accounted.ts'
import { Chronicle } from '../../../history/files/chronicle.ts'
import { type Evidence, RISK } from '../../../history/files/evidence.ts'
import { DAMAGED_RECORD, everywhere, USERS_TURN } from '../../../history/files/scenes.ts'
import { GitTrees } from '../../../history/files/trees/git-trees.ts'
import { pathKey } from '../../../history/paths.ts'
import { pacer } from '../../../io/pacing.ts'
import { type Head, isOpen, messagesIn, type Session } from '../records.ts'
import { recordsOf } from '../stores.ts'
import { learnEnds, type Note, noteOf, type Reader } from './notes.ts'
import { Repositories } from './repositories.ts'
import { type Supplement, supplementsOf, untold } from './turns.ts'

const LOST_CHILD = everywhere(RISK.named, 'a subagent whose session is not at hand may have changed it')
const IN_BACKGROUND = everywhere(RISK.possible, 'a command in the background may have changed it')
const NO_SUPPLEMENT: Supplement = { before: [], after: [] }

interface Telling {
  time: number
  tell(chronicle: Chronicle): void
}

/** Two for each message, since a subagent works between the start and the end of its parent's step. */
function tellingsOf(notes: readonly Note[], reader: Reader, family: ReadonlySet<string>): Telling[] {
  const supplements = supplementsOf(notes, reader.records)
  let [time, hasBackground] = [0, false]
  return notes.flatMap((note, place) => {
    const { by, role, head, starts, finishes } = note
    const { before, after } = supplements.get(note) ?? NO_SUPPLEMENT
    const finds: Evidence[] = hasBackground ? [IN_BACKGROUND] : []
    hasBackground ||= note.startsBackground
    if (role === 'prompt' && (place > 0 || reader.session.parent === null)) finds.push(USERS_TURN)
    // A prompt's files are those that its first step found.
    let opener: Note | undefined = note
    for (let next = place + 1; role === 'prompt' && opener && opener.role !== 'step' && opener.acts.length === 0; )
      opener = notes[next++]
    const shots = opener === note ? starts : (opener?.starts.slice(0, 1) ?? [])
    if (opener) finds.push(...(opener === note ? before : (supplements.get(opener)?.before ?? [])))
    let startedAt = 0

    function open(chronicle: Chronicle): void {
      const [first, ...retries] = shots
      const moments = opener === note && first?.moment ? [first.moment] : []
      chronicle.add({ by, startsStep: true, time: openedAt, finds: first ? [...finds, first.tree] : finds, moments })
      for (const { tree, moment } of retries)
        chronicle.add({ by, startsStep: false, finds: [tree], moments: moment ? [moment] : [] })
      startedAt = chronicle.ledger.clock
      for (const { testimony } of note.acts) chronicle.add(testimony)
    }

    function close(chronicle: Chronicle): void {
      const isExplained = (path: string): boolean =>
        chronicle.ledger
          .eventsOf(pathKey(path))
          .some((event) => event.at > startedAt && (event.type === 'change' || 'isRemoval' in event))
      const evidence: Evidence[] = untold(note).flatMap((path) => (isExplained(path) ? [] : { type: 'change', path }))
      if (note.children.some((child) => !child || !family.has(child))) evidence.push(LOST_CHILD)
      if (note.isDamaged) evidence.push(DAMAGED_RECORD)
      chronicle.add({ by, startsStep: false, time: note.endedAt ?? undefined, evidence: [...evidence, ...after] })
      for (const { tree, moment } of finishes)
        chronicle.add({ by, startsStep: false, finds: [tree], moments: moment ? [moment] : [] })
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
  readonly #notes = new Map<string, Note>()
  readonly #stores = new Map<string, GitTrees>()

  async shareOf(session: Session, heads: readonly Head[]): Promise<Share> {
    const [repositories, pace] = [new Repositories(session), pacer()]
    const storeFor = (root: string): GitTrees => {
      const known = this.#stores.get(root)
      const store = known ?? new GitTrees(repositories.of(root).objects, repositories.of(root).excluded)
      this.#stores.set(root, store)
      return store
    }
    const members = new Map<string, [Reader, Note[]]>()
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

    const [family, chronicle] = [new Set(members.keys()), new Chronicle()]
    const tellings = [...members.values()].flatMap(([reader, notes]) => tellingsOf(notes, reader, family))
    for (const { tell } of tellings.sort((a, b) => a.time - b.time)) {
      tell(chronicle)
      await pace()
    }
    return { chronicle, actor: session.ref.id, family, isRoot: true }
  }

  async #notesOf(reader: Reader, heads: readonly Head[]): Promise<Note[]> {
    const [fresh, pace] = [new Map<Head, Note>(), pacer()]
    const keyOf = ({ id, stamp }: Head): string => `${id} ${stamp}`
    for (const [head, message] of messagesIn(
      reader.records,
      heads.filter((each) => !this.#notes.has(keyOf(each))),
    )) {
      const note = noteOf(reader, head, message)
      fresh.set(head, note)
      if (!isOpen(message) && head !== heads.at(-1)) this.#notes.set(keyOf(head), note)
      await pace()
    }
    const notes = heads.flatMap((head) => fresh.get(head) ?? this.#notes.get(keyOf(head)) ?? [])
    learnEnds(notes)
    return notes
  }
}
