import { messageOf } from '../../shared/errors.ts'
import type { Emit } from '../../shared/ipc.ts'
import { readSettings, type Settings, updateSettings } from '../library/settings.ts'

const SETTLE_MS = 2000

/** The settings in memory, written through. A disk that refuses them is reported, and the window goes on. */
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

  /** For what changes with every move. The next `update` writes it too, as when the window closes. */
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
