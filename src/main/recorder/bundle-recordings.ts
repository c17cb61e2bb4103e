// Packs recordings for a bundle, as a small vault of their own that holds only the content which may leave the machine.
import { zstdCompressSync } from 'node:zlib'
import { Refusal } from '../../shared/errors.ts'
import type { LeftOutOfBundle } from '../../shared/keeping.ts'
import type { TreeSnapshot } from '../files/events.ts'
import { resolvePath } from '../history/paths.ts'
import { sha256 } from '../io/files.ts'
import { pacer } from '../io/pacing.ts'
import { isObject } from '../storage/shape.ts'
import { linesOf } from '../vault/checked-lines.ts'
import { isHash } from '../vault/objects.ts'
import { BLOCK_BYTES, packOf } from '../vault/pack.ts'
import { FORMAT, type Vault } from '../vault/vault.ts'
import { VaultTrees } from './placement/vault-trees.ts'
import { realFolder } from './recorder.ts'
import { projectName, type Recording, type RecordingEntry, readRecording, recordingName } from './recordings.ts'
import { allRecordings } from './roots.ts'
import { decodeFolder, encodeFolder, type Item, LEFT_OUT } from './tree.ts'

const PACK_BYTES = 16 << 20
const SNAPSHOT_LIMITS = { entries: 1_000_000, depth: 256 }
const EVENTS: readonly RecordingEntry['event'][] = ['prompt', 'before', 'after', 'stop', 'start', 'settled', 'end']

export interface BundledRecordings {
  /** The files, by their path relative to the vault's folder. */
  files: Map<string, () => Buffer>
  snapshots: number
}

export interface BundleChoices {
  /** The project's folder as the history spells it. */
  project: string | null
  /** Why the content of the file at this absolute path stays out, or undefined if it goes in. */
  whyLeftOut(path: string): Promise<LeftOutOfBundle | undefined>
  /** Called with the content of each file that goes in. */
  onContent(bytes: Buffer): void
}

/** A run knows its folder by its real path, and the history may name it through a link. */
function rootSpeller(project: string | null): (entry: RecordingEntry) => string {
  const real = project === null ? null : realFolder(project)
  return ({ root }) => resolvePath(null, project !== null && root === real ? project : root)
}

/** Every snapshot in the recordings, also those that belong to no step of the history. */
export function snapshotsIn(vault: Vault, logs: readonly Recording[], project: string | null): TreeSnapshot[] {
  const store = new VaultTrees(vault.objects)
  const rootOf = rootSpeller(project)
  return logs
    .flatMap(({ entries }) => entries)
    .flatMap((entry) => (entry.tree ? { type: 'tree' as const, path: rootOf(entry), hash: entry.tree, store } : []))
}

export async function bundleRecordings(
  vault: Vault,
  logs: readonly Recording[],
  { project, whyLeftOut, onContent }: BundleChoices,
): Promise<BundledRecordings> {
  const pace = pacer()
  const objects = new Map<string, () => Buffer>()
  const rewrittenListings = new Map<string, () => Buffer>()
  /** The new hash of each listing, by its old hash and its path. */
  const renamed = new Map<string, string>()
  // A file's hash is left out with its content, since a short secret could be guessed from it. A number shows when the
  // file changed.
  const numbers = new Map<string, number>()

  async function bundledItem(folder: string, item: Item): Promise<Item> {
    const [name, kind, hash, more] = item
    const path = `${folder.replace(/\/$/, '')}/${name}`
    if (kind === 'folder') return [name, kind, await bundledListing(path, hash)]
    if (kind === 'file left out' || kind === 'folder left out') return item
    const why = (await whyLeftOut(path)) ?? (kind === 'ignored' ? 'withheld' : undefined)
    if (!why) {
      objects.set(hash, () => vault.objects.read(hash))
      return item
    }
    const version = `${hash} ${more} ${path}`
    if (!numbers.has(version)) numbers.set(version, numbers.size)
    return [name, 'file left out', why, String(numbers.get(version))]
  }

  async function bundledListing(folder: string, hash: string): Promise<string> {
    const known = renamed.get(`${hash} ${folder}`)
    if (known) return known
    const items: Item[] = []
    for (const item of decodeFolder(vault.objects.read(hash))) items.push(await bundledItem(folder, item))
    const bytes = encodeFolder(items)
    const newHash = sha256(bytes)
    renamed.set(`${hash} ${folder}`, newHash)
    rewrittenListings.set(newHash, () => bytes)
    await pace()
    return newHash
  }

  const rootOf = rootSpeller(project)
  for (const entry of logs.flatMap(({ entries }) => entries))
    if (entry.tree) await bundledListing(rootOf(entry), entry.tree)

  const files: BundledRecordings['files'] = new Map([['format', () => Buffer.from(`${FORMAT}\n`)]])
  let small: [string, Buffer][] = []
  let smallBytes: number = 0
  function closePack(): void {
    const pack = packOf(small)
    if (small.length > 0) files.set(`packs/${sha256(pack)}`, () => pack)
    small = []
    smallBytes = 0
  }
  for (const [hash, read] of new Map([...rewrittenListings, ...objects])) {
    const bytes = read()
    if (objects.has(hash)) onContent(bytes)
    if (bytes.length > BLOCK_BYTES)
      files.set(`objects/${hash.slice(0, 2)}/${hash.slice(2)}`, () => zstdCompressSync(read()))
    else {
      small.push([hash, bytes])
      smallBytes += bytes.length
    }
    if (smallBytes > PACK_BYTES) closePack()
    await pace()
  }
  closePack()
  for (const { entries } of logs) {
    const first = entries[0]
    // Targets are private, and so are their paths outside the project.
    const shared = entries.map(({ targets: _targets, skipped: _skipped, ...entry }) => entry)
    const lines = linesOf(shared.map((entry) => ({ ...entry, tree: renamed.get(`${entry.tree} ${rootOf(entry)}`) })))
    if (first)
      files.set(`recordings/${projectName(first.root)}/${recordingName(first.source, first.session)}`, () =>
        Buffer.from(lines),
      )
  }
  const snapshots = logs.flatMap(({ entries }) => entries).filter(({ tree }) => tree).length
  return { files, snapshots }
}

const isText = (value: unknown): value is string => typeof value === 'string'
const isAbsentOr = (isValid: (value: unknown) => boolean, value: unknown): boolean =>
  value === undefined || isValid(value)

function isRecordingEntry(entry: unknown): boolean {
  if (!isObject(entry) || !Number.isFinite(entry.time) || !EVENTS.some((event) => event === entry.event)) return false
  const isSpan = (span: unknown): boolean => Array.isArray(span) && span.length === 2 && span.every(Number.isFinite)
  return (
    [entry.source, entry.session, entry.root].every(isText) &&
    [entry.call, entry.gap].every((value) => isAbsentOr(isText, value)) &&
    isAbsentOr(isHash, entry.tree) &&
    entry.targets === undefined &&
    entry.skipped === undefined &&
    isAbsentOr(isSpan, entry.changed)
  )
}

function isItem(item: unknown): item is Item {
  const [name, kind, inner, more] = Array.isArray(item) ? item : []
  if (!isText(name) || /^\.{0,2}$|[/\0]/.test(name)) return false
  if (kind === 'file left out' || kind === 'folder left out') return isText(inner) && Object.hasOwn(LEFT_OUT, inner)
  return isHash(inner) && (kind === 'folder' || ((kind === 'file' || kind === 'link') && Number.isInteger(more)))
}

/**
 * Validates untrusted recordings. Throws if they are not in the recorder's format, or if a snapshot is too large or too
 * deep.
 */
export function requireValidRecordings(vault: Vault): void {
  const sizes = new Map<string, [entries: number, depth: number]>()
  function sizeOf(hash: string, above: number): [entries: number, depth: number] {
    let size = sizes.get(hash)
    if (!size && above < SNAPSHOT_LIMITS.depth) {
      const items: unknown = decodeFolder(vault.objects.read(hash))
      if (!Array.isArray(items) || !items.every(isItem)) throw new Refusal(`The listing ${hash} is not valid.`)
      const below = items.flatMap(([, kind, inner]) => (kind === 'folder' ? [sizeOf(inner, above + 1)] : []))
      size = below.reduce(
        ([all, deepest], [entries, depth]) => [all + entries, Math.max(deepest, depth + 1)],
        [items.length, 1],
      )
    }
    if (!size || size[0] > SNAPSHOT_LIMITS.entries || size[1] > SNAPSHOT_LIMITS.depth)
      throw new Refusal('A snapshot has too many files or folders.')
    sizes.set(hash, size)
    return size
  }
  for (const { entries, path } of allRecordings(vault).map(readRecording)) {
    if (entries.length === 0 || !entries.every(isRecordingEntry)) throw new Refusal(`${path} is not a recording.`)
    for (const { tree } of entries) if (tree) sizeOf(tree, 0)
  }
}
