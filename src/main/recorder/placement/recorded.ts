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
import { busyTimes, isBusy, type TimeRange } from './busy.ts'
import { inheritedEntries, placeByHooks } from './by-hooks.ts'
import { placeByRun } from './by-run.ts'
import { type RecordingFile, RecordingFinder, type SessionScope, stampOfRecordings } from './finding.ts'
import { gapsIn, mergeSnapshots } from './merge-snapshots.ts'
import { type PlacedSnapshot, Slots } from './slots.ts'
import { VaultTrees } from './vault-trees.ts'

const CACHED_RECORDINGS = 500

export interface RecordedEvents {
  events: HistoryEvents
  coverage: Coverage | null
  /** The recordings whose snapshots are in `events`. */
  logs: Recording[]
  /** The recordings of other agents that worked in the same folder meanwhile. */
  concurrentSessions: Recording[]
}

const byTime = (a: RecordingEntry, b: RecordingEntry): number => a.time - b.time
const sourceOf = ({ entries }: Recording): string => entries[0]?.source ?? ''
const stores = new WeakMap<Vault, VaultTrees>()
const recordings = new StampCache<Recording>(CACHED_RECORDINGS)
const read = ({ path, stamp }: RecordingFile): Recording => recordings.get(path, stamp, () => readRecording(path))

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
  readonly #where: SessionScope
  readonly #nodes: readonly HistoryNode[]
  #current: { base: EventLog; merge(): Promise<RecordedEvents> } | undefined

  private constructor(vault: Vault, where: SessionScope, nodes: readonly HistoryNode[], isHooked: boolean) {
    this.isHooked = isHooked
    this.#vault = vault
    this.#where = where
    this.#nodes = nodes
  }

  /** Null where no recording can concern the session. */
  static find(
    vault: Vault,
    session: string,
    where: SessionScope,
    nodes: readonly HistoryNode[],
  ): RecordedHistory | null {
    const { own, near } = new RecordingFinder(vault).find([session], where)
    return own.length + near.length > 0 ? new RecordedHistory(vault, where, nodes, own.length > 0) : null
  }

  merge(base: HistoryEvents): Promise<RecordedEvents> {
    if (this.#current?.base !== base.log) {
      const sessions = new Set(base.log.batches.flatMap(({ by }) => by.actor ?? []))
      const merged = new StampCache<Promise<RecordedEvents>>(1)
      const merge = (): Promise<RecordedEvents> => {
        const found = new RecordingFinder(this.#vault).find(sessions, this.#where)
        return merged.get('', stampOfRecordings(found), () =>
          this.#merge(base, found.own.map(read), found.near.map(read)),
        )
      }
      this.#current = { base: base.log, merge: throttle(REFRESH_MS, merge) }
    }
    return this.#current.merge()
  }

  /** The damage in the recordings that `merge` has used. */
  async damage(): Promise<Problem[]> {
    const { damageInRecordings } = await import('../roots.ts')
    return damageInRecordings(this.#vault, (await this.#current?.merge())?.logs ?? [])
  }

  /** The recordings that `merge` has used. Those of other sessions give only their times. */
  async forBundle(): Promise<Recording[]> {
    const { logs = [], concurrentSessions = [] } = (await this.#current?.merge()) ?? {}
    return [...logs.map((log) => during(log, this.#where)), ...concurrentSessions.map(withoutSnapshots)]
  }

  async #merge(base: HistoryEvents, own: Recording[], near: Recording[]): Promise<RecordedEvents> {
    if (own.length + near.length === 0) return { events: base, coverage: null, logs: [], concurrentSessions: [] }
    const slots = new Slots(base, this.#nodes)
    const { placed, logs, concurrentSessions } = this.#place(slots, base.actor, own, near)
    if (placed.length === 0) return { events: base, coverage: null, logs: [], concurrentSessions: [] }
    const store = stores.get(this.#vault) ?? new VaultTrees(this.#vault.objects)
    stores.set(this.#vault, store)
    const { from, to } = this.#where
    const coverage: Coverage = {
      snapshots: new Set(placed.flatMap(({ entry }) => (entry.tree ? entry.time : []))).size,
      isByTime: placed.some(({ isByTime }) => isByTime),
      gaps: gapsIn(slots, placed, base.family),
      isShared: concurrentSessions.some(({ entries }) => isBusy(busyTimes(entries), [from, to])),
    }
    return { events: { ...base, log: await mergeSnapshots(slots, placed, store) }, coverage, logs, concurrentSessions }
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
  ): { placed: PlacedSnapshot[]; logs: Recording[]; concurrentSessions: Recording[] } {
    const { source, from, to } = this.#where
    const firstOwn = Math.min(...own.map(({ entries }) => entries[0]?.time ?? Infinity))
    const inherited = near.flatMap((log) => {
      const entries = sourceOf(log) === source ? inheritedEntries(slots, log.entries) : []
      return entries.length > 0 ? { ...log, entries: entries.filter(({ time }) => time < firstOwn) } : []
    })
    const hooked = near.filter((log) => sourceOf(log) !== RUN && !inherited.some(({ path }) => path === log.path))
    const busy = (logs: Recording[]): ReturnType<typeof busyTimes> => logs.flatMap(({ entries }) => busyTimes(entries))
    const logs = [...own, ...inherited]
    if (logs.length > 0) {
      const entries = logs.map((log) => log.entries)
      const copied = new Set(inherited.map((log) => log.entries[0]?.session))
      const isOwn = ({ session }: RecordingEntry): boolean => session === actor || copied.has(session)
      return { placed: placeByHooks(slots, entries, isOwn, busy(hooked)), logs, concurrentSessions: hooked }
    }
    // A run without an `end` entry may still be running. A history that was resumed has several runs, one after
    // another.
    const runs: Recording[] = []
    const overlapping: Recording[] = []
    for (const log of near
      .filter((each) => sourceOf(each) === RUN)
      .sort((a, b) => byTime(a.entries[0] as RecordingEntry, b.entries[0] as RecordingEntry))) {
      const [start, end] = timeRangeOf(log.entries) as TimeRange
      if (start > to || (log.entries.at(-1)?.event === 'end' && end < from)) continue
      const isBeside = start < (runs.at(-1)?.entries.at(-1)?.time ?? 0)
      ;(isBeside ? overlapping : runs).push(log)
    }
    const concurrentSessions = [...hooked, ...overlapping]
    const entries = runs.flatMap((log) => log.entries.map((entry) => this.#asSpelled(entry)))
    return { placed: placeByRun(slots, entries, busy(concurrentSessions)), logs: runs, concurrentSessions }
  }

  /** A run knows its folder by its real path, and the history may name it through a link. */
  #asSpelled(entry: RecordingEntry): RecordingEntry {
    const { project } = this.#where
    return project !== null && project !== entry.root && realFolder(project) === entry.root
      ? { ...entry, root: project }
      : entry
  }
}
