// Kept histories, notes and bundles, as the commands use them.
import { Refusal } from '../../shared/errors.ts'
import type { KeepResult, KeepSettings, Storage } from '../../shared/keeping.ts'
import type { LibraryEntry } from '../../shared/library.ts'
import type { NotesChange } from '../../shared/notes.ts'
import type { Finder, Paths } from '../library/finding.ts'
import { addKnownPlaces } from '../library/known-places.ts'
import type { Library } from '../library/library.ts'
import type { Restorer } from '../restore/index.ts'
import type { Restoring } from '../review/restoring.ts'
import { keepSettingsOf, setAutoKeep } from '../vault/copies/settings.ts'
import type { BundleOptions, PreparedBundle } from './bundling.ts'
import { type PreparedForget, planForget, planUnfinishedForget } from './forget.ts'
import { collectGarbageIfDue } from './garbage-collection.ts'
import { type KeepOptions, keepAll, keepOne } from './keep.ts'
import { changeNotesOf } from './notes.ts'
import { ownHistories } from './own-histories.ts'
import { planPutBack } from './put-back.ts'
import { storageOf } from './storage.ts'

export class KeepCommands {
  readonly #library: Library
  readonly #finder: Finder
  readonly #restorer: Restorer

  constructor(library: Library, finder: Finder, restorer: Restorer) {
    this.#library = library
    this.#finder = finder
    this.#restorer = restorer
  }

  /**
   * Keeps the named history with its family, or all histories if there is no name. A bundle is copied only if it is
   * named.
   */
  async keep(name: string | undefined, paths: Paths, options: KeepOptions = {}): Promise<KeepResult> {
    const library = this.#library
    if (name === undefined) this.#finder.warnOfOmitted(await this.#finder.stores(paths))
    const result =
      name === undefined
        ? await keepAll(library, paths ? library.all() : ownHistories(library), options)
        : await keepOne(library, (await this.#finder.history(name, paths)).listed, true, options)
    await collectGarbageIfDue(library.vault)
    return result
  }

  settings(): KeepSettings {
    return keepSettingsOf(this.#library.vault)
  }

  setAuto(isOn: boolean): void {
    setAutoKeep(this.#library.vault, isOn)
  }

  async planPutBack(name: string, paths: Paths): Promise<Restoring> {
    return planPutBack(this.#library, this.#restorer, (await this.#finder.history(name, paths)).listed)
  }

  async planForget(name: string, paths: Paths): Promise<PreparedForget> {
    const found = await this.#finder.history(name, paths).catch((error: unknown) => {
      const unfinished = error instanceof Refusal && planUnfinishedForget(this.#library, name)
      if (!unfinished) throw error
      return unfinished
    })
    return 'listed' in found ? planForget(this.#library, found.listed) : found
  }

  /** Returns the history's updated entry. */
  async changeNotes(name: string, paths: Paths, change: NotesChange | null): Promise<LibraryEntry> {
    const { listed, entry } = await this.#finder.history(name, paths)
    if (change) await changeNotesOf(this.#library, listed, change)
    return this.#library.entries([listed])[0] ?? entry
  }

  async storage(): Promise<Storage> {
    await addKnownPlaces(this.#library)
    await this.#library.summarize()
    return storageOf(this.#library)
  }

  async prepareBundle(name: string, paths: Paths, options?: BundleOptions): Promise<PreparedBundle> {
    const { listed } = await this.#finder.history(name, paths)
    return (await import('./bundling.ts')).prepareBundle(this.#library, listed, options)
  }
}
