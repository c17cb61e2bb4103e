// The recorder's snapshots of one history, merged into its file events.
import type { HistoryNode, Problem } from '../../../shared/model.ts'
import type { Coverage } from '../../../shared/recording.ts'
import type { EventLog } from '../../files/event-log.ts'
import type { Recordings } from '../../files/open.ts'
import { type HistoryEvents, REFRESH_MS } from '../../files/source.ts'
import { StampCache } from '../../io/stamp-cache.ts'
import { throttle } from '../../io/throttle.ts'
import type { Vault } from '../../vault/vault.ts'
import { realFolder } from '../recorder.ts'
import { type Recording, type RecordingEntry, RUN, readRecording, timeRangeOf } from '../recordings.ts'
import { callsIn, overlap, type RecordedCall, type TimeRange } from './busy.ts'
import { inheritedEntries, placeByHooks } from './by-hooks.ts'
import { placeByRun } from './by-run.ts'
import { type RecordingFile, RecordingFinder, type SessionScope, stampOfRecordings } from './finding.ts'
import { gapsIn, mergeSnapshots } from './merge-snapshots.ts'
import { largeTargetsIn, skippedTargetsIn, withOutsideTargets } from './saved-targets.ts'
import { type PlacedSnapshot, Slots } from './slots.ts'
import { VaultTrees } from './vault-trees.ts'

const CACHED_RECORDINGS = 500
/** A call's hook can run this long after the last record of its history. */
const OPEN_CALL_MARGIN_MS = 60_000

/** Adds a snapshot of the project as it is now to a recording. */
export type TakeSnapshot = (entry: Omit<RecordingEntry, 'time'>) => Promise<unknown>

export interface RecordedEvents {
  events: HistoryEvents
  coverage: Coverage | null
  /** The recordings whose snapshots are in `events`. */
  recordings: Recording[]
  /** The recordings of other agents that worked in the same folder meanwhile. */
  concurrentSessions: Recording[]
}

const byTime = (a: RecordingEntry, b: RecordingEntry): number => a.time - b.time
const sourceOf = ({ entries }: Recording): string => entries[0]?.source ?? ''
const stores = new WeakMap<Vault, VaultTrees>()
const cache = new StampCache<Recording>(CACHED_RECORDINGS)
const read = ({ path, stamp }: RecordingFile): Recording => cache.get(path, stamp, () => readRecording(path))

/** `record run` can run for days. Its snapshots from before and after a history do not belong to that history. */
function during(recording: Recording, { from, to }: SessionScope): Recording {
  const { entries } = recording
  if (sourceOf(recording) !== RUN) return recording
  const first = entries.findLastIndex(({ time }) => time < from)
  const last = entries.findIndex(({ time }) => time > to)
  return { ...recording, entries: entries.slice(Math.max(0, first), last < 0 ? undefined : last + 1) }
}

function withoutSnapshots(recording: Recording): Recording {
  return { ...recording, entries: recording.entries.map(({ tree: _tree, ...entry }) => entry) }
}

export class RecordedHistory implements Recordings {
  readonly isHooked: boolean
  readonly #vault: Vault
  readonly #scope: SessionScope
  readonly #nodes: readonly HistoryNode[]
  readonly #record: TakeSnapshot | undefined
  #current: { base: EventLog; merge(): Promise<RecordedEvents> } | undefined

  private constructor(
    vault: Vault,
    scope: SessionScope,
    nodes: readonly HistoryNode[],
    isHooked: boolean,
    record?: TakeSnapshot,
  ) {
    this.#record = record
    this.isHooked = isHooked
    this.#vault = vault
    this.#scope = scope
    this.#nodes = nodes
  }

  /** Null where no recording can concern the session. */
  static find(
    vault: Vault,
    session: string,
    scope: SessionScope,
    nodes: readonly HistoryNode[],
    record?: TakeSnapshot,
  ): RecordedHistory | null {
    const { own, near } = new RecordingFinder(vault).find([session], scope)
    return own.length + near.length > 0 ? new RecordedHistory(vault, scope, nodes, own.length > 0, record) : null
  }

  merge(base: HistoryEvents): Promise<RecordedEvents> {
    if (this.#current?.base !== base.log) {
      const sessions = new Set(base.log.batches.flatMap(({ by }) => by.actor ?? []))
      const merged = new StampCache<Promise<RecordedEvents>>(1)
      const merge = (): Promise<RecordedEvents> => {
        const found = new RecordingFinder(this.#vault).find(sessions, this.#scope)
        return merged.get('', stampOfRecordings(found), () =>
          this.#merge(base, found.own.map(read), found.near.map(read)),
        )
      }
      this.#current = { base: base.log, merge: throttle(REFRESH_MS, merge) }
    }
    return this.#current.merge()
  }

  /** Takes one snapshot for each state of the transcript, since a call that still runs may change more. */
  async recordOpenCall(): Promise<void> {
    for (const { path } of (this.#record && (await this.#current?.merge())?.recordings) ?? []) {
      const { entries } = readRecording(path)
      const open = entries.findLast(({ event }) => event !== 'settled')
      const last = entries.at(-1)
      if (open?.event !== 'before' || open.time < this.#scope.from || open.time > this.#scope.to + OPEN_CALL_MARGIN_MS)
        continue
      if (last !== open && (last?.time ?? 0) > this.#scope.to) continue
      await this.#record?.({ event: 'settled', source: open.source, session: open.session, root: open.root })
      this.#current = undefined
    }
  }

  /** The damage in the recordings that `merge` has used. */
  async damage(): Promise<Problem[]> {
    const { damageInRecordings } = await import('../roots.ts')
    return damageInRecordings(this.#vault, (await this.#current?.merge())?.recordings ?? [])
  }

  /** The recordings that `merge` has used. Those of other sessions give only their times. */
  async forBundle(): Promise<Recording[]> {
    const { recordings = [], concurrentSessions = [] } = (await this.#current?.merge()) ?? {}
    return [
      ...recordings.map((recording) => during(recording, this.#scope)),
      ...concurrentSessions.map(withoutSnapshots),
    ]
  }

  async #merge(base: HistoryEvents, own: Recording[], near: Recording[]): Promise<RecordedEvents> {
    if (own.length + near.length === 0) return { events: base, coverage: null, recordings: [], concurrentSessions: [] }
    const slots = new Slots(base, this.#nodes)
    const { placed, recordings, concurrentSessions } = this.#place(slots, base.actor, own, near)
    if (placed.length === 0) return { events: base, coverage: null, recordings: [], concurrentSessions: [] }
    const { objects } = this.#vault
    const shared = stores.get(this.#vault) ?? new VaultTrees(objects)
    stores.set(this.#vault, shared)
    const large = largeTargetsIn(objects, placed)
    const store = large.size > 0 ? new VaultTrees(objects, large) : shared
    const { from, to } = this.#scope
    const coverage: Coverage = {
      snapshots: new Set(placed.flatMap(({ entry }) => (entry.tree ? entry.time : []))).size,
      isByTime: placed.some(({ isByTime }) => isByTime),
      gaps: gapsIn(slots, placed, base.family),
      skipped: skippedTargetsIn(placed),
      isShared: concurrentSessions.some(({ entries }) =>
        callsIn(entries).some(({ during }) => overlap(during, [from, to])),
      ),
    }
    return {
      events: { ...base, log: await mergeSnapshots(slots, withOutsideTargets(objects, placed), store) },
      coverage,
      recordings,
      concurrentSessions,
    }
  }

  /**
   * Snapshots from hooks are preferred, because they name their calls. Those of `record run` are used only without
   * them.
   */
  #place(
    slots: Slots,
    actor: string,
    own: Recording[],
    near: Recording[],
  ): { placed: PlacedSnapshot[]; recordings: Recording[]; concurrentSessions: Recording[] } {
    const { source, from, to } = this.#scope
    const firstOwn = Math.min(...own.map(({ entries }) => entries[0]?.time ?? Infinity))
    const inherited = near.flatMap((recording) => {
      const entries = sourceOf(recording) === source ? inheritedEntries(slots, recording.entries) : []
      return entries.length > 0 ? { ...recording, entries: entries.filter(({ time }) => time < firstOwn) } : []
    })
    const hooked = near.filter(
      (recording) => sourceOf(recording) !== RUN && !inherited.some(({ path }) => path === recording.path),
    )
    const busy = (recordings: Recording[]): RecordedCall[] => recordings.flatMap(({ entries }) => callsIn(entries))
    const recordings = [...own, ...inherited]
    if (recordings.length > 0) {
      const entries = recordings.map((recording) => recording.entries)
      const copied = new Set(inherited.map((recording) => recording.entries[0]?.session))
      const isOwn = ({ session }: RecordingEntry): boolean => session === actor || copied.has(session)
      return { placed: placeByHooks(slots, entries, isOwn, busy(hooked)), recordings, concurrentSessions: hooked }
    }
    // A run without an `end` entry may still be running. A history that was resumed has several runs, one after
    // another.
    const runs: Recording[] = []
    const overlapping: Recording[] = []
    for (const recording of near
      .filter((each) => sourceOf(each) === RUN)
      .sort((a, b) => byTime(a.entries[0] as RecordingEntry, b.entries[0] as RecordingEntry))) {
      const [start, end] = timeRangeOf(recording.entries) as TimeRange
      if (start > to || (recording.entries.at(-1)?.event === 'end' && end < from)) continue
      const isBeside = start < (runs.at(-1)?.entries.at(-1)?.time ?? 0)
      ;(isBeside ? overlapping : runs).push(recording)
    }
    const concurrentSessions = [...hooked, ...overlapping]
    const entries = runs.flatMap((recording) => recording.entries.map((entry) => this.#asSpelled(entry)))
    return { placed: placeByRun(slots, entries, busy(concurrentSessions)), recordings: runs, concurrentSessions }
  }

  /** A run knows its folder by its real path, and the history may name it through a link. */
  #asSpelled(entry: RecordingEntry): RecordingEntry {
    const { project } = this.#scope
    return project !== null && project !== entry.root && realFolder(project) === entry.root
      ? { ...entry, root: project }
      : entry
  }
}
