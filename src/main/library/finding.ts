// Resolves the paths and the name that the user typed to histories.
import { resolve } from 'node:path'
import { Refusal } from '../../shared/errors.ts'
import type { LibraryEntry } from '../../shared/library.ts'
import { addressOf, isLink, notALink } from '../../shared/links.ts'
import type { Problem } from '../../shared/model.ts'
import { nest } from '../../shared/nesting.ts'
import { someOf } from '../history/labels.ts'
import { statOf } from '../io/files.ts'
import { withOmissions } from '../io/omissions.ts'
import { SEARCH_LIMITS } from './discover.ts'
import { addKnownPlaces } from './known-places.ts'
import type { Library } from './library.ts'
import type { ListedHistory } from './listed-history.ts'
import { searchedPaths, worthReporting } from './omitted.ts'
import { SOURCES } from './sources.ts'

const MOST_LISTED = 8

export type Warn = (message: string) => void

/** The stores, folders or files to read. Undefined means every known store. */
export type Paths = readonly string[] | undefined

export interface ResolvedHistory {
  listed: ListedHistory
  entry: LibraryEntry
  omitted: Problem[]
}

function nothingFound(paths: Paths): string {
  const where = paths ? `in or for ${paths.map((path) => resolve(path)).join(', ')}` : 'in the agents’ default folders'
  return [
    `No history was found ${where}. Backtrail looked for:`,
    ...SOURCES.map(({ name, lookedFor }) => `  ${name}: ${lookedFor}`),
  ].join('\n')
}

function ambiguous(what: string, ids: readonly string[]): Refusal {
  return new Refusal(`${ids.length} histories ${what}:\n  ${someOf(ids, MOST_LISTED).join('\n  ')}`)
}

export class Finder {
  readonly #library: Library
  readonly #warn: Warn

  constructor(library: Library, warn: Warn) {
    this.#library = library
    this.#warn = warn
  }

  /** Adds the stores to the library. Returns the paths that could not be read, which may hold more histories. */
  async stores(paths: Paths): Promise<Problem[]> {
    const [, omissions] = await withOmissions(() => this.#addPlaces(paths))
    const omitted = worthReporting(omissions, searchedPaths(this.#library))
    if (this.#library.all().length + omitted.length === 0) this.#warn(nothingFound(paths))
    return omitted
  }

  /** `name` is an id, a prefix of an id, a link, or the path of one history. */
  async history(name: string, paths: Paths): Promise<ResolvedHistory> {
    const address = addressOf(name)
    if (isLink(name) && !address) throw new Refusal(notALink(name))
    const isPath = !paths && /[\\/.]/.test(name) && statOf(name) !== null
    const omitted = await this.stores(isPath ? [name] : paths)
    this.warnOfOmitted(omitted)
    const entry = await (isPath ? this.#only(name) : this.#byId(address?.id ?? name, address?.source))
    return { listed: this.#library.get(entry.key) as ListedHistory, entry, omitted }
  }

  warnOfOmitted(omitted: readonly Problem[]): void {
    const messages = omitted.map(({ message }) => message)
    for (const message of someOf(messages, MOST_LISTED)) this.#warn(message)
  }

  async #addPlaces(paths: Paths): Promise<void> {
    if (!paths) await addKnownPlaces(this.#library)
    for (const path of paths ?? []) {
      const { cutShort } = await this.#library.add(path)
      if (cutShort)
        this.#warn(
          `The search of ${path} stopped at ${SEARCH_LIMITS.depth} levels or ${SEARCH_LIMITS.folders} folders. To find more, open a folder that is closer to the histories.`,
        )
    }
  }

  /**
   * Finds a history by its id, or else by a unique prefix. If several stores have the history, returns the newest copy.
   */
  async #byId(id: string, source?: string): Promise<LibraryEntry> {
    const library = this.#library
    const all = library.all().filter(({ ref }) => ref.source === (source ?? ref.source))
    const exact = all.filter(({ ref }) => ref.id === id)
    const matches = exact.length > 0 ? exact : all.filter(({ ref }) => id !== '' && ref.id.startsWith(id))
    const ids = [...new Set(matches.map(({ ref }) => ref.id))]
    if (ids.length > 1) throw ambiguous(`have ids that start with ${id}`, ids)
    await library.summarize(matches)
    const [newest] = library.entries(matches)
    if (!newest) throw new Refusal(`No history has the id ${id}. \`backtrail list\` shows them all.`)
    if (matches.length > 1)
      this.#warn(`${matches.length} stores contain ${newest.id}. Reading ${newest.path}; use --in for another.`)
    return newest
  }

  /** The single top-level history that was found at `path`. Throws if there is none, or more than one. */
  async #only(path: string): Promise<LibraryEntry> {
    await this.#library.summarize()
    const roots = nest(this.#library.entries()).flatMap(([, histories]) => histories.map(({ entry }) => entry))
    const ids = roots.map(({ id }) => id)
    if (ids.length > 1) throw ambiguous(`are in ${path}. Name one`, ids)
    if (!roots[0]) throw new Refusal(`${path} contains no history.`)
    return roots[0]
  }
}
