// A thread with its subagents, its forks and its source as one chronicle, since they all worked on one disk.
import { LRUCache } from 'lru-cache'
import { Refusal } from '../../../../shared/errors.ts'
import type { HistoryEvents } from '../../../files/derived-snapshots.ts'
import { EventLog } from '../../../files/event-log.ts'
import { RISK } from '../../../files/events.ts'
import { anyFileMayChange } from '../../../files/step-events.ts'
import { stampOf } from '../../../io/files.ts'
import { pacer } from '../../../io/pacing.ts'
import { headerOf } from '../header.ts'
import type { Rollout } from '../layout.ts'
import { lineageOf, type Piece, pieceOf } from '../lineage.ts'
import { restamp, type ThreadRef, threadsIn, withDescendants } from '../refs.ts'
import { withOverlaps } from './overlaps.ts'
import { type RolloutBatch, RolloutReader } from './reader.ts'

/** A relative can work on while the history that is open does not change. */
const LOOK_AGAIN_MS = 1000

type Threads = Map<string, Rollout[]>

function originOf(files: readonly Rollout[] | undefined): string | undefined {
  const header = files?.[0] && headerOf(files[0].path)
  return header?.parent ?? header?.forkedFrom
}

/** Eldest first. The eldest may be gone. */
function kinOf(id: string, threads: Threads): string[] {
  const ancestors = new Set([id])
  for (const each of ancestors) ancestors.add(originOf(threads.get(each)) ?? each)
  const kin = new Set([...ancestors].reverse())
  const [eldest = ''] = kin
  for (const [other, files] of threads) if (other > eldest && kin.has(originOf(files) ?? '')) kin.add(other)
  return [...kin]
}

/** A copy's lines have the time of the copying. Its calls get their originals' back, and the rest that of the next. */
function retimed(copy: readonly RolloutBatch[], originals: readonly RolloutBatch[]): RolloutBatch[] {
  const times = Map.groupBy(originals, ({ call }) => call)
  let next = Infinity
  const notes = copy.toReversed().map((note) => {
    const original = note.call === undefined ? undefined : times.get(note.call)?.pop()
    next = Math.min(next, (original ?? note).time)
    return { ...note, time: next, since: original?.since }
  })
  return notes.reverse()
}

function missingChildren(notes: readonly RolloutBatch[], threads: Threads): RolloutBatch[] {
  return notes.flatMap((note, index) => {
    if (!note.children?.some((child) => !threads.has(child))) return []
    const end = notes.findIndex(
      (later, place) => place > index && later.initialEvents && later.by.actor === note.by.actor,
    )
    const why = `the subagent of “${note.by.label}”, whose thread is missing, may have changed it`
    const { time } = notes[end < 0 ? notes.length - 1 : end - 1] as RolloutBatch
    return {
      ...note,
      by: { ...note.by, record: '' },
      call: undefined,
      time,
      since: note.time - 1,
      events: [anyFileMayChange(RISK.named, why)],
    }
  })
}

const byTime = (a: RolloutBatch, b: RolloutBatch): number => a.time - b.time

class Kin {
  readonly #read = new Map<string, { stamp: string; notes: RolloutReader }>()
  #last: { key: string; share: HistoryEvents } | undefined
  #latest: { id: string; at: number; share: Promise<HistoryEvents> } | undefined

  /** As the files were at `since` or later. */
  shareOf(ref: ThreadRef, since: number): Promise<HistoryEvents> {
    if (this.#latest?.id !== ref.id || this.#latest.at < since) {
      const look = (): Promise<HistoryEvents> => this.#look(restamp(ref) ?? ref)
      this.#latest = { id: ref.id, at: performance.now(), share: this.#latest?.share.then(look, look) ?? look() }
    }
    return this.#latest.share
  }

  /** Null for a file that cannot be read. */
  async #notesOf(home: string, rollout: Rollout): Promise<RolloutReader | null> {
    const stamp = stampOf(rollout.path)
    const known = this.#read.get(rollout.path)
    if (known?.stamp === stamp) return known.notes
    this.#read.delete(rollout.path)
    try {
      const goesOn =
        known?.notes.piece.header.isIntact && known.notes.piece.copyEnd < Infinity && known.notes.file.canReadOn()
      const notes = goesOn ? known.notes : new RolloutReader(pieceOf(home, rollout))
      await notes.readOn()
      this.#read.set(rollout.path, { stamp, notes })
      return notes
    } catch (error) {
      if (error instanceof Refusal) return null
      throw error
    }
  }

  async #look(ref: ThreadRef): Promise<HistoryEvents> {
    const threads = threadsIn(ref.home).set(ref.id, ref.files)
    const { pieces } = lineageOf(ref)
    const kin = new Set([...kinOf(ref.id, threads), ...pieces.map(({ thread }) => thread)])
    const read: RolloutReader[] = []
    for (const rollout of [...kin].flatMap((id) => threads.get(id) ?? [])) {
      const notes = await this.#notesOf(ref.home, rollout)
      if (notes) read.push(notes)
      else threads.delete(rollout.thread)
    }
    const key = `${ref.id} ${read.map(({ piece }) => this.#read.get(piece.path)?.stamp)}`
    if (this.#last?.key === key) return this.#last.share
    const share = await tell(ref.id, pieces, read, threads)
    if (this.#last) share.log.derivations.inherit(this.#last.share.log.derivations)
    this.#last = { key, share }
    return share
  }
}

/** The notes that the thread shows are its own, inherited ones too. A copy is heard only in the thread that shows it. */
function notesFor(actor: string, pieces: readonly Piece[], read: readonly RolloutReader[]): RolloutBatch[] {
  const copy: RolloutBatch[] = []
  const rest: RolloutBatch[] = []
  for (const rollout of read) {
    const { path, copyEnd, header } = rollout.piece
    const shown = pieces.find((piece) => piece.path === path)
    for (const note of rollout.batches()) {
      const isShown = shown !== undefined && note.offset < (shown.end ?? Infinity)
      const own = isShown && note.by.actor !== actor ? { ...note, by: { ...note.by, actor } } : note
      if (note.offset >= copyEnd || header.parent) rest.push(own)
      else if (isShown) copy.push(own)
    }
  }
  const copied = new Set(copy.map(({ call }) => call))
  const isOriginal = ({ call, by }: RolloutBatch): boolean =>
    call !== undefined && by.actor !== actor && copied.has(call)
  return [...retimed(copy, rest.filter(isOriginal)), ...rest.filter((note) => !isOriginal(note))].sort(byTime)
}

async function tell(
  actor: string,
  pieces: readonly Piece[],
  read: readonly RolloutReader[],
  threads: Threads,
): Promise<HistoryEvents> {
  const notes = notesFor(actor, pieces, read)
  const log = new EventLog()
  const pace = pacer()
  for (const note of withOverlaps([...notes, ...missingChildren(notes, threads)].sort(byTime))) {
    log.add(note)
    await pace()
  }
  const spawned = notes.flatMap(({ by, children }) => (by.actor === actor && children) || [])
  return { log: log, actor, family: withDescendants([actor, ...spawned], threads), isRoot: false }
}

const recent = new LRUCache<string, Kin>({ max: 2, memoMethod: () => new Kin() })

/** The share of a thread that was read at `readAt`. */
export function shareOf(ref: ThreadRef, readAt: number): Promise<HistoryEvents> {
  const kin = recent.memo(`${ref.home} ${headerOf(ref.path).root ?? ref.id}`)
  return kin.shareOf(ref, Math.max(readAt, performance.now() - LOOK_AGAIN_MS))
}
