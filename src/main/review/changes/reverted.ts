// Which changes the disk no longer has. A change is gone if its revert would write nothing and meets no conflict.
import type { Reverted } from '../../../shared/changes.ts'
import { changedHunks } from '../../../shared/diff.ts'
import { Refusal } from '../../../shared/errors.ts'
import type { AuthoredPair } from '../../files/authors/authors.ts'
import { mapPaced } from '../../io/pacing.ts'
import { bytesOf, diffOfPair } from '../files/content.ts'
import { diskFilesIn } from '../files/disk.ts'
import { isHarness } from '../files/pair-notes.ts'
import { revertingOf } from './reverting.ts'

/** Each part costs a merge of the whole file, so a file with more is judged only as a whole. */
const MOST_PARTS = 50

/** Null is no file. */
type Disk = ReadonlyMap<string, Buffer | null>

const isSame = (a: Buffer | null, b: Buffer | null): boolean => (a && b ? a.equals(b) : a === b)

function refuse(): never {
  throw new Refusal('The file on disk does not show whether the change was reverted.')
}

async function isGone(pair: AuthoredPair, disk: Disk, part?: number): Promise<boolean> {
  const onDisk = (path: string): Buffer | null => (disk.has(path) ? (disk.get(path) ?? null) : refuse())
  try {
    const { files } = await revertingOf([pair], part)
    for (const { path, onto } of files) if (!isSame(await onto(onDisk, refuse), onDisk(path))) return false
    return files.length > 0
  } catch {
    return false
  }
}

async function revertedIn(pair: AuthoredPair, root: string, isProject: boolean): Promise<Reverted | null> {
  const { path, from, unknown, after } = pair
  const disk = new Map<string, Buffer | null>()
  for (const file of diskFilesIn(root, from === undefined ? [path] : [path, from]))
    disk.set(file.path, await bytesOf(file))
  // A file that another folder lacks may never have been there.
  if (!disk.has(path) || (!isProject && disk.values().every((bytes) => bytes === null))) return null
  if (!unknown && isSame(await bytesOf(after), disk.get(path) ?? null)) return null

  const diff = unknown ? undefined : await diffOfPair(pair, false)
  const hunks = changedHunks(diff?.type === 'text' ? diff.lines : [])
  // Only the mode or the line endings changed, and a merge of the content says nothing about those.
  if (diff?.type === 'text' && hunks.length === 0 && pair.change === 'modified' && from === undefined) return null
  const count = unknown ? pair.calls().length : hunks.length
  const parts: number[] = []
  for (let part = 0; part < count && count <= MOST_PARTS; part++) if (await isGone(pair, disk, part)) parts.push(part)
  // A revert leaves a call that does not state its edit in place.
  const hasUnstated = unknown && pair.change === 'modified' && pair.calls().some(({ stated }) => !stated?.()?.undo)
  const isWhole = !hasUnstated && (await isGone(pair, disk))
  return isWhole || parts.length > 0 ? { path, isWhole, parts } : null
}

/** `isProject` is false where `root` is a folder that the user chose. A file that cannot be read is not listed. */
export async function revertedAmong(
  pairs: readonly AuthoredPair[],
  root: string,
  isProject: boolean,
): Promise<Reverted[]> {
  const own = pairs.filter((pair) => !isHarness(pair))
  const found = await mapPaced(own, (pair) => revertedIn(pair, root, isProject).catch(() => null))
  return found.filter((each) => each !== null)
}
