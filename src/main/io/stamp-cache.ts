import type { LRUCache } from 'lru-cache'
import { largeCache } from './caches.ts'

/** Caches values that were read from files. A value is reused while its stamp, such as that of `stampOf`, is unchanged. */
export class StampCache<Value> {
  readonly #entries: LRUCache<string, { stamp: string; value: Value }>

  /** Beyond `maxEntries`, the least recently used value is dropped. */
  constructor(maxEntries = Number.MAX_SAFE_INTEGER) {
    this.#entries = largeCache(maxEntries)
  }

  /**
   * `read` gets the outdated value, so that it can read only what was appended. If it throws or its promise is
   * rejected, nothing stays cached, and the next call reads from the start.
   */
  get(key: string, stamp: string, read: (outdated: Value | undefined) => Value): Value {
    const cached = this.#entries.get(key)
    if (cached?.stamp === stamp) return cached.value
    this.#entries.delete(key)
    const entry = { stamp, value: read(cached?.value) }
    this.#entries.set(key, entry)
    if (entry.value instanceof Promise)
      entry.value.catch(() => {
        if (this.#entries.peek(key) === entry) this.#entries.delete(key)
      })
    return entry.value
  }
}
