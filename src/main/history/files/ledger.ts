// The evidence of a history and its children on one clock, sorted by the file that it concerns.
import { bisect } from '../../../shared/bisect.ts'
import { pathKey, selfAndFolders } from '../paths.ts'
import {
  type Alarm,
  type Change,
  type Dated,
  type Evidence,
  type Glimpse,
  RISK,
  type Risk,
  type Sight,
  type Suspicion,
  type TreeSight,
  type Witness,
} from './evidence.ts'
import { Trees } from './trees/trees.ts'

export type FileEvent = Dated<Sight> | Dated<Change> | Dated<Glimpse> | Dated<Alarm>

export interface Entry {
  path: string
  events: FileEvent[]
  /** The histories whose calls touched it. */
  actors: Set<string | undefined>
}

/** The gravest suspicion between two ticks, given in either order; of equals, the one nearest the first. */
export type Suspect = (from: number, to: number) => Dated<Suspicion> | undefined

export const riskOf = (suspicion: { risk: Risk } | undefined): Risk => suspicion?.risk ?? RISK.none

type Filed = FileEvent | Dated<Suspicion> | Dated<TreeSight>

/** Of two tellings of one history. A record that was not read again is the same witness in both. */
function isRetold(a: Filed, b: Filed | undefined): boolean {
  if (a.at !== b?.at || a.type !== b.type || a.path !== b.path) return false
  if (a.type === 'suspicion' && b.type === 'suspicion') return a.risk === b.risk && a.suffix === b.suffix
  if (a.type === 'tree' && b.type === 'tree') return a.hash === b.hash
  if (a.by !== b.by) return false
  if (a.type !== 'sight' || b.type !== 'sight') return true
  return a.recorded?.name === b.recorded?.name && a.recorded?.damage === b.recorded?.damage
}

function filed<T>(map: Map<string, T>, key: string, make: () => T): T {
  let value = map.get(key)
  if (value === undefined) {
    value = make()
    map.set(key, value)
  }
  return value
}

export class Ledger {
  readonly files = new Map<string, Entry>()
  readonly trees = new Trees()
  clock = 0
  readonly #stepStarts: number[] = []
  /** By path, then by risk and suffix. Most concern every file, so they are looked up, and never copied to each. */
  readonly #suspicions = new Map<string, Map<string, Dated<Suspicion>[]>>()
  readonly #removals = new Map<string, Dated<Sight>[]>()
  readonly #excepted = new Set<string>()
  /** In order of time. */
  readonly #all: Filed[] = []

  tick(): number {
    return ++this.clock
  }

  /** A prompt or a model call begins. */
  startStep(): void {
    this.#stepStarts.push(this.tick())
  }

  add(evidence: Evidence, by: Witness): void {
    const { path } = evidence
    const [key, at] = [pathKey(path), this.tick()]
    const entry = (): Entry => {
      const found = filed(this.files, key, (): Entry => ({ path, events: [], actors: new Set() }))
      found.actors.add(by.actor)
      return found
    }
    if (evidence.type === 'suspicion') {
      for (const spared of evidence.except ?? []) this.#excepted.add(spared)
      const lists = filed(this.#suspicions, key, () => new Map<string, Dated<Suspicion>[]>())
      filed(lists, `${evidence.risk}${evidence.onlyMet}${evidence.suffix ?? ''}`, () => []).push(
        this.#logged({ ...evidence, at, by }),
      )
    } else if (evidence.type === 'tree') {
      this.trees.add(this.#logged({ ...evidence, at, by }))
    } else if (evidence.type === 'removal') {
      filed(this.#removals, key, () => []).push(
        this.#logged({ type: 'sight', path, content: 'absent', isRemoval: true, at, by }),
      )
    } else {
      entry().events.push(this.#logged({ ...evidence, at, by }))
    }
    if ('isFile' in evidence && evidence.isFile) entry()
  }

  #logged<T extends Filed>(dated: T): T {
    this.#all.push(dated)
    return dated
  }

  /** The first tick at which the two hold different evidence. */
  firstDifferenceFrom(earlier: Ledger): number {
    const index = earlier.#all.findIndex((each, place) => !isRetold(each, this.#all[place]))
    const place = index < 0 ? earlier.#all.length : index
    return Math.min(earlier.#all[place]?.at ?? Infinity, this.#all[place]?.at ?? Infinity)
  }

  /** In order, with the removals of its folders. */
  eventsOf(key: string): FileEvent[] {
    const removals = selfAndFolders(key).flatMap((path) => this.#removals.get(path) ?? [])
    const events = this.files.get(key)?.events ?? []
    return removals.length === 0 ? events : [...events, ...removals].sort((a, b) => a.at - b.at)
  }

  /** `places` narrows it to the suspicions of just those paths. */
  suspectFor(key: string, places?: readonly string[]): Suspect {
    const concerns = ([first]: Dated<Suspicion>[]): boolean => `${key}/`.includes(`${first?.suffix ?? ''}/`)
    const path = this.files.get(key)?.path ?? key
    const metAt = this.files.get(key)?.events[0]?.at ?? 0
    const lists = (places ?? selfAndFolders(key))
      .flatMap((place) => [...(this.#suspicions.get(place)?.values() ?? [])])
      .filter(concerns)
      .map((list) => (this.#excepted.has(path) ? list.filter(({ except }) => !except?.has(path)) : list))
      .map((list) => (list[0]?.onlyMet ? list.filter(({ at }) => at > metAt) : list))
    return (from, to) => {
      let worst: Dated<Suspicion> | undefined
      for (const list of lists) {
        const next = bisect(list.length, (index) => (list[index] as Dated<Suspicion>).at > from)
        const found = list[from <= to ? next : next - 1]
        if (!found || (from <= to ? found.at > to : found.at <= to)) continue
        const isNearer = worst?.risk === found.risk && Math.abs(found.at - from) < Math.abs(worst.at - from)
        if (found.risk > riskOf(worst) || isNearer) worst = found
      }
      return worst
    }
  }

  isOneStep(a: number, b: number): boolean {
    const starts = this.#stepStarts
    const stepOf = (tick: number): number => bisect(starts.length, (index) => (starts[index] as number) > tick)
    return stepOf(a) === stepOf(b)
  }
}
