// One history's share in a chronicle, with the snapshots that the recorder took while it ran.
import type { HistoryNode } from '../../../shared/model.ts'
import type { Coverage } from '../../../shared/recording.ts'
import type { HistoryEvents } from '../../files/derived-snapshots.ts'
import { stampOf } from '../../io/files.ts'
import type { Vault } from '../../vault/vault.ts'
import { realFolder } from '../recorder.ts'
import { type Recording, type RecordingEntry, RUN } from '../recordings.ts'
import { busyTimes, isBusy } from './busy.ts'
import { inheritedEntries, placeByHooks } from './by-hooks.ts'
import { placeByRun } from './by-run.ts'
import { cachedRecording, recordingsNear, recordingsOfSessions, type SessionScope } from './finding.ts'
import { gapsIn, mergeSnapshots } from './merge-snapshots.ts'
import { type PlacedSnapshot, Slots } from './slots.ts'
import { VaultTrees } from './vault-trees.ts'

const LOOK_AGAIN_MS = 1000

export interface RecordedEvents {
  events: HistoryEvents
  coverage: Coverage | null
  /** Those whose snapshots are in the share. */
  logs: Recording[]
  /** Those of other agents in the same folder. */
  concurrentSessions: Recording[]
}

const byTime = (a: RecordingEntry, b: RecordingEntry): number => a.time - b.time
const sourceOf = ({ entries }: Recording): string => entries[0]?.source ?? ''
const stores = new WeakMap<Vault, VaultTrees>()

export class RecordedHistory {
  readonly #vault: Vault
  readonly #where: SessionScope
  readonly #nodes: readonly HistoryNode[]
  #last: { base: HistoryEvents['log']; stamp: string; lookedAt: number; recorded: Promise<RecordedEvents> } | undefined

  constructor(vault: Vault, where: SessionScope, nodes: readonly HistoryNode[]) {
    this.#vault = vault
    this.#where = where
    this.#nodes = nodes
  }

  isHooked(session: string): boolean {
    return recordingsOfSessions(this.#vault, this.#where.source, [session]).length > 0
  }

  /** Cheap. */
  mayHaveAny(session: string): boolean {
    return this.isHooked(session) || recordingsNear(this.#vault, this.#where).length > 0
  }

  /** The same for as long as neither `base` nor a recording changes. */
  with(base: HistoryEvents): Promise<RecordedEvents> {
    const last = this.#last?.base === base.log ? this.#last : undefined
    if (last && performance.now() - last.lookedAt < LOOK_AGAIN_MS) return last.recorded
    const sessions = new Set(base.log.batches.flatMap(({ by }) => by.actor ?? []))
    const own = recordingsOfSessions(this.#vault, this.#where.source, sessions)
    const near = recordingsNear(this.#vault, this.#where).filter((path) => !own.includes(path))
    const stamp = stampOf(...own, ...near)
    const recorded =
      last?.stamp === stamp ? last.recorded : this.#merge(base, own.map(cachedRecording), near.map(cachedRecording))
    this.#last = { base: base.log, stamp, lookedAt: performance.now(), recorded }
    return recorded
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

  /** Hooks know their calls, so a run serves only a history that has none. */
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
      const entries = logs.flatMap((log) => log.entries).sort(byTime)
      const copied = new Set(inherited.map((log) => log.entries[0]?.session))
      const isOwn = ({ session }: RecordingEntry): boolean => session === actor || copied.has(session)
      return { placed: placeByHooks(slots, entries, isOwn, busy(hooked)), logs, concurrentSessions: hooked }
    }
    // A run that has not ended goes on, and a history that was resumed has several, one after another.
    const runs: Recording[] = []
    const overlapping: Recording[] = []
    for (const log of near
      .filter((each) => sourceOf(each) === RUN)
      .sort((a, b) => byTime(a.entries[0] as RecordingEntry, b.entries[0] as RecordingEntry))) {
      const [first, last] = [log.entries[0], log.entries.at(-1)] as [RecordingEntry, RecordingEntry]
      if (first.time > to || (last.event === 'end' && last.time < from)) continue
      const isBeside = first.time < (runs.at(-1)?.entries.at(-1)?.time ?? 0)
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
