// Every codec in the list, with what the shared tests need to know of it. A codec that lacks any of it fails them all.
import { cpSync, existsSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { CODECS } from '../codecs/index.ts'
import { fixtureNames, unpack } from './fixtures.ts'

/** What codecs/SOURCE/testing/profile.ts must export as `profile`. */
const NEEDED = {
  fixture: 'the name of an everyday, undamaged fixture',
  textFiles: 'a pattern for the paths that hold records as text, and so may have been through an editor',
  homes:
    'each default home as { path, variable, fixture, from, to, read, beside }: where it lies in a Linux home, the variable that moves it if any, a fixture’s folder and where that goes in the home, and a pattern for the paths in the home that may be opened, and any more files that lie there, such as its own credentials',
  oddRecords: 'the names of the fixtures whose JSON records are given odd fields',
  recordFile: '[fixture, pattern] for a JSON Lines file, to be made huge, deep or no regular file',
  walkedFile: '[fixture, pattern] for a file whose folders are walked, to be filled with links to themselves',
  parts: 'a list of [fixture, pattern] for folders and files that hold a history or a part, to be put out of reach',
  window: '{ fixture, title, stderr }: a history to walk in the window, and a pattern for its Stderr tab',
}

/**
 * Throws an error that lists everything missing from the profile. `fixtures` are the names of the source's fixtures.
 */
export function checkProfile(source, fixtures, profile) {
  const folder = `src/main/codecs/${source}`
  if (fixtures.length === 0)
    throw new Error(`${source} has no fixture. Add NAME.tar.gz and NAME.expected.json to ${folder}/fixtures.`)
  const lacking = Object.keys(NEEDED).filter((key) => !profile?.[key] || profile[key].length === 0)
  if (lacking.length > 0) {
    const lines = lacking.map((key) => `\n  ${key}: ${NEEDED[key]}`)
    throw new Error(`${folder}/testing/profile.ts must export a \`profile\` with:${lines.join('')}`)
  }
  const { homes, oddRecords, recordFile, walkedFile, parts, window } = profile
  const named = [
    ...[profile, window, ...homes].map(({ fixture }) => fixture),
    ...[recordFile, walkedFile, ...parts].map(([fixture]) => fixture),
    ...oddRecords,
  ]
  const unknown = named.filter((name) => !fixtures.includes(name))
  if (unknown.length > 0)
    throw new Error(`The profile of ${source} names ${unknown[0]}, which is not in ${folder}/fixtures.`)
}

async function described(codec) {
  const { source } = codec
  const file = join(import.meta.dirname, '../codecs', source, 'testing/profile.ts')
  const { profile } = existsSync(file) ? await import(pathToFileURL(file).href) : {}
  checkProfile(source, fixtureNames(source), profile)
  return { ...profile, source, codec }
}

export const SOURCES = await Promise.all(CODECS.map(described))

/** One fixture of each source. */
export const EVERYDAY_FIXTURES = SOURCES.map(({ fixture }) => fixture)

export const HOMES = SOURCES.flatMap(({ source, homes }) => homes.map((home) => ({ ...home, source })))

/** Copies a fixture's store into `folder`, which is used as the agent's home. */
export function install({ fixture, from = '', to = '' }, folder) {
  cpSync(join(unpack(fixture), from), join(folder, to), { recursive: true })
}
