// Opens places and remembers them.
import { app } from 'electron'
import { messageOf } from '../../shared/errors.ts'
import type { Emit } from '../../shared/ipc.ts'
import { addressOf, isLink, notALink } from '../../shared/links.ts'
import type { SettingsFile } from '../engine/settings-file.ts'
import type { EngineProcess } from './engine-process.ts'

export class Places {
  readonly #engine: EngineProcess
  readonly #settings: SettingsFile
  readonly #emit: Emit
  readonly #onChange: () => void
  readonly #listening = Promise.withResolvers<void>()
  #waiting = 0

  constructor(engine: EngineProcess, settings: SettingsFile, emit: Emit, onChange: () => void) {
    this.#engine = engine
    this.#settings = settings
    this.#emit = emit
    this.#onChange = onChange
  }

  get recent(): string[] {
    return this.#settings.current.places
  }

  /** Says whether something was waiting to be opened. */
  windowIsListening(): boolean {
    this.#listening.resolve()
    return this.#waiting > 0
  }

  /** Each is a path or a link. */
  async open(targets: readonly string[]): Promise<void> {
    this.#waiting += targets.length
    await this.#listening.promise
    this.#waiting = 0
    for (const target of targets) {
      try {
        if (isLink(target)) this.#follow(target)
        else await this.#openPath(target)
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

  #follow(link: string): void {
    const address = addressOf(link)
    if (address) this.#emit('link', address)
    else this.#emit('failure', notALink(link))
  }

  async #openPath(path: string): Promise<void> {
    const opened = await this.#engine.calls.openPlace(path)
    if (opened.histories > 0) {
      this.#remember([opened.path, ...this.recent.filter((place) => place !== opened.path)])
      app.addRecentDocument(opened.path)
    }
    this.#emit('opened', opened)
  }

  #remember(places: string[]): void {
    this.#settings.update({ places })
    this.#emit('places', places)
    this.#onChange()
  }
}
