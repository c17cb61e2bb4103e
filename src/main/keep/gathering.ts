// Collects the files of a history and its descendants, and builds the manifest of a kept copy or a bundle.
import { Refusal } from '../../shared/errors.ts'
import { codecOf } from '../codecs/index.ts'
import { openRegular, readAt, statOf } from '../io/files.ts'
import { mountedPath, originalPath } from '../io/mounts.ts'
import { withOmissions } from '../io/omissions.ts'
import { type ListedHistory, storeOf } from '../library/listed-history.ts'
import type { Extract } from '../storage/extract.ts'
import { plainSize } from '../storage/growing-file.ts'
import { isCompressed } from '../storage/zstd.ts'
import { contentOf, type Put, storeChunks } from '../vault/copies/chunking.ts'
import { type CopiedFile, type Manifest, type Member, PRIVATE, sizeOf } from '../vault/copies/manifest.ts'
import { manifestAt } from '../vault/copies/mounting.ts'

/** The first history is the ancestor of the others. All of them have been summarized. */
export type Family = [ListedHistory, ...ListedHistory[]]

export interface FileToCopy extends Extract {
  isShared?: boolean
  /** The modification time to record for the content that `make` returns. */
  mtime?: number
}

export interface GatheredFiles extends Omit<Manifest, 'files'> {
  originals: FileToCopy[]
  /** The histories that `members` describes. */
  family: Family
  /** The errors for files that exist but could not be read. */
  omitted: string[]
}

/**
 * A file that changed more recently than this gets no stamp, because it could change again within the same clock tick.
 */
const SETTLED_MS = 2500

function memberOf({ ref, summarized }: ListedHistory): Member {
  const { project = null, startedAt = null, updatedAt = null } = summarized?.summary ?? {}
  return [ref.id, originalPath(ref.path), project, startedAt, updatedAt]
}

async function originalsOf([root, ...rest]: Family): Promise<[FileToCopy[], Family]> {
  const codec = codecOf(root.ref)
  const isStoredWithRoot = ({ copied }: ListedHistory): boolean => copied?.root === root.copied?.root
  // A child that the agent has deleted is included from its kept copy, unless it shared a file with other histories.
  const isTakenFromCopy = ({ copied }: ListedHistory): boolean =>
    !codec.extractsOf && !root.copied && copied?.isForeign === false
  const family: Family = [root, ...rest.filter((member) => isStoredWithRoot(member) || isTakenFromCopy(member))]
  const originals = new Map<string, FileToCopy>()
  const add = (original: FileToCopy): void => {
    if (!originals.has(originalPath(original.path))) originals.set(originalPath(original.path), original)
  }
  for (const member of family) {
    for (const { path, shared, isPrunable } of await codec.filesOf(member.ref))
      if (!shared) add({ path, isPrunable: isPrunable || !isStoredWithRoot(member) })
  }
  for (const extract of (await codec.extractsOf?.(family.map(({ ref }) => ref))) ?? [])
    add({ ...extract, isShared: !extract.make })
  for (const { ref } of family)
    for (const path of (await codec.borrowedFilesOf?.(ref)) ?? []) add({ path, isPrunable: true })
  return [[...originals.values()], family]
}

export async function gather(given: Family): Promise<GatheredFiles> {
  const [root] = given
  const store = root.copied ? manifestAt(root.copied).store : storeOf(root)?.path
  const [[originals, family], omissions] = await withOmissions(() => originalsOf(given))
  if (store === undefined || originals.length === 0)
    throw new Refusal(omissions[0]?.message ?? 'The history’s files no longer exist.')
  const members = family.map(memberOf) as Manifest['members']
  const omitted = omissions.map(({ message }) => message)
  return { source: root.ref.source, store: originalPath(store), members, originals, family, omitted }
}

/** The files that the agent has pruned since an earlier copy, with paths that read them from that copy. */
export function prunedSince(root: string, earlier: Manifest, { originals }: GatheredFiles): FileToCopy[] {
  const present = new Set(originals.map(({ path }) => originalPath(path)))
  return earlier.files
    .filter(({ path, isPrunable }) => isPrunable && !present.has(path))
    .map(({ path }) => ({ path: mountedPath(root, path), isPrunable: true }))
}

function stampNow({ path, make, stamp }: FileToCopy): string | undefined {
  const stats = make ? null : statOf(path)
  if (!stats) return stamp
  return Date.now() - stats.ctimeMs < SETTLED_MS
    ? undefined
    : [stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs].join(':')
}

/** With `repair`, the file is read and stored again even if `earlier` seems up to date. */
async function copyOf(
  original: FileToCopy,
  earlier: CopiedFile | undefined,
  put: Put,
  repair: boolean,
): Promise<CopiedFile | null> {
  const stamp = stampNow(original)
  if (earlier && !repair && stamp !== undefined && stamp === earlier.stamp) return earlier
  const facts = {
    path: originalPath(original.path),
    stamp,
    isPrunable: original.isPrunable || undefined,
    isShared: original.isShared || undefined,
  }
  const known = earlier?.chunks ?? []
  if (original.make) {
    const bytes = original.make()
    if (bytes === null) return earlier ?? null
    return {
      ...facts,
      isExtract: true,
      mtime: original.mtime ?? 0,
      chunks: await storeChunks(contentOf(bytes), known, put, repair),
    }
  }
  const file = openRegular(original.path)
  try {
    const content = { size: file.stats.size, slice: readAt.bind(null, file) }
    const mode = file.stats.mode & 0o777
    return {
      ...facts,
      mtime: file.stats.mtimeMs,
      mode: mode === PRIVATE ? undefined : mode,
      chunks: await storeChunks(content, known, put, repair),
    }
  } finally {
    file.close()
  }
}

export async function copied(
  gathered: GatheredFiles,
  earlier: Manifest | null,
  put: Put,
  repair = false,
): Promise<Manifest> {
  const { source, store, members, originals } = gathered
  const known = new Map(earlier?.files.map((file) => [file.path, file]))
  const files: CopiedFile[] = []
  for (const original of originals) {
    const file = await copyOf(original, known.get(originalPath(original.path)), put, repair)
    if (file) files.push(file)
  }
  return { source, store, members, files }
}

/**
 * The size of the history's own records. Compressed files count at their uncompressed size, so compression does not
 * change it.
 */
export function weightOf({ originals }: GatheredFiles, { files }: Manifest): number {
  const paths = new Map(originals.map(({ path }) => [originalPath(path), path]))
  const weights = files.map((file) => {
    if (file.isPrunable || file.isShared) return 0
    return isCompressed(file.path) && !file.isExtract ? plainSize(paths.get(file.path) as string) : sizeOf(file)
  })
  return weights.reduce((sum, weight) => sum + weight, 0)
}
