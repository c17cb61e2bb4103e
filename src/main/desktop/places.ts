// Opens places (the folders and files that the user picks) and remembers them in the settings.

import { app } from 'electron'
import { messageOf } from '../../shared/errors.ts'
import type { Emit } from '../../shared/ipc.ts'
import type { OpenedPlace, OpenResult } from '../../shared/library.ts'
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
  #forgotten: string | undefined

  constructor(engine: EngineProcess, settings: SettingsFile, emit: Emit, onChange: () => void) {
    this.#engine = engine
    this.#settings = settings
    this.#emit = emit
    this.#onChange = onChange
  }

  get recent(): string[] {
    return this.#settings.current.places
  }

  /** Lets pending `open` calls proceed. Returns whether there were any. */
  windowIsListening(): boolean {
    this.#listening.resolve()
    return this.#waiting > 0
  }

  /** Each target is a path or a backtrail:// link. */
  async open(targets: readonly string[]): Promise<void> {
    this.#waiting += targets.length
    await this.#listening.promise
    this.#waiting = 0
    const opened: OpenResult = { places: [], failures: [] }
    for (const target of targets) {
      try {
        if (isLink(target)) this.#follow(target)
        else opened.places.push(await this.#openPath(target))
      } catch (error) {
        opened.failures.push(messageOf(error))
      }
    }
    if (opened.places.length + opened.failures.length > 0) this.#emit('opened', opened)
  }

  async forget(place: string): Promise<void> {
    if (!this.recent.includes(place)) return
    this.#forgotten = place
    this.#remember(this.recent.filter((other) => other !== place))
    await this.#engine.calls.forgetPlace(place)
  }

  async rememberAgain(): Promise<void> {
    if (this.#forgotten !== undefined) await this.open([this.#forgotten])
  }

  #follow(link: string): void {
    const address = addressOf(link)
    if (address) this.#emit('link', address)
    else this.#emit('failure', notALink(link))
  }

  async #openPath(path: string): Promise<OpenedPlace> {
    const opened = await this.#engine.calls.openPlace(path)
    if (opened.histories > 0) {
      this.#remember([opened.path, ...this.recent.filter((place) => place !== opened.path)])
      app.addRecentDocument(opened.path)
    }
    return opened
  }

  #remember(places: string[]): void {
    this.#settings.update({ places })
    this.#emit('places', places)
    this.#onChange()
  }
}
