// One pack, read by offset: an object costs its own entry and those of its bases, whatever the pack's size.
import { LRUCache } from 'lru-cache'
import { paced, type Work } from '../../io/pacing.ts'
import type { PagedFile } from '../../io/paged-file.ts'
import { applyDelta } from './delta.ts'
import type { GitObject } from './object.ts'
import { entryAt, inflateEntry, type PackEntry } from './pack-entries.ts'

const CACHE_BYTES = 32 << 20
/** What a cached object costs besides its content. */
const OVERHEAD_BYTES = 256

/** Recently built objects of any pack, since each is likely to be the base of the next. */
const built = new LRUCache<string, GitObject>({
  maxSize: CACHE_BYTES,
  sizeCalculation: ({ content }) => content.length + OVERHEAD_BYTES,
})
let packsOpened = 0

/** Undefined for an object that the pack does not hold. */
export type OffsetOf = (oid: string) => number | undefined

export class Pack {
  readonly #file: PagedFile
  readonly #offsetOf: OffsetOf
  readonly #id = packsOpened++

  constructor(file: PagedFile, offsetOf: OffsetOf) {
    this.#file = file
    this.#offsetOf = offsetOf
  }

  /** Throws for damage in the entry or one of its bases. The result is not yet checked against any hash. */
  at(offset: number): Promise<GitObject> {
    return paced(this.building(offset))
  }

  *building(offset: number): Work<GitObject> {
    const { base, deltas } = this.#chainFrom(offset)
    let object = base
    for (const delta of deltas.reverse()) {
      const content = applyDelta(object.content, inflateEntry(this.#file, delta).bytes)
      object = this.#remember(delta.offset, { type: object.type, content })
      yield
    }
    return object
  }

  /** Follows bases to the first object that is whole or cached. A loop, since a chain can be thousands deep. */
  #chainFrom(start: number): { base: GitObject; deltas: PackEntry[] } {
    const deltas = new Map<number, PackEntry>()
    let offset = start
    while (!deltas.has(offset)) {
      const cached = built.get(this.#keyOf(offset))
      if (cached) return { base: cached, deltas: [...deltas.values()] }
      const entry = entryAt(this.#file, offset)
      if ('type' in entry) {
        const base = this.#remember(offset, { type: entry.type, content: inflateEntry(this.#file, entry).bytes })
        return { base, deltas: [...deltas.values()] }
      }
      deltas.set(offset, entry)
      const next = typeof entry.base === 'number' ? entry.base : this.#offsetOf(entry.base)
      if (next === undefined) throw new Error(`its base ${entry.base} is not in the pack`)
      offset = next
    }
    throw new Error('its deltas form a loop')
  }

  #keyOf(offset: number): string {
    return `${this.#id} ${offset}`
  }

  #remember(offset: number, object: GitObject): GitObject {
    built.set(this.#keyOf(offset), object)
    return object
  }
}
