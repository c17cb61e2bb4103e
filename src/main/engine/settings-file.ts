import { messageOf } from '../../shared/errors.ts'
import type { Emit } from '../../shared/ipc.ts'
import { readSettings, type Settings, updateSettings } from '../library/settings.ts'

/** The settings in memory, written through. A disk that refuses them is reported, and the window goes on. */
export class SettingsFile {
  current: Settings
  readonly #home: string
  readonly #emit: Emit

  constructor(home: string, emit: Emit) {
    this.current = readSettings(home)
    this.#home = home
    this.#emit = emit
  }

  update(change: Partial<Settings>): void {
    this.current = { ...this.current, ...change }
    try {
      updateSettings(this.#home, change)
    } catch (error) {
      this.#emit('failure', `The settings could not be saved: ${messageOf(error)}`)
    }
  }
}
