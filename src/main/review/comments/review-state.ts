// Sets the user's comments and viewed marks against the changes of one scope.
import type { FileVersions, ReviewComment, ReviewState } from '../../../shared/review.ts'
import type { Side } from '../../../shared/views.ts'
import type { FilePair } from '../../files/pairs.ts'
import { existing, isExecutable } from '../../files/snapshot.ts'
import type { HistoryTree } from '../../history/tree.ts'
import { sha256 } from '../../io/files.ts'
import { mapPaced } from '../../io/pacing.ts'
import { isViewed } from '../../vault/review-notes.ts'
import { bytesOf } from '../files/content.ts'
import { findLines, textLines } from '../files/moved-lines.ts'

const HASH_DIGITS = 20

/** Content that is not known is identified by the calls that changed it, so that one more call gives another version. */
async function versionOf(pair: FilePair, side: Side): Promise<string> {
  const bytes = pair.unknown?.[side] ? undefined : await bytesOf(pair[side]).catch(() => undefined)
  if (bytes === null) return 'absent'
  const file = existing(pair[side])
  if (bytes) return sha256(bytes).slice(0, HASH_DIGITS) + (file && isExecutable(file) ? '+x' : '')
  const calls = pair.calls().map(({ record, label }) => [record, label])
  return sha256(JSON.stringify([side, file?.version, calls])).slice(0, HASH_DIGITS)
}

async function lineOf({ side, from, quote }: ReviewComment, pair: FilePair | undefined): Promise<number | null> {
  if (!pair) return null
  if (pair.unknown || quote.length === 0) return from
  return findLines(textLines(await bytesOf(pair[side]).catch(() => null)), quote, from)
}

/** The last step of a running history may change more files, so a review cannot cover it yet. */
function lastCompleteNode(tree: HistoryTree, isRunning: boolean): string | null {
  const { head } = tree.history.graph
  return head !== null && isRunning ? tree.node(head).parent : head
}

export async function reviewState(
  tree: HistoryTree,
  pairs: readonly FilePair[],
  review: { comments: readonly ReviewComment[]; viewed: readonly FileVersions[]; reviewedUpTo?: string },
  isRunning: boolean,
): Promise<ReviewState> {
  const files = await mapPaced(pairs, async (pair) => {
    const versions = { path: pair.path, before: await versionOf(pair, 'before'), after: await versionOf(pair, 'after') }
    return { ...versions, isViewed: isViewed(review.viewed, versions) }
  })
  const pairOf = ({ path }: ReviewComment): FilePair | undefined =>
    pairs.find((pair) => pair.path === path) ?? pairs.find((pair) => pair.from === path)
  const lines = await mapPaced(review.comments, async (comment) => [comment.id, await lineOf(comment, pairOf(comment))])
  const { reviewedUpTo } = review
  return {
    files,
    lines: Object.fromEntries(lines),
    reviewedUpTo: reviewedUpTo !== undefined && tree.find(reviewedUpTo) !== undefined ? reviewedUpTo : null,
    lastCompleteNode: lastCompleteNode(tree, isRunning),
  }
}
