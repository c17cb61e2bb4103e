// What every command starts from: a library of the stores that it was pointed at.
import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import { Refusal } from '../../shared/errors.ts'
import type { LibraryEntry } from '../../shared/library.ts'
import type { Problem } from '../../shared/model.ts'
import { nest } from '../../shared/nesting.ts'
import { codecOf } from '../codecs/index.ts'
import { Tree } from '../engine/history/tree.ts'
import { addKnownPlaces } from '../engine/known-places.ts'
import { searchedPaths, worthReporting } from '../engine/omitted.ts'
import { SOURCES } from '../engine/sources.ts'
import { someOf } from '../history/labels.ts'
import { withOmissions } from '../io/omissions.ts'
import { SEARCH_LIMITS } from '../library/discover.ts'
import type { Library, ListedHistory } from '../library/library.ts'
import { warn } from './terminal.ts'

const MOST_LISTED = 8

export interface CommonOptions {
  in?: string[]
  json?: boolean
}

interface Named {
  listed: ListedHistory
  entry: LibraryEntry
  omitted: Problem[]
}

export interface Opened {
  listed: ListedHistory
  entry: LibraryEntry
  tree: Tree
}

function nothingFound(paths: readonly string[] | undefined): string {
  const where = paths ? `in or for ${paths.map((path) => resolve(path)).join(', ')}` : 'in the default stores'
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

function warnOfOmitted(omitted: readonly Problem[]): void {
  const messages = omitted.map(({ message }) => message)
  for (const message of someOf(messages, MOST_LISTED)) warn(message)
}

export async function loadPlaces(library: Library, options: CommonOptions): Promise<void> {
  warnOfOmitted(await findStores(library, options))
}

function ambiguous(what: string, ids: readonly string[]): Refusal {
  return new Refusal(`${ids.length} histories ${what}:\n  ${someOf(ids, MOST_LISTED).join('\n  ')}`)
}

/** By id or, failing that, by a unique prefix. Of several copies of one history, the newest. */
async function findById(library: Library, id: string): Promise<LibraryEntry> {
  const exact = library.all().filter(({ ref }) => ref.id === id)
  const matches = exact.length > 0 ? exact : library.all().filter(({ ref }) => id !== '' && ref.id.startsWith(id))
  const ids = [...new Set(matches.map(({ ref }) => ref.id))]
  if (ids.length > 1) throw ambiguous(`have ids that start with ${id}`, ids)
  await library.summarize(matches)
  const [newest] = library.entries(matches)
  if (!newest) throw new Refusal(`No history has the id ${id}. \`backtrail list\` shows them all.`)
  if (matches.length > 1)
    warn(`${matches.length} stores hold ${newest.id}. Reading ${newest.path}; use --in for another.`)
  return newest
}

/** The one history that `path` gave the library, its children aside. */
async function findOnly(library: Library, path: string): Promise<LibraryEntry> {
  await library.summarize()
  const roots = nest(library.entries()).flatMap(([, histories]) => histories.map(({ entry }) => entry))
  const ids = roots.map(({ id }) => id)
  if (ids.length > 1) throw ambiguous(`are in ${path}. Name one`, ids)
  if (!roots[0]) throw new Refusal(`${path} holds no history.`)
  return roots[0]
}

/** `name` is an id, the start of one, or the path of one history. */
export async function findHistory(library: Library, name: string, options: CommonOptions): Promise<Named> {
  const isPath = !options.in && /[\\/.]/.test(name) && existsSync(name)
  const omitted = await findStores(library, isPath ? { in: [name] } : options)
  warnOfOmitted(omitted)
  const entry = await (isPath ? findOnly(library, name) : findById(library, name))
  return { listed: library.get(entry.key) as ListedHistory, entry, omitted }
}

export async function openHistory(library: Library, name: string, options: CommonOptions): Promise<Opened> {
  const { listed, entry, omitted } = await findHistory(library, name, options)
  const [history, omissions] = await withOmissions(() => codecOf(listed.ref).open(listed.ref))
  warnOfOmitted(worthReporting(omissions, searchedPaths(library), [...omitted, ...history.graph.problems]))
  return { listed, entry, tree: new Tree(history) }
}
