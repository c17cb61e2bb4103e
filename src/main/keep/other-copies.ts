import type { KeptCopies, OtherCopy } from '../../shared/keeping.ts'
import { originalPath } from '../io/mounts.ts'
import type { Library, ListedHistory } from '../library/library.ts'

/**
 * The older copies that were kept because the history was truncated or rewritten. The latest copy is not listed if the
 * agent's own history continues it.
 */
export function otherCopiesOf(library: Library, { ref, copied }: ListedHistory): OtherCopy[] {
  const editions = library.copies.editionsOf(ref)
  const isRoot = editions.some(({ copy, member }) => copy.members[0] === member)
  const path = originalPath(ref.path)
  const shown = copied ?? editions.findLast(({ member }) => member[1] === path)?.copy ?? editions.at(-1)?.copy
  if (!isRoot || (copied && !copied.copy)) return []
  return editions
    .filter(({ copy }) => copy.copy !== shown?.copy)
    .map(({ copy }) => ({ path: library.copies.placeOf(copy).root, time: copy.time }))
}

export function keptCopiesOf(library: Library, listed: ListedHistory): KeptCopies {
  const editions = library.copies.editionsOf(listed.ref)
  const shown = editions.find(({ copy }) => copy.copy === listed.copied?.copy) ?? editions.at(-1)
  return {
    time: shown?.copy.time ?? null,
    isFromBundle: listed.copied?.isForeign ?? false,
    others: otherCopiesOf(library, listed).map(({ time }) => time),
  }
}
