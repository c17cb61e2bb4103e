import { isWithin } from '../io/files.ts'
import { resourcePath } from '../io/resources.ts'
import { placeAt } from '../library/discover.ts'
import type { Library } from '../library/library.ts'
import type { ListedHistory } from '../library/listed-history.ts'

/** The histories that are kept without being named: all except those of bundles and the built-in example. */
export function ownHistories(library: Library): ListedHistory[] {
  const example = placeAt(resourcePath('example'))?.path
  return library.all().filter(({ ref, copied }) => (copied ? copied.copy : !example || !isWithin(example, ref.path)))
}
