import { messageOf } from '../../shared/errors.ts'
import type { Emit } from '../../shared/ipc.ts'
import { readSettings, type Settings, updateSettings } from '../library/settings.ts'

const SETTLE_MS = 2000

/**
 * Holds the settings in memory and writes changes to disk. A failed write is reported, and the window keeps working.
 */
export class SettingsFile {
  current: Settings
  readonly #home: string
  readonly #emit: Emit
  #unsaved: Partial<Settings> = {}
  #saving: NodeJS.Timeout | undefined

  constructor(home: string, emit: Emit) {
    this.current = readSettings(home)
    this.#home = home
    this.#emit = emit
  }

  /**
   * A debounced `update`, for values that change during a drag. Any `update`, as when the window closes, also writes
   * them.
   */
  updateSoon(change: Partial<Settings>): void {
    this.current = { ...this.current, ...change }
    this.#unsaved = { ...this.#unsaved, ...change }
    clearTimeout(this.#saving)
    this.#saving = setTimeout(() => this.update({}), SETTLE_MS)
  }

  update(change: Partial<Settings>): void {
    this.current = { ...this.current, ...change }
    clearTimeout(this.#saving)
    try {
      updateSettings(this.#home, { ...this.#unsaved, ...change })
      this.#unsaved = {}
    } catch (error) {
      this.#emit('failure', `The settings could not be saved: ${messageOf(error)}`)
    }
  }
}
