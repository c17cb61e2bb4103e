// One file through the trees that cover it.
import { bisect } from '../../../../shared/bisect.ts'
import type { TreeEntry } from '../../../storage/git/repository.ts'
import { pathKey, selfAndFolders } from '../../paths.ts'
import type { Changing, Series, Sighting } from './series.ts'
import { entryAt, isExact } from './store.ts'

/** What one tree says of the file. */
export interface Seen {
  sighting: Sighting
  route: string
  /** Null where the file does not exist. */
  entry: TreeEntry | null
  /** Of a file that does not exist: why the last tree that has it does not hold its content. */
  whyLeftOut?: string
}

export class Trail {
  readonly #series: Series
  readonly #path: string
  readonly #changing: Changing | undefined
  #turns: number[] | undefined

  constructor(series: Series, path: string) {
    this.#series = series
    this.#changing = series.changing.get(pathKey(path))
    this.#path = this.#changing?.path ?? path
  }

  /** No two trees are known to differ in it. */
  get isSteady(): boolean {
    return this.#changing === undefined
  }

  get isPrivate(): boolean {
    return this.#changing?.isPrivate ?? this.#seenAt(0)?.entry?.isPrivate ?? false
  }

  /** Both sides of each change that a recording shows after the tick `from` and up to `to`. */
  recordedBetween(from: number, to: number): [Seen | undefined, Seen | undefined, Sighting][] {
    const [first, last] = [this.#series.placeAt(from), this.#series.placeAt(to)]
    const changes = this.#changing?.changes ?? []
    const after = (place: number): number => bisect(changes.length, (index) => (changes[index] as number) > place)
    return changes.slice(after(first), after(last)).flatMap((place) => {
      const sighting = this.#series.sightings[place] as Sighting
      return isExact(sighting.store) ? [[this.#seenAt(place - 1), this.#seenAt(place), sighting]] : []
    })
  }

  /** The tick of the last tree up to `tick` that shows a change of it, or 0. */
  changedAt(tick: number): number {
    const [changes, place] = [this.#changing?.changes ?? [], this.#series.placeAt(tick)]
    const last = changes[bisect(changes.length, (index) => (changes[index] as number) > place) - 1]
    return this.#series.sightings[last ?? -1]?.at ?? 0
  }

  /** In the last tree up to `tick`, or in the first after it. */
  beside(tick: number, step: 1 | -1): Seen | undefined {
    return this.#seenAt(this.#series.placeAt(tick) + Math.max(0, step))
  }

  /** As `beside`, and on past the trees that cannot tell. */
  nearest(tick: number, step: 1 | -1): Seen | undefined {
    const place = this.#series.placeAt(tick) + Math.max(0, step)
    const seen = this.#seenAt(place)
    if (seen) return seen
    const turns = this.#allTurns()
    const next = bisect(turns.length, (index) => (turns[index] as number) > place)
    for (let at = step > 0 ? next : next - 1; at >= 0 && at < turns.length; at += step) {
      const beyond = this.#seenAt((turns[at] as number) + Math.min(0, step))
      if (beyond) return beyond
    }
    return undefined
  }

  /** In order: at both ends of each stretch in which it stays the same, and on both sides of each of `ticks`. */
  around(ticks: readonly number[]): Seen[] {
    const series = this.#series
    const edges = [0, series.sightings.length, ...this.#allTurns(), ...ticks.map((tick) => series.placeAt(tick) + 1)]
    const places = [...new Set(edges.flatMap((place) => [place - 1, place]))].sort((a, b) => a - b)
    return places.flatMap((place) => this.#seenAt(place) ?? [])
  }

  #allTurns(): number[] {
    const folders = this.#series.blurs.size > 0 ? selfAndFolders(pathKey(this.#path)) : []
    this.#turns ??= folders
      .flatMap((folder) => this.#series.blurs.get(`${folder}/`) ?? [])
      .concat(this.#changing?.turns ?? [])
      .sort((a, b) => a - b)
    return this.#turns
  }

  #seenAt(place: number): Seen | undefined {
    const sighting = this.#series.sightings[place]
    if (!sighting) return undefined
    const [{ store, hash }, route] = [sighting, this.#path.slice(this.#series.root.length)]
    const entry = entryAt(store, hash, route)
    if (entry !== null) return entry && { sighting, route, entry }
    // One that no tree holds may be left out by rules that are not on record, such as the user's own.
    const holder = this.#changing?.holder
    if (holder === undefined || store.mayOmit(hash, route, holder)) return undefined
    return { sighting, route, entry, whyLeftOut: store.whyLeftOut?.(entryAt(store, holder, route)?.oid ?? '') }
  }
}
