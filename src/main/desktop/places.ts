// Opens places and remembers them.
import { app } from 'electron'
import { messageOf } from '../../shared/errors.ts'
import type { Emit } from '../../shared/ipc.ts'
import type { SettingsFile } from '../engine/settings-file.ts'
import type { EngineProcess } from './engine-process.ts'

export class Places {
  readonly #engine: EngineProcess
  readonly #settings: SettingsFile
  readonly #emit: Emit
  readonly #onChange: () => void
  readonly #listening = Promise.withResolvers<void>()

  constructor(engine: EngineProcess, settings: SettingsFile, emit: Emit, onChange: () => void) {
    this.#engine = engine
    this.#settings = settings
    this.#emit = emit
    this.#onChange = onChange
  }

  get recent(): string[] {
    return this.#settings.current.places
  }

  windowIsListening(): void {
    this.#listening.resolve()
  }

  async open(paths: readonly string[]): Promise<void> {
    await this.#listening.promise
    for (const path of paths) {
      try {
        const opened = await this.#engine.calls.openPlace(path)
        if (opened.histories > 0) {
          this.#remember([opened.path, ...this.recent.filter((place) => place !== opened.path)])
          app.addRecentDocument(opened.path)
        }
        this.#emit('opened', opened)
      } catch (error) {
        this.#emit('failure', messageOf(error))
      }
    }
  }

  async forget(place: string): Promise<void> {
    if (!this.recent.includes(place)) return
    this.#remember(this.recent.filter((other) => other !== place))
    await this.#engine.calls.forgetPlace(place)
  }

  #remember(places: string[]): void {
    this.#settings.update({ places })
    this.#emit('places', places)
    this.#onChange()
  }
}
