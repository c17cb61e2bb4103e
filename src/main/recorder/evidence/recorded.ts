// One history's share in a chronicle, with the snapshots that the recorder took while it ran.
import type { HistoryNode } from '../../../shared/model.ts'
import type { Coverage } from '../../../shared/recording.ts'
import type { Share } from '../../history/files/accounted.ts'
import { stampOf } from '../../io/files.ts'
import type { Vault } from '../../vault/vault.ts'
import { type Log, type Mark, RUN } from '../log.ts'
import { realFolder } from '../recorder.ts'
import { busyTimes, isBusy } from './busy.ts'
import { inheritedMarks, placeByHooks } from './by-hooks.ts'
import { placeByRun } from './by-run.ts'
import { cachedLog, logsNear, logsOfSessions, type Whereabouts } from './finding.ts'
import { type Placed, Slots } from './slots.ts'
import { VaultTrees } from './vault-trees.ts'
import { gapsIn, woven } from './weave.ts'

const LOOK_AGAIN_MS = 1000

export interface Recorded {
  share: Share
  coverage: Coverage | null
  /** Those whose snapshots are in the share. */
  logs: Log[]
  /** Those of other agents in the same folder. */
  rivals: Log[]
}

const byTime = (a: Mark, b: Mark): number => a.time - b.time
const sourceOf = ({ marks }: Log): string => marks[0]?.source ?? ''
const stores = new WeakMap<Vault, VaultTrees>()

export class RecordedHistory {
  readonly #vault: Vault
  readonly #where: Whereabouts
  readonly #nodes: readonly HistoryNode[]
  #last: { base: Share['chronicle']; stamp: string; lookedAt: number; recorded: Promise<Recorded> } | undefined

  constructor(vault: Vault, where: Whereabouts, nodes: readonly HistoryNode[]) {
    this.#vault = vault
    this.#where = where
    this.#nodes = nodes
  }

  isHooked(session: string): boolean {
    return logsOfSessions(this.#vault, this.#where.source, [session]).length > 0
  }

  /** Cheap. */
  mayHaveAny(session: string): boolean {
    return this.isHooked(session) || logsNear(this.#vault, this.#where).length > 0
  }

  /** The same for as long as neither `base` nor a recording changes. */
  with(base: Share): Promise<Recorded> {
    const last = this.#last?.base === base.chronicle ? this.#last : undefined
    if (last && performance.now() - last.lookedAt < LOOK_AGAIN_MS) return last.recorded
    const sessions = new Set(base.chronicle.testimonies.flatMap(({ by }) => by.actor ?? []))
    const own = logsOfSessions(this.#vault, this.#where.source, sessions)
    const near = logsNear(this.#vault, this.#where).filter((path) => !own.includes(path))
    const stamp = stampOf(...own, ...near)
    const recorded = last?.stamp === stamp ? last.recorded : this.#weave(base, own.map(cachedLog), near.map(cachedLog))
    this.#last = { base: base.chronicle, stamp, lookedAt: performance.now(), recorded }
    return recorded
  }

  async #weave(base: Share, own: Log[], near: Log[]): Promise<Recorded> {
    if (own.length + near.length === 0) return { share: base, coverage: null, logs: [], rivals: [] }
    const slots = new Slots(base, this.#nodes)
    const { placed, logs, rivals } = this.#place(slots, base.actor, own, near)
    if (placed.length === 0) return { share: base, coverage: null, logs: [], rivals: [] }
    const store = stores.get(this.#vault) ?? new VaultTrees(this.#vault.objects)
    stores.set(this.#vault, store)
    const { from, to } = this.#where
    const coverage: Coverage = {
      snapshots: new Set(placed.flatMap(({ mark }) => (mark.tree ? mark.time : []))).size,
      isByTime: placed.some(({ isByTime }) => isByTime),
      gaps: gapsIn(slots, placed, base.family),
      isShared: rivals.some(({ marks }) => isBusy(busyTimes(marks), [from, to])),
    }
    return { share: { ...base, chronicle: await woven(slots, placed, store) }, coverage, logs, rivals }
  }

  /** Hooks know their calls, so a run serves only a history that has none. */
  #place(slots: Slots, actor: string, own: Log[], near: Log[]): { placed: Placed[]; logs: Log[]; rivals: Log[] } {
    const { source, from, to } = this.#where
    const firstOwn = Math.min(...own.map(({ marks }) => marks[0]?.time ?? Infinity))
    const inherited = near.flatMap((log) => {
      const marks = sourceOf(log) === source ? inheritedMarks(slots, log.marks) : []
      return marks.length > 0 ? { ...log, marks: marks.filter(({ time }) => time < firstOwn) } : []
    })
    const hooked = near.filter((log) => sourceOf(log) !== RUN && !inherited.some(({ path }) => path === log.path))
    const busy = (logs: Log[]): ReturnType<typeof busyTimes> => logs.flatMap(({ marks }) => busyTimes(marks))
    const logs = [...own, ...inherited]
    if (logs.length > 0) {
      const marks = logs.flatMap((log) => log.marks).sort(byTime)
      const copied = new Set(inherited.map((log) => log.marks[0]?.session))
      const isOwn = ({ session }: Mark): boolean => session === actor || copied.has(session)
      return { placed: placeByHooks(slots, marks, isOwn, busy(hooked)), logs, rivals: hooked }
    }
    // A run that has not ended goes on, and a history that was resumed has several, one after another.
    const runs: Log[] = []
    const overlapping: Log[] = []
    for (const log of near
      .filter((each) => sourceOf(each) === RUN)
      .sort((a, b) => byTime(a.marks[0] as Mark, b.marks[0] as Mark))) {
      const [first, last] = [log.marks[0], log.marks.at(-1)] as [Mark, Mark]
      if (first.time > to || (last.event === 'end' && last.time < from)) continue
      const isBeside = first.time < (runs.at(-1)?.marks.at(-1)?.time ?? 0)
      ;(isBeside ? overlapping : runs).push(log)
    }
    const rivals = [...hooked, ...overlapping]
    const marks = runs.flatMap((log) => log.marks.map((mark) => this.#asSpelled(mark)))
    return { placed: placeByRun(slots, marks, busy(rivals)), logs: runs, rivals }
  }

  /** A run knows its folder by its real path, and the history may name it through a link. */
  #asSpelled(mark: Mark): Mark {
    const { project } = this.#where
    return project !== null && project !== mark.root && realFolder(project) === mark.root
      ? { ...mark, root: project }
      : mark
  }
}
