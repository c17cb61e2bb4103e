// Recognises the histories that ship with Backtrail as its example.
import { isWithin } from '../io/files.ts'
import { resourcePath } from '../io/resources.ts'
import { placeAt } from './discover.ts'
import type { ListedHistory } from './listed-history.ts'

let folder: string | null | undefined

/** The example's folder with its links resolved, or null if the installation lacks it. */
export function exampleFolder(): string | null {
  if (folder === undefined) folder = placeAt(resourcePath('example'))?.path ?? null
  return folder
}

export function isExample({ ref, copied }: ListedHistory): boolean {
  const example = exampleFolder()
  if (example === null || copied?.isForeign) return false
  const path = copied?.original ?? ref.path
  // The prefix test comes first because this runs for every history in the library.
  return path.startsWith(example) && isWithin(example, path)
}
