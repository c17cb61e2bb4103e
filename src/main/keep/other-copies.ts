import { Refusal } from '../../shared/errors.ts'
import type { KeptCopies, OtherCopy } from '../../shared/keeping.ts'
import { startsAlike, statOf } from '../io/files.ts'
import { mountedPath, originalPath } from '../io/mounts.ts'
import type { Library } from '../library/library.ts'
import type { ListedHistory } from '../library/listed-history.ts'

/** Whether a transcript no longer starts with its copy, as after a rewind that cut it. */
function wasCutSince(path: string, copyRoot: string): boolean {
  const copied = mountedPath(copyRoot, path)
  const size = path.endsWith('.jsonl') ? statOf(copied)?.size : undefined
  try {
    return size !== undefined && !startsAlike(path, copied, size)
  } catch (error) {
    if (error instanceof Refusal) return false
    throw error
  }
}

/**
 * The older copies that were kept because the history was truncated or rewritten. The latest copy is not listed if the
 * agent's own history continues it.
 */
export function otherCopiesOf(library: Library, { ref, copied }: ListedHistory): OtherCopy[] {
  const historyCopies = library.copies.copiesOf(ref)
  const isRoot = historyCopies.some(({ copy, member }) => copy.members[0] === member)
  const path = originalPath(ref.path)
  const shown = copied ?? historyCopies.findLast(({ member }) => member[1] === path)?.copy ?? historyCopies.at(-1)?.copy
  if (!isRoot || (copied && !copied.copy)) return []
  return historyCopies.flatMap(({ copy }) => {
    const { root } = library.copies.placeOf(copy)
    const isOther = copy.copy !== shown?.copy || (!copied && wasCutSince(path, root))
    return isOther ? { path: root, time: copy.time } : []
  })
}

export function keptCopiesOf(library: Library, listed: ListedHistory): KeptCopies {
  const historyCopies = library.copies.copiesOf(listed.ref)
  const shown = historyCopies.find(({ copy }) => copy.copy === listed.copied?.copy) ?? historyCopies.at(-1)
  return {
    time: shown?.copy.time ?? null,
    isFromBundle: listed.copied?.isForeign ?? false,
    others: otherCopiesOf(library, listed).map(({ time }) => time),
  }
}
