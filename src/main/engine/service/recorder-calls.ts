// The calls that show and switch the recorder. The window can only apply the change that it was last shown.
import { Refusal } from '../../../shared/errors.ts'
import type { EngineCalls } from '../../../shared/ipc.ts'
import type { Library } from '../../library/library.ts'
import { repairRecorderAtStart } from '../recording/at-start.ts'
import type { RecorderCommands } from '../recording/commands.ts'
import type { PlannedSettings } from '../recording/installs.ts'
import type { CostlyWork } from './costly-work.ts'
import type { OpenHistories } from './open-histories.ts'

type RecorderCalls = Pick<
  EngineCalls,
  | 'recorderStatus'
  | 'planRecorder'
  | 'applyRecorder'
  | 'setRecorderLimits'
  | 'coverage'
  | 'whyUnrecorded'
  | 'recorderFaults'
>

export function recorderCalls(library: Library, histories: OpenHistories, costlyWork: CostlyWork): RecorderCalls {
  const repair = (): Promise<void> => repairRecorderAtStart(library.options)
  const repaired = repair()
  async function recording(): Promise<RecorderCommands> {
    await repaired
    return new (await import('../recording/commands.ts')).RecorderCommands(library.options)
  }
  let offered: PlannedSettings | undefined
  return {
    recorderStatus: async () => (await recording()).status(),
    async planRecorder(isOn, sources) {
      offered = undefined
      offered = await (await recording()).plan(isOn, sources)
      return offered.changes
    },
    async applyRecorder() {
      if (!offered) throw new Refusal('That preview is out of date. Open it again.')
      await offered.apply()
    },
    setRecorderLimits: async (limits) => (await recording()).setLimits(limits),
    async coverage(key) {
      const { files } = await histories.whole(key)
      return costlyWork.run('coverage', () => files.coverage())
    },
    async whyUnrecorded(key) {
      const { listed, pages, files } = await histories.whole(key)
      await repaired
      return (await import('../recording/unrecorded.ts')).whyUnrecorded(library, listed, { tree: pages.tree, files })
    },
    async recorderFaults() {
      // The window can stay open for weeks, in which the launcher can break.
      await repaired.then(repair)
      return (await import('../recording/faults.ts')).recorderFaults(library)
    },
  }
}
