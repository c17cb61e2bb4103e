export function toggled<T>(set: ReadonlySet<T>, item: T): Set<T> {
  return set.symmetricDifference(new Set([item]))
}
