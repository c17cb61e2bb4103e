// Packs recordings for a bundle, as a small vault of their own that leaves out the content of ignored files.
import { zstdCompressSync } from 'node:zlib'
import { Refusal } from '../../shared/errors.ts'
import { sha256 } from '../io/files.ts'
import { pacer } from '../io/pacing.ts'
import { isObject } from '../storage/shape.ts'
import { linesOf } from '../vault/checked-lines.ts'
import { isHash } from '../vault/objects.ts'
import { BLOCK_BYTES, packOf } from '../vault/pack.ts'
import { FORMAT, type Vault } from '../vault/vault.ts'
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
  withheld: number
}

/** Every folder listing in the recordings, children before their parents. */
function listingsOf({ objects }: Vault, logs: readonly Recording[]): Map<string, Item[]> {
  const listings = new Map<string, Item[]>()
  function visit(hash: string): void {
    if (listings.has(hash)) return
    const items = decodeFolder(objects.read(hash))
    for (const [, kind, inner] of items) if (kind === 'folder') visit(inner)
    listings.set(hash, items)
  }
  for (const { entries } of logs) for (const { tree } of entries) if (tree) visit(tree)
  return listings
}

/** `onContent` is called with the content of each file that goes into the bundle. */
export async function bundleRecordings(
  vault: Vault,
  logs: readonly Recording[],
  onContent: (bytes: Buffer) => void,
): Promise<BundledRecordings> {
  const listings = listingsOf(vault, logs)
  // An ignored file's hash is left out too, since a short secret could be guessed from it. A number shows when the file
  // changed.
  const ignored = [...listings.values()].flat().filter(([, kind]) => kind === 'ignored')
  const numbers = new Map(ignored.map(([name, , hash], number) => [`${hash} ${name}`, number]))
  const objects = new Map<string, () => Buffer>()
  const renamed = new Map<string, string>()
  function bundledItem(item: Item): Item {
    const [name, kind, hash] = item
    if (kind === 'folder') return [name, kind, renamed.get(hash) as string]
    const number = numbers.get(`${hash} ${name}`)
    if (number !== undefined) return [name, 'file left out', 'withheld', String(number)]
    if (kind === 'file' || kind === 'link') objects.set(hash, () => vault.objects.read(hash))
    return item
  }
  const rewrittenListings = new Map<string, () => Buffer>()
  for (const [hash, items] of listings) {
    const bytes = encodeFolder(items.map(bundledItem))
    renamed.set(hash, sha256(bytes))
    rewrittenListings.set(sha256(bytes), () => bytes)
  }

  const files: BundledRecordings['files'] = new Map([['format', () => Buffer.from(`${FORMAT}\n`)]])
  let small: [string, Buffer][] = []
  let smallBytes: number = 0
  function closePack(): void {
    const pack = packOf(small)
    if (small.length > 0) files.set(`packs/${sha256(pack)}`, () => pack)
    small = []
    smallBytes = 0
  }
  const pace = pacer()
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
    const lines = linesOf(entries.map((entry) => ({ ...entry, tree: renamed.get(entry.tree ?? '') })))
    if (first)
      files.set(`recordings/${projectName(first.root)}/${recordingName(first.source, first.session)}`, () =>
        Buffer.from(lines),
      )
  }
  const snapshots = logs.flatMap(({ entries }) => entries).filter(({ tree }) => tree).length
  return { files, snapshots, withheld: new Set(ignored.map(([name]) => name)).size }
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
