// From the name that the user gave to the files of a snapshot.
import { posix, win32 } from 'node:path'
import { Refusal } from '../../../shared/errors.ts'
import type { Snapshot, SnapshotFile, UnknownFile } from '../../files/snapshot.ts'
import { someOf } from '../../history/labels.ts'

const MOST_NAMED = 20

function namesIn({ files }: Snapshot): string {
  const paths = files.filter(({ harness }) => !harness).map(({ path }) => path)
  return someOf(paths, MOST_NAMED).join(', ') || 'none'
}

const plain = (path: string): string => posix.normalize(path.replaceAll('\\', '/')).normalize()

/** Each way to name a file: as recorded, and from the project's folder. */
function spellingsOf(path: string, root: string | null): string[] {
  return (root === null || win32.isAbsolute(path) ? [path] : [path, `${root}/${path}`]).map(plain)
}

function findIn<File extends { path: string }>(
  files: readonly File[],
  root: string | null,
  name: string,
): File | undefined {
  const wanted = plain(name)
  return files.find(({ path }) => path === name) ?? files.find(({ path }) => spellingsOf(path, root).includes(wanted))
}

/** The files that a plan selects because they were named. Git's version of a file needs its own name, not its folder's. */
export function pickedAmong(
  files: readonly Pick<SnapshotFile, 'path' | 'origin'>[],
  root: string | null,
  names: readonly string[],
): Set<string> {
  const picked = files.filter((file) => file.origin !== 'committed' || names.some((name) => findIn([file], root, name)))
  return new Set(names.length > 0 ? picked.map(({ path }) => path) : [])
}

/** Whether a path is `name`, or lies in the folder of that name. */
export function isNamedBy(root: string | null, name: string): (path: string) => boolean {
  const file = plain(name)
  const folder = plain(`${name}/`)
  const holds = (path: string): boolean => (folder === './' ? !win32.isAbsolute(path) : path.startsWith(folder))
  return (path) => name !== '' && spellingsOf(path, root).some((spelling) => spelling === file || holds(spelling))
}

function notFound(snapshot: Snapshot, root: string | null, name: string): Refusal {
  const unknown = findIn(snapshot.unknown ?? [], root, name)
  if (unknown) return new Refusal(`${name} is not known at that moment. ${unknown.reason}`)
  const why = snapshot.whole ? 'not in that snapshot' : 'not known at that moment'
  return new Refusal(`${name} is ${why}. Its files: ${namesIn(snapshot)}`)
}

/** `name` is project-relative or absolute, and may be left out where the snapshot has one file, or changes only one. */
export function namedFile(snapshot: Snapshot, root: string | null, name: string | undefined): SnapshotFile {
  if (name === undefined) {
    const files =
      snapshot.files.length === 1 ? snapshot.files : snapshot.files.filter(({ isUntouched }) => !isUntouched)
    if (files.length !== 1) throw new Refusal(`Name one of the snapshot’s files: ${namesIn(snapshot)}`)
    return files[0] as SnapshotFile
  }
  const found = findIn(snapshot.files, root, name)
  if (!found) throw notFound(snapshot, root, name)
  return found
}

/** The file of that name, else those in the folder of that name: the user's own, where it holds any. */
export function namedFiles(snapshot: Snapshot, root: string | null, name: string): SnapshotFile[] {
  const file = findIn(snapshot.files, root, name)
  if (file) return [file]
  const isNamed = isNamedBy(root, name)
  const below = snapshot.files.filter(({ path }) => isNamed(path))
  if (below.length === 0) throw notFound(snapshot, root, name)
  return below.some(({ harness }) => !harness) ? below.filter(({ harness }) => !harness) : below
}

/** The unknown files that `names` cover, or all of them if there are no names. */
export function unknownAmong({ unknown = [] }: Snapshot, root: string | null, names: readonly string[]): UnknownFile[] {
  const tests = names.map((name) => isNamedBy(root, name))
  return unknown.filter(({ path }) => tests.length === 0 || tests.some((isNamed) => isNamed(path)))
}
