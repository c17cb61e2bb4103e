import { LRUCache } from 'lru-cache'

/** Keeps the `most` that were used last. The library's own `max` makes room for them all at once, which slows every start. */
export function largeCache<T extends object>(most: number): LRUCache<string, T> {
  return new LRUCache({ maxSize: most, sizeCalculation: () => 1 })
}
