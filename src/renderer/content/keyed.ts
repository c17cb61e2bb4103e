/** For items that have no id and never change places. */
export function keyed<T>(items: readonly T[]): [number, T][] {
  return [...items.entries()]
}
