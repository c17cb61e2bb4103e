import { isExample } from '../library/example.ts'
import type { Library } from '../library/library.ts'
import type { ListedHistory } from '../library/listed-history.ts'

/** The histories that are kept without being named: all except those of bundles and the built-in example. */
export function ownHistories(library: Library): ListedHistory[] {
  return library.all().filter((history) => (history.copied ? history.copied.copy : !isExample(history)))
}
