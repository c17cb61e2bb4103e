// The calls behind a review of diffs. Comments and viewed marks are written through `changeNotes`.
import type { EngineCalls } from '../../../shared/ipc.ts'
import type { Library } from '../../library/library.ts'
import { listedSet, pairIn } from '../../review/changes/change-set.ts'
import { hunkOrigins } from '../../review/changes/hunk-origins.ts'
import { reviewState } from '../../review/comments/review-state.ts'
import { pairsAt } from '../../review/files/at-node.ts'
import { bytesOf } from '../../review/files/content.ts'
import { textLines } from '../../review/files/moved-lines.ts'
import { promptOfReview } from '../reviewing.ts'
import type { ChosenFolders } from './chosen-folders.ts'
import type { CostlyWork } from './costly-work.ts'
import type { OpenHistories } from './open-histories.ts'

export function reviewCalls(
  library: Library,
  histories: OpenHistories,
  folders: ChosenFolders,
  costlyWork: CostlyWork,
): Pick<EngineCalls, 'reviewState' | 'reviewPrompt' | 'hunkOrigins' | 'linesBeforeChange' | 'linesBeforeStep'> {
  return {
    reviewState: (key, scope) =>
      costlyWork.run('review', async () => {
        const { listed, files } = await histories.whole(key)
        const { pairs } = await listedSet(files, scope, false)
        const { comments = [], status } = library.entries([listed])[0] ?? {}
        const { viewed = [], reviewedUpTo } = library.notes.stored(listed.ref) ?? {}
        return reviewState(files.tree, pairs, { comments, viewed, reviewedUpTo }, status === 'running')
      }),
    async reviewPrompt(key) {
      const { listed, files } = await histories.whole(key)
      return promptOfReview(library, listed, files, folders)
    },
    hunkOrigins: (key, scope, path) =>
      costlyWork.run('origins', async () => {
        const { files } = await histories.whole(key)
        return hunkOrigins(files, scope, pairIn(await listedSet(files, scope, false), path))
      }),
    async linesBeforeStep(key, node, path) {
      const [pair] = await pairsAt((await histories.whole(key)).files, node, path)
      return textLines(await bytesOf(pair?.before))
    },
    async linesBeforeChange(key, scope, path) {
      const { files } = await histories.whole(key)
      return textLines(await bytesOf(pairIn(await listedSet(files, scope, false), path).before))
    },
  }
}
