// The files that a search reads for a history. Each has its own key in the index, so a file that forks share is indexed
// once.
import { recordSearchOf } from '../../codecs/index.ts'
import { type Bookmark, bookmark, hasOnlyGrown, sha256, stampOf } from '../../io/files.ts'
import { isCompressed } from '../../storage/zstd.ts'
import type { ListedHistory } from '../listed-history.ts'
import type { ByteRange } from './search-index.ts'

export interface SearchedFile extends ByteRange {
  key: string
  path: string
  stamp: string
}

export function searchedFilesOf({ key, ref, summarized }: ListedHistory): SearchedFile[] {
  const files = recordSearchOf(ref)?.files?.(ref, summarized)
  if (!files) return [{ key, path: ref.path, stamp: ref.stamp, start: 0, end: Infinity }]
  return files.map(({ path, start = 0, end = Infinity, reader = '' }) => ({
    key: sha256(path + reader).slice(0, key.length),
    path,
    stamp: stampOf(path),
    start,
    end,
  }))
}

/**
 * Whether the index is still valid up to `indexedTo`. A compressed file never grows, so its fingerprint must be unchanged.
 */
export function isUnchangedUpTo(path: string, indexedTo: Bookmark): boolean {
  return isCompressed(path)
    ? bookmark(path, indexedTo.offset).fingerprint === indexedTo.fingerprint
    : hasOnlyGrown(path, indexedTo)
}
