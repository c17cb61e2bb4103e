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
  type Witness,
} from './evidence.ts'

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

function filed<T>(map: Map<string, T>, key: string, make: () => T): T {
  const value = map.get(key) ?? make()
  map.set(key, value)
  return value
}

export class Ledger {
  readonly files = new Map<string, Entry>()
  clock = 0
  readonly #stepStarts: number[] = []
  /** By path, then by risk and suffix. Most concern every file, so they are looked up, and never copied to each. */
  readonly #suspicions = new Map<string, Map<string, Dated<Suspicion>[]>>()
  readonly #removals = new Map<string, Dated<Sight>[]>()
  readonly #excepted = new Set<string>()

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
      filed(lists, `${evidence.risk}${evidence.suffix ?? ''}`, () => []).push({ ...evidence, at, by })
    } else if (evidence.type === 'removal') {
      filed(this.#removals, key, () => []).push({ type: 'sight', path, content: 'absent', at, by })
    } else {
      entry().events.push({ ...evidence, at, by })
    }
    if ('isFile' in evidence && evidence.isFile) entry()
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
    const lists = (places ?? selfAndFolders(key))
      .flatMap((place) => [...(this.#suspicions.get(place)?.values() ?? [])])
      .filter(concerns)
      .map((list) => (this.#excepted.has(path) ? list.filter(({ except }) => !except?.has(path)) : list))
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
