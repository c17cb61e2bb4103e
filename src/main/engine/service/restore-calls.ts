// The calls that plan and apply restores. The window can only apply the plan that it was last shown.
import { messageOf, Refusal } from '../../../shared/errors.ts'
import type { EngineCalls, PreparedPlan } from '../../../shared/ipc.ts'
import type { Library } from '../../library/library.ts'
import { Restorer } from '../../restore/index.ts'
import { diffBytes } from '../../review/files/content.ts'
import { textLines } from '../../review/files/moved-lines.ts'
import { planRestore, planRevert, type Restoring } from '../../review/restoring.ts'
import type { ChosenFolders } from './chosen-folders.ts'
import type { OpenHistories } from './open-histories.ts'
import type { Tasks } from './tasks.ts'

type RestoreCalls =
  | 'projectFolder'
  | 'planRestore'
  | 'planRevert'
  | 'planPutBack'
  | 'planFromJournal'
  | 'planDiff'
  | 'linesBeforePlan'
  | 'applyPlan'
  | 'pastRestores'

export function restoreCalls(
  library: Library,
  histories: OpenHistories,
  tasks: Tasks,
  folders: ChosenFolders,
): Pick<EngineCalls, RestoreCalls> {
  const restorer = new Restorer(library.options.home)
  let offered: { id: number; restoring: Restoring } | null = null
  // Not from zero: a plan that the window got from an engine that has since died must not match a new one.
  let lastId = Date.now()

  async function offer(prepare: () => Promise<Restoring>): Promise<PreparedPlan> {
    const id = ++lastId
    const restoring = await prepare()
    if (id === lastId) offered = { id, restoring }
    return { id, plan: restoring.plan }
  }

  function offeredPlan(id: number): Restoring {
    if (offered?.id !== id) throw new Refusal('That preview is out of date. Open it again.')
    return offered.restoring
  }

  return {
    async projectFolder(key) {
      const { listed, files } = await histories.whole(key)
      return folders.prepare(listed, files)
    },
    planRevert: (key, target, inChosenFolder) =>
      offer(async () => {
        const { listed, files } = await histories.whole(key)
        return planRevert(library, restorer, listed, files, {
          ...target,
          folder: inChosenFolder ? folders.required(key) : null,
        })
      }),
    planRestore: (key, { inChosenFolder, ...choice }) =>
      offer(async () => {
        const { listed, files } = await histories.whole(key)
        return planRestore(library, restorer, listed, files, {
          ...choice,
          folder: inChosenFolder ? folders.required(key) : null,
        })
      }),
    planPutBack: (key) =>
      offer(async () => {
        const { listed } = await histories.get(key)
        return (await import('../../keep/put-back.ts')).planPutBack(library, restorer, listed)
      }),
    planFromJournal: (restore, action) =>
      offer(() => (action === 'undo' ? restorer.prepareUndo(restore) : restorer.prepareFinish(restore))),
    async planDiff(plan, path, insist) {
      try {
        const { disk, wanted } = await offeredPlan(plan).contents(path)
        return diffBytes(disk, wanted, insist)
      } catch (error) {
        return { type: 'unavailable', reason: messageOf(error) }
      }
    },
    linesBeforePlan: async (plan, path) => textLines((await offeredPlan(plan).contents(path)).disk),
    applyPlan: (plan, paths) =>
      tasks.run('restore', async (report) => {
        const restoring = offeredPlan(plan)
        const result = await restoring.apply(paths, (done, total) => report('Restoring', done / total))
        offered = null
        return { ...result, followUp: restoring.followUp?.(result.changed) ?? [] }
      }),
    pastRestores: () => restorer.list(),
  }
}
