// The recordings and notes in a bundle, which are stored in the same layout as in Backtrail's own folder.
import { filesAt } from '../io/files.ts'
import type { CopyLocation } from '../library/listed-history.ts'
import { EXTRAS } from '../vault/copies/bundle.ts'
import type { FileToCopy } from './gathering.ts'

export const extrasOf = ({ root }: CopyLocation): FileToCopy[] =>
  filesAt(root, EXTRAS).map((path) => ({ path, isShared: true }))
