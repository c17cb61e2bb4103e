// Resolves a path that the user opened, called a place, to stores and their histories.

import { resolve } from 'node:path'
import { Refusal } from '../../shared/errors.ts'
import { spellingsOf } from '../../shared/projects.ts'
import type { Host, MemosOf, Place, Store } from '../codecs/codec.ts'
import { CODECS, codecOf } from '../codecs/index.ts'
import type { HistoryRef } from '../history/history.ts'
import { isWithin, realPathSoFar, sha256 } from '../io/files.ts'
import { copiesAt } from './copies/bundles.ts'
import type { CopyPlace } from './copies/copy-refs.ts'
import { type DiscoverOptions, discover, placeAt } from './discover.ts'
import { hostsInWsl } from './wsl.ts'

/** The special place that means every agent's default store. */
export const DEFAULT_PLACE = ''

/** A whole store, or with `working` only its histories for that working folder or document. */
export interface Selection {
  store: Store
  working?: Place
}

export interface PlaceContents {
  place: string
  selections: Selection[]
  /** Bundles, or a kept copy that was opened by its own path. */
  copies: CopyPlace[]
  cutShort: boolean
}

export function keyOf({ source, id, path, site = path }: HistoryRef): string {
  return sha256(`${source}\0${id}\0${site}`).slice(0, 20)
}

export function defaultPaths(host: Host): string[] {
  return CODECS.flatMap((codec) => codec.defaultPlaces(host)).map((path) => resolve(path))
}

export async function defaultStores(host: Host): Promise<Store[]> {
  const stores: Store[] = []
  const hosts = [host, ...(await hostsInWsl(host))]
  for (const codec of CODECS) {
    for (const place of hosts.flatMap((each) => codec.defaultPlaces(each)).map(placeAt)) {
      if (place) stores.push(...(await discover([codec], place)).stores)
    }
  }
  return stores
}

/** `isKept` says whether kept histories belong to a path, which then need not exist. */
export async function resolvePlace(
  path: string,
  host: Host,
  options?: DiscoverOptions,
  isKept?: (path: string) => boolean,
): Promise<PlaceContents> {
  const nothing = { selections: [], copies: [], cutShort: false }
  if (path === DEFAULT_PLACE)
    return { ...nothing, place: path, selections: (await defaultStores(host)).map((store) => ({ store })) }
  const place = placeAt(path)
  if (!place) {
    const gone = realPathSoFar(resolve(path))
    if (isKept?.(gone)) return { ...nothing, place: gone }
    throw new Refusal(`${path} does not exist, or cannot be read.`)
  }
  const copies = await copiesAt(place)
  if (copies.some(({ root, holder }) => holder === place.path || isWithin(root, place.path)))
    return { ...nothing, place: place.path, copies }
  const { stores, cutShort } = await discover(CODECS, place, options)
  const selections: Selection[] = stores.map((store) => ({ store }))
  if (!stores.some((store) => store.path === place.path)) {
    selections.push(...(await defaultStores(host)).map((store) => ({ store, working: place })))
  }
  return { place: place.path, selections, copies, cutShort }
}

export async function refsOf({ store, working }: Selection, host: Host, memosOf?: MemosOf): Promise<HistoryRef[]> {
  const codec = codecOf(store)
  if (!working) return codec.list(store, host, memosOf)
  const refs = new Map<string, HistoryRef>()
  for (const path of spellingsOf(working.path)) {
    for (const ref of await codec.lookUp(store, { ...working, path }, host, memosOf))
      if (!refs.has(keyOf(ref))) refs.set(keyOf(ref), ref)
  }
  return [...refs.values()]
}
