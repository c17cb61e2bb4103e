// The recorder, as the commands and the window use it.
import type { RecorderLimits, RecorderStatus } from '../../../shared/recording.ts'
import { CODECS } from '../../codecs/index.ts'
import type { Host } from '../../io/host.ts'
import { collectGarbage } from '../../keep/garbage-collection.ts'
import { setLimits } from '../../recorder/expiry.ts'
import { isCollectionDue } from '../../recorder/hook.ts'
import { Recorder } from '../../recorder/recorder.ts'
import { Vault } from '../../vault/vault.ts'
import { startBackgroundJob } from './background.ts'
import { type PlannedSettings, planSettings } from './installs.ts'
import { recorderStatus } from './status.ts'

export class RecorderCommands {
  readonly #host: Host
  readonly #home: string

  /** `home` is Backtrail's own folder. */
  constructor({ host, home }: { host: Host; home: string }) {
    this.#host = host
    this.#home = home
  }

  status(): Promise<RecorderStatus> {
    return recorderStatus(this.#host, this.#home)
  }

  plan(isOn: boolean, sources: readonly string[]): Promise<PlannedSettings> {
    return planSettings(this.#host, this.#home, isOn, sources)
  }

  /** Recordings that exceed the new limits are deleted immediately. */
  async setLimits(change: Partial<RecorderLimits>): Promise<void> {
    const vault = new Vault(this.#home)
    setLimits(vault, change)
    await collectGarbage(vault)
  }

  /** Records `root` while `act` runs. `act` runs even if recording fails. */
  async during<T>(root: string, warn: (message: string) => void, act: () => Promise<T>): Promise<T> {
    const stores = CODECS.flatMap((codec) => codec.defaultPlaces(this.#host))
    const recorder = new Recorder(this.#host, this.#home, stores)
    const run = new (await import('../../recorder/run.ts')).Run(recorder, root)
    const declined = await run.start()
    if (declined) warn(`backtrail: Not recording. ${declined}`)
    try {
      return await act()
    } finally {
      const gap = await run.end()
      if (gap) warn(`backtrail: The last snapshot is missing. ${gap}`)
      if (!declined && isCollectionDue(recorder.vault.folder)) startBackgroundJob(this.#home, ['tidy'])
    }
  }
}
