// One history as the library lists it: where it was found, and its summary once that has been read.

import type { Store } from '../codecs/codec.ts'
import type { HistoryRef, Summarized } from '../history/history.ts'
import type { CopyPlace } from './copies/copy-refs.ts'
import type { Selection } from './places.ts'

/** The location of a history that is read from a kept copy or a bundle. */
export interface CopyLocation extends CopyPlace {
  /** The path of the original history. */
  original: string
  isForeign: boolean
}

/** What lists a history: a store's selection, or the path of a place for the copies that belong to that place. */
export type Holder = Selection | string

export interface ListedHistory {
  key: string
  ref: HistoryRef
  /** Everything that lists this history, each with the opened place through which it was found. */
  holders: Map<Holder, string>
  /** Absent for a history that is read from its agent's store. */
  copied?: CopyLocation
  summarized?: Summarized
  summarizedStamp?: string
  grewAt: number | null
  /** The ref's `innerHistories` when its store was last listed. The ref itself is also renewed between listings. */
  listedInnerHistories?: number
}

/** The store that a history was found in. Undefined for a copy. */
export function storeOf({ holders }: ListedHistory): Store | undefined {
  return [...holders.keys()].find((holder) => typeof holder !== 'string')?.store
}

export function newestFirst(a: ListedHistory, b: ListedHistory): number {
  return (b.summarized?.summary.updatedAt ?? 0) - (a.summarized?.summary.updatedAt ?? 0)
}
