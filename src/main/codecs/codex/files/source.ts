// The file events of a thread with its subagents, its forks and its source, since they all worked on one disk.
import { bisect } from '../../../../shared/bisect.ts'
import { assemblersOf, type FileEventSource } from '../../../files/assembly/assembler.ts'
import type { Spawn, TranscriptEvents } from '../../../files/assembly/order.ts'
import type { EventBatch } from '../../../files/event-log.ts'
import { RISK } from '../../../files/events.ts'
import type { HistoryEvents } from '../../../files/source.ts'
import { stampOf } from '../../../io/files.ts'
import { headerOf } from '../header.ts'
import type { Rollout } from '../layout.ts'
import { type LinkedRollout, lineageOf, linkedRolloutOf } from '../lineage.ts'
import { restamp, type ThreadRef, threadsIn } from '../refs.ts'
import { type RolloutBatch, RolloutReader } from './reader.ts'

interface RolloutRef {
  home: string
  rollout: Rollout
  /** Only for the live file of the thread that is open: the parts of the files that it shows, and its relatives. */
  opened?: { pieces: readonly LinkedRollout[]; relatives: Rollout[] }
}

type Threads = Map<string, Rollout[]>

function originOf(files: readonly Rollout[] | undefined): string | undefined {
  const header = files?.[0] && headerOf(files[0].path)
  return header?.parent ?? header?.forkedFrom
}

/** The thread's first ancestor, which may have been deleted, and all that descend from it. Oldest first. */
function relatedThreads(id: string, threads: Threads): string[] {
  const ancestors = new Set([id])
  for (const each of ancestors) ancestors.add(originOf(threads.get(each)) ?? each)
  const related = new Set([...ancestors].reverse())
  const [oldest = ''] = related
  for (const [other, files] of threads) if (other > oldest && related.has(originOf(files) ?? '')) related.add(other)
  return [...related]
}

/** A copy's lines have the time of the copying. Its calls get their originals' times, and other batches the next call's. */
function retimed(copy: readonly RolloutBatch[], originals: readonly RolloutBatch[]): RolloutBatch[] {
  const byCall = Map.groupBy(originals, ({ call }) => call)
  let next = Infinity
  const batches = copy.toReversed().map((batch) => {
    const original = batch.call === undefined ? undefined : byCall.get(batch.call)?.pop()
    next = Math.min(next, (original ?? batch).time)
    return { ...batch, time: next, since: original?.since }
  })
  return batches.reverse()
}

/** The batches that the open thread shows are its own, inherited ones too. Other threads' copies are left out. */
function batchesFor(
  actor: string,
  pieces: readonly LinkedRollout[],
  readers: readonly RolloutReader[],
): RolloutBatch[] {
  const copy: RolloutBatch[] = []
  const rest: RolloutBatch[] = []
  for (const reader of readers) {
    const { path, copyEnd, header } = reader.piece
    const shown = pieces.find((piece) => piece.path === path)
    for (const batch of reader.batches()) {
      const isShown = shown !== undefined && batch.offset < (shown.end ?? Infinity)
      const own = isShown && batch.by.actor !== actor ? { ...batch, by: { ...batch.by, actor } } : batch
      if (batch.offset >= copyEnd || header.parent) rest.push(own)
      else if (isShown) copy.push(own)
    }
  }
  const copied = new Set(copy.map(({ call }) => call))
  const isOriginal = ({ call, by }: RolloutBatch): boolean =>
    call !== undefined && by.actor !== actor && copied.has(call)
  const all = [...retimed(copy, rest.filter(isOriginal)), ...rest.filter((batch) => !isOriginal(batch))]
  return all.sort((a, b) => a.time - b.time)
}

/** A command is recorded when it ends. It gets a batch at its start too, where a hook's snapshot before it belongs. */
function withStarts(own: readonly RolloutBatch[]): EventBatch[] {
  const starts = new Map<number, EventBatch[]>()
  const startOf = new Map<RolloutBatch, EventBatch>()
  for (const [index, batch] of own.entries()) {
    const { since = Infinity, by, call } = batch
    const first = bisect(index, (at) => (own[at] as RolloutBatch).time > since)
    if (first === index) continue
    const start = { by: { ...by, record: '', isCommand: undefined }, startsStep: false, time: since, call }
    starts.set(first, [...(starts.get(first) ?? []), start])
    startOf.set(batch, start)
  }
  const batches: EventBatch[] = []
  const indexes = new Map<EventBatch | undefined, number>()
  for (const [index, batch] of own.entries()) {
    for (const start of starts.get(index) ?? []) indexes.set(start, batches.push(start))
    const overlaps = batches.length - (indexes.get(startOf.get(batch)) ?? batches.length)
    batches.push(batch.call === undefined || !batch.events ? batch : { ...batch, run: { overlaps } })
  }
  return batches
}

/** A subagent never blocks the thread that starts it. It can begin once the call has, before that call's result. */
function spawnsIn(batches: readonly (EventBatch & Pick<RolloutBatch, 'children'>)[]): Spawn[] {
  return batches.flatMap(({ children = [], by, call }, index) =>
    children.map((child) => {
      const from = batches.findLastIndex((each, at) => at < index && each.call === call && each.by.label === '')
      return { child, label: by.label, from: from < 0 ? index : from, riskIfMissing: RISK.named }
    }),
  )
}

const source: FileEventSource<RolloutRef, RolloutReader> = {
  keyOf: ({ rollout }) => rollout.path,
  stampOf: ({ rollout }) => stampOf(rollout.path),
  relatives: ({ home, opened }) => opened?.relatives.map((rollout) => ({ home, rollout })) ?? [],

  async read({ home, rollout }, outdated) {
    const canReadOn = outdated?.piece.header.isIntact && outdated.piece.copyEnd < Infinity && outdated.file.canReadOn()
    const reader = canReadOn ? outdated : new RolloutReader(linkedRolloutOf(home, rollout))
    await reader.readOn()
    return reader
  },

  async events(rollouts) {
    const { rollout, opened } = rollouts[0].ref
    const byPath = new Map(rollouts.map(({ reader }) => [reader.piece.path, reader]))
    const readers = opened?.relatives.flatMap(({ path }) => byPath.get(path) ?? []) ?? []
    const byThread = Map.groupBy(batchesFor(rollout.thread, opened?.pieces ?? [], readers), ({ by }) => by.actor)
    const parents = new Map(readers.map(({ piece }) => [piece.thread, piece.header.parent]))
    const transcripts = [...new Set([rollout.thread, ...parents.keys()])].map((id): TranscriptEvents => {
      const batches = withStarts(byThread.get(id) ?? [])
      return { id, batches, spawns: spawnsIn(batches) }
    })
    // A fork takes over the subagents that were started in the part that it inherits.
    for (const { child = '' } of transcripts[0]?.spawns ?? [])
      if (parents.get(child)) parents.set(child, rollout.thread)
    return { transcripts: transcripts.map((transcript) => ({ ...transcript, parent: parents.get(transcript.id) })) }
  },
}

const assemblerOf = assemblersOf(source)

export async function loadEvents(opened: ThreadRef): Promise<HistoryEvents> {
  const ref = restamp(opened) ?? opened
  const { id, home, files } = ref
  const threads = threadsIn(home).set(id, files)
  const { pieces } = lineageOf(ref)
  const related = new Set([...relatedThreads(id, threads), ...pieces.map(({ thread }) => thread)])
  const relatives = [...related].flatMap((each) => threads.get(each) ?? [])
  const root = { home, rollout: files.at(-1) as Rollout, opened: { pieces, relatives } }
  return (await assemblerOf(`${home} ${headerOf(ref.path).root ?? id}`).load(root)).eventsOf(id)
}
