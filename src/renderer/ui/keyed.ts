/** Pairs each item with its index, to use as a React key. For items that have no id and are never reordered. */
export function keyed<T>(items: readonly T[]): [number, T][] {
  return [...items.entries()]
}
