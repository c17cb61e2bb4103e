// What every command starts from: a library of the stores that it was pointed at.
import { Refusal } from '../../shared/errors.ts'
import type { LibraryEntry } from '../../shared/library.ts'
import type { Problem } from '../../shared/model.ts'
import { someOf } from '../codecs/common/labels.ts'
import { withOmissions } from '../codecs/common/omissions.ts'
import { codecOf } from '../codecs/index.ts'
import { Tree } from '../engine/history/tree.ts'
import { addKnownPlaces } from '../engine/known-places.ts'
import { searchedPaths, worthReporting } from '../engine/omitted.ts'
import { SOURCES } from '../engine/sources.ts'
import { SEARCH_LIMITS } from '../library/discover.ts'
import type { Library, Shelved } from '../library/library.ts'
import { warn } from './terminal.ts'

const MOST_LISTED = 8

export interface CommonOptions {
  in?: string[]
  json?: boolean
}

export interface Opened {
  shelved: Shelved
  entry: LibraryEntry
  tree: Tree
}

function nothingFound(paths: readonly string[] | undefined): string {
  const where = paths ? `in or for ${paths.join(', ')}` : 'in the default stores'
  return [
    `No history was found ${where}. Backtrail looked for:`,
    ...SOURCES.map(({ name, lookedFor }) => `  ${name}: ${lookedFor}`),
  ].join('\n')
}

async function addPlaces(library: Library, paths: readonly string[] | undefined): Promise<void> {
  if (!paths) await addKnownPlaces(library)
  for (const path of paths ?? []) {
    const { cutShort } = await library.add(path)
    if (cutShort)
      warn(
        `The search of ${path} stopped at ${SEARCH_LIMITS.depth} levels or ${SEARCH_LIMITS.folders} folders. Name a folder nearer the store to see more.`,
      )
  }
}

/** Fills the library. Gives what had to be passed over, which may hold more histories. */
export async function findStores(library: Library, options: CommonOptions): Promise<Problem[]> {
  const [, omissions] = await withOmissions(() => addPlaces(library, options.in))
  const omitted = worthReporting(omissions, searchedPaths(library))
  if (library.all().length + omitted.length === 0) warn(nothingFound(options.in))
  return omitted
}

export function warnOfOmitted(omitted: readonly Problem[]): void {
  const messages = omitted.map(({ message }) => message)
  for (const message of someOf(messages, MOST_LISTED)) warn(message)
}

export async function loadPlaces(library: Library, options: CommonOptions): Promise<void> {
  warnOfOmitted(await findStores(library, options))
}

/** By id or, failing that, by a unique prefix. Of several copies of one history, the newest. */
export async function findHistory(library: Library, id: string): Promise<Shelved> {
  const exact = library.all().filter(({ ref }) => ref.id === id)
  const matches = exact.length > 0 ? exact : library.all().filter(({ ref }) => id !== '' && ref.id.startsWith(id))
  const ids = [...new Set(matches.map(({ ref }) => ref.id))]
  if (ids.length > 1)
    throw new Refusal(
      `${ids.length} histories have ids that start with ${id}:\n  ${someOf(ids, MOST_LISTED).join('\n  ')}`,
    )
  await library.summarize(matches)
  const [newest] = library.entries(matches)
  if (!newest) throw new Refusal(`No history has the id ${id}. \`backtrail list\` shows them all.`)
  if (matches.length > 1)
    warn(`${matches.length} stores hold ${newest.id}. Reading ${newest.path}; use --in for another.`)
  return library.get(newest.key) as Shelved
}

export async function openHistory(library: Library, id: string, options: CommonOptions): Promise<Opened> {
  const omitted = await findStores(library, options)
  warnOfOmitted(omitted)
  const shelved = await findHistory(library, id)
  const [history, omissions] = await withOmissions(() => codecOf(shelved.ref).open(shelved.ref))
  warnOfOmitted(worthReporting(omissions, searchedPaths(library), [...omitted, ...history.graph.problems]))
  const tree = new Tree(history)
  return { shelved, entry: library.entries([shelved])[0] as LibraryEntry, tree }
}
