import { resourcePath } from '../engine/this-process.ts'
import { isWithin } from '../io/files.ts'
import { placeAt } from '../library/discover.ts'
import type { Library, ListedHistory } from '../library/library.ts'

/** The histories that are kept without being named: not those of a bundle, nor the example's. */
export function usersOwn(library: Library): ListedHistory[] {
  const example = placeAt(resourcePath('example'))?.path
  return library.all().filter(({ ref, copied }) => (copied ? copied.copy : !example || !isWithin(example, ref.path)))
}
