// A fixture is codecs/<source>/fixtures/NAME.tar.gz, a store under the folder NAME, with its facts in NAME.expected.json.
import { execFileSync } from 'node:child_process'
import { readdirSync, readFileSync, statSync } from 'node:fs'
import { basename, join, sep } from 'node:path'
import { sha256 } from '../io/files.ts'
import { discover, placeAt } from '../library/discover.ts'
import { scratchFolder } from './environment.ts'

const CODECS_FOLDER = join(import.meta.dirname, '../codecs')

const archives = new Map(
  readdirSync(CODECS_FOLDER, { recursive: true })
    .filter((path) => path.endsWith('.tar.gz'))
    .map((path) => [basename(path, '.tar.gz'), join(CODECS_FOLDER, path)]),
)

export function fixtureNames(source = '') {
  return [...archives].filter(([, path]) => path.startsWith(join(CODECS_FOLDER, source, sep))).map(([name]) => name)
}

export function factsOf(name) {
  return JSON.parse(readFileSync(archives.get(name).replace(/\.tar\.gz$/, '.expected.json'), 'utf8'))
}

/** `tar` is given no path, because Git's on Windows takes a drive letter for the name of a host. */
export function extract(archive, into) {
  execFileSync('tar', ['-xzf', '-', '--no-same-owner'], { cwd: into, input: readFileSync(archive) })
}

/** Unpacks a fresh copy, and returns its folder. */
export function unpack(name, into = scratchFolder()) {
  extract(archives.get(name), into)
  return join(into, name)
}

/** Every history that the codec finds at or below `path`. */
export async function refsIn(codec, path) {
  const { stores } = await discover([codec], placeAt(path))
  return (await Promise.all(stores.map((store) => codec.list(store)))).flat()
}

export async function openIn(codec, path, idPrefix = '') {
  return codec.open((await refsIn(codec, path)).find((ref) => ref.id.startsWith(idPrefix)))
}

export function filesIn(folder) {
  return readdirSync(folder, { recursive: true })
    .sort()
    .map((name) => join(folder, name))
    .filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile())
}

/** Equal for two folders only if they hold the same names and bytes. */
export function fingerprint(folder) {
  return [
    ...readdirSync(folder, { recursive: true }).sort(),
    ...filesIn(folder).map((path) => sha256(readFileSync(path))),
  ]
}

/** Replaces ids and numbers with `N`, so that paths that differ only in those compare equal. */
export function shapeOfPath(path) {
  return path.replace(/[\w-]*\d[\w@-]*/g, 'N')
}
