// The calls for kept histories, notes and bundles. The window can only carry out the plan that it was last shown.
import { setTimeout } from 'node:timers/promises'
import { Refusal } from '../../../shared/errors.ts'
import type { EngineCalls } from '../../../shared/ipc.ts'
import type { PreparedBundle } from '../../keep/bundling.ts'
import type { PreparedForget } from '../../keep/forget.ts'
import type { KeepOptions } from '../../keep/keep.ts'
import { keptCopiesOf, otherCopiesOf } from '../../keep/other-copies.ts'
import { ownHistories } from '../../keep/own-histories.ts'
import { keepSettingsOf } from '../../vault/copies/settings.ts'
import type { PathCalls } from './path-calls.ts'
import type { Tasks } from './tasks.ts'
import { FIRST_SCREEN_MS, type WatchedLibrary } from './watched-library.ts'

type KeepCalls = Pick<
  EngineCalls & PathCalls,
  | 'keepOffer'
  | 'setAutoKeep'
  | 'keep'
  | 'keptCopies'
  | 'otherCopy'
  | 'storage'
  | 'changeNotes'
  | 'planForget'
  | 'forget'
  | 'planBundle'
  | 'saveBundleTo'
>

function offeredFor<Plan>(key: string, offered: [key: string, Plan] | undefined): Plan {
  if (offered?.[0] !== key) throw new Refusal('That preview is out of date. Open it again.')
  return offered[1]
}

export function keepCalls(watched: WatchedLibrary, tasks: Tasks): KeepCalls {
  const { library, backgroundWork, loaded } = watched
  let pendingForget: [string, PreparedForget] | undefined
  let bundle: [string, PreparedBundle] | undefined

  const withProgress = <T>(
    task: 'export' | 'keep',
    label: string,
    work: (progress: KeepOptions) => Promise<T>,
  ): Promise<T> =>
    tasks.run(task, (report, signal) => {
      report(label, null)
      return work({ signal, onProgress: (fraction) => report(label, fraction) })
    })

  return {
    async keepOffer() {
      if (keepSettingsOf(library.vault).offered) return null
      await loaded
      await setTimeout(FIRST_SCREEN_MS)
      await library.workers.whenUnpaused()
      return (await import('../../keep/offer.ts')).keepOffer(library)
    },
    setAutoKeep: async (isOn) => backgroundWork.setAuto(isOn),
    async keep(key) {
      await loaded
      if (key === null) return backgroundWork.keep(ownHistories(library))
      const { keepOne } = await import('../../keep/keep.ts')
      return backgroundWork.enqueue(() =>
        withProgress('keep', 'Keeping', (progress) => keepOne(library, watched.listed(key), true, progress)),
      )
    },
    keptCopies: async (key) => keptCopiesOf(library, watched.listed(key)),
    async otherCopy(key, time) {
      const copy = otherCopiesOf(library, watched.listed(key)).find((each) => each.time === time)
      if (!copy) throw new Refusal('That copy has been deleted.')
      return copy.path
    },
    async storage() {
      await loaded
      return (await import('../../keep/storage.ts')).storageOf(library)
    },
    async changeNotes(key, change) {
      const { changeNotesOf } = await import('../../keep/notes.ts')
      await changeNotesOf(library, watched.listed(key), change)
    },
    async planForget(key) {
      await loaded
      pendingForget = [key, await (await import('../../keep/forget.ts')).planForget(library, watched.listed(key))]
      return pendingForget[1].plan
    },
    async forget(key) {
      const { apply } = offeredFor(key, pendingForget)
      pendingForget = undefined
      await backgroundWork.enqueue(apply)
    },
    planBundle: (key, withUnchanged) =>
      withProgress('export', 'Looking for secrets', async (progress) => {
        const { prepareBundle } = await import('../../keep/bundling.ts')
        bundle = [key, await prepareBundle(library, watched.listed(key), { ...progress, withUnchanged })]
        return bundle[1].plan
      }),
    saveBundleTo: (key, path) =>
      withProgress('export', 'Exporting', (progress) => offeredFor(key, bundle).saveAs(path, progress)),
  }
}
