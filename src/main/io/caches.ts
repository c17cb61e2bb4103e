import { LRUCache } from 'lru-cache'

/** An LRU cache of at most `most` entries. lru-cache's `max` option preallocates them all, which slows startup. */
export function largeCache<T extends object>(most: number): LRUCache<string, T> {
  return new LRUCache({ maxSize: most, sizeCalculation: () => 1 })
}
