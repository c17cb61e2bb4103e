// The file events of a history and its children, indexed by file. Each event gets the next tick of one logical clock.

import { bisect } from '../../shared/bisect.ts'
import { pathKey, selfAndFolders } from '../history/paths.ts'
import {
  type Dated,
  type DatedEvent,
  type DatedFileEvent,
  type EventOrigin,
  type FileEvent,
  type FullContent,
  type PossibleWrite,
  RISK,
  type Risk,
} from './events.ts'
import { mayReach, scopeKey } from './reach.ts'
import { staleTreesAmong } from './trees/stale.ts'
import { Trees } from './trees/trees.ts'

export interface IndexedFile {
  path: string
  events: DatedFileEvent[]
  /** The histories whose calls touched the file. */
  actors: Set<string | undefined>
}

/**
 * Finds the possible write with the highest risk between two ticks, given in either order. Of several with that risk,
 * it returns the one nearest to `from`.
 */
export type FindPossibleWrite = (from: number, to: number) => Dated<PossibleWrite> | undefined

export const riskOf = (write: { risk: Risk } | undefined): Risk => write?.risk ?? RISK.none

/**
 * Compares events from two builds of one history's log. A record that was not read again has the same `by` object in
 * both.
 */
function isSameEvent(a: DatedEvent, b: DatedEvent | undefined): boolean {
  if (a.at !== b?.at || a.type !== b.type || a.path !== b.path) return false
  if (a.type === 'possible-write' && b.type === 'possible-write')
    return a.risk === b.risk && a.newMode === b.newMode && scopeKey(a) === scopeKey(b)
  if (a.type === 'tree' && b.type === 'tree') return a.hash === b.hash
  if (a.by !== b.by) return false
  if (a.type !== 'content' || b.type !== 'content') return true
  return a.recorded?.name === b.recorded?.name && a.recorded?.damage === b.recorded?.damage
}

function getOrAdd<T>(map: Map<string, T>, key: string, make: () => T): T {
  let value = map.get(key)
  if (value === undefined) {
    value = make()
    map.set(key, value)
  }
  return value
}

export class EventIndex {
  readonly files = new Map<string, IndexedFile>()
  readonly trees = new Trees((trees) => staleTreesAmong(trees, this.#all))
  clock = 0
  readonly #stepStarts: number[] = []
  /**
   * By path, then by risk and scope. Most possible writes concern every file, so they are looked up on demand instead
   * of being copied to each file.
   */
  readonly #possibleWrites = new Map<string, Map<string, Dated<PossibleWrite>[]>>()
  readonly #removals = new Map<string, Dated<FullContent>[]>()
  readonly #modeChanges: Dated<PossibleWrite>[] = []
  readonly #excepted = new Set<string>()
  /** In order of time. */
  readonly #all: DatedEvent[] = []

  tick(): number {
    return ++this.clock
  }

  /** Marks the start of a prompt or a model call. */
  startStep(): void {
    this.#stepStarts.push(this.tick())
  }

  add(event: FileEvent, by: EventOrigin): void {
    const { path } = event
    const key = pathKey(path)
    const at = this.tick()
    const entry = (): IndexedFile => {
      const found = getOrAdd(this.files, key, (): IndexedFile => ({ path, events: [], actors: new Set() }))
      found.actors.add(by.actor)
      return found
    }
    if (event.type === 'possible-write' && event.changesMode) {
      this.#modeChanges.push(this.#logged({ ...event, at, by }))
    } else if (event.type === 'possible-write') {
      for (const excepted of event.except ?? []) this.#excepted.add(excepted)
      const lists = getOrAdd(this.#possibleWrites, key, () => new Map<string, Dated<PossibleWrite>[]>())
      getOrAdd(lists, `${event.risk}${event.onlyKnownFiles}${scopeKey(event)}`, () => []).push(
        this.#logged({ ...event, at, by }),
      )
    } else if (event.type === 'tree') {
      this.trees.add(this.#logged({ ...event, at, by }))
    } else if (event.type === 'removal') {
      getOrAdd(this.#removals, key, () => []).push(
        this.#logged({ type: 'content', path, content: 'absent', isRemoval: true, at, by }),
      )
    } else {
      entry().events.push(this.#logged({ ...event, at, by }))
    }
    if ('isFile' in event && event.isFile) entry()
  }

  #logged<T extends DatedEvent>(dated: T): T {
    this.#all.push(dated)
    return dated
  }

  /** The first tick at which this index and `earlier` have different events. */
  firstDifferenceFrom(earlier: EventIndex): number {
    const index = earlier.#all.findIndex((each, position) => !isSameEvent(each, this.#all[position]))
    const position = index < 0 ? earlier.#all.length : index
    return Math.min(earlier.#all[position]?.at ?? Infinity, this.#all[position]?.at ?? Infinity)
  }

  /** A file's events in order of time, including the removals of the folders that contain it. */
  eventsOf(key: string): DatedFileEvent[] {
    const removals = selfAndFolders(key).flatMap((path) => this.#removals.get(path) ?? [])
    const events = this.files.get(key)?.events ?? []
    return removals.length === 0 ? events : [...events, ...removals].sort((a, b) => a.at - b.at)
  }

  /**
   * The possible writes to a file or to any folder above it. With `paths`, only those that name exactly one of these
   * paths.
   */
  possibleWritesTo(key: string, paths?: readonly string[]): FindPossibleWrite {
    const concerns = ([first]: Dated<PossibleWrite>[]): boolean => first !== undefined && mayReach(first, key)
    const path = this.files.get(key)?.path ?? key
    const firstEventAt = this.files.get(key)?.events[0]?.at ?? 0
    const lists = (paths ?? selfAndFolders(key))
      .flatMap((position) => [...(this.#possibleWrites.get(position)?.values() ?? [])])
      .filter(concerns)
      .map((list) => (this.#excepted.has(path) ? list.filter(({ except }) => !except?.has(path)) : list))
      .map((list) => (list[0]?.onlyKnownFiles ? list.filter(({ at }) => at > firstEventAt) : list))
    return (from, to) => {
      let highest: Dated<PossibleWrite> | undefined
      for (const list of lists) {
        const next = bisect(list.length, (index) => (list[index] as Dated<PossibleWrite>).at > from)
        const found = list[from <= to ? next : next - 1]
        if (!found || (from <= to ? found.at > to : found.at <= to)) continue
        const isNearer = highest?.risk === found.risk && Math.abs(found.at - from) < Math.abs(highest.at - from)
        if (found.risk > riskOf(highest) || isNearer) highest = found
      }
      return highest
    }
  }

  /** The commands that may have changed a file's mode, in order of time. */
  modeChangesTo(path: string): Dated<PossibleWrite>[] {
    return this.#modeChanges
      .filter((write) => mayReach(write, path))
      .map((write) => (pathKey(write.path) === pathKey(path) ? write : { ...write, newMode: undefined }))
  }

  isOneStep(a: number, b: number): boolean {
    const starts = this.#stepStarts
    const stepOf = (tick: number): number => bisect(starts.length, (index) => (starts[index] as number) > tick)
    return stepOf(a) === stepOf(b)
  }
}
