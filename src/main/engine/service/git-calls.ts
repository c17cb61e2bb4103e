// The calls that report what git knows of an open history.
import type { EngineCalls } from '../../../shared/ipc.ts'
import type { Library } from '../../library/library.ts'
import { listedSet } from '../../review/changes/change-set.ts'
import { gitStatusOf } from '../../review/git/status.ts'
import type { CostlyWork } from './costly-work.ts'
import type { OpenHistories } from './open-histories.ts'

export function gitCalls(
  library: Library,
  histories: OpenHistories,
  costlyWork: CostlyWork,
): Pick<EngineCalls, 'gitStatus' | 'commitPlaces'> {
  return {
    async gitStatus(key, withUncommitted) {
      const { files } = await histories.whole(key)
      const { host } = library.options
      if (!withUncommitted || !(await files.git()).files) return gitStatusOf(files, null, host)
      return costlyWork.run('git', async () =>
        gitStatusOf(files, (await listedSet(files, { of: 'history' }, false)).pairs, host),
      )
    },
    async commitPlaces(key, leaf) {
      const { files } = await histories.whole(key)
      const commits = await (await files.git()).commits()
      const { pages } = await histories.get(key)
      const branch = pages.branch(leaf)
      return commits.flatMap((commit) => {
        const position = branch.positionOf(pages.tree.find(commit.node) ?? -1)
        return position < 0 || commit.amendedBy ? [] : { ...commit, x: branch.xOf(position) }
      })
    },
  }
}
