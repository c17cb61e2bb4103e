// A bundle is a copy of a history in a single file. Its content is untrusted. docs/internals/formats.md has the format.
import { zstdCompressSync } from 'node:zlib'
import { Refusal } from '../../../shared/errors.ts'
import { firstBytes, readAt, sha256, toText, withFile } from '../../io/files.ts'
import { inMib, LIMITS } from '../../io/limits.ts'
import { parseJson } from '../../storage/json.ts'
import { isObject } from '../../storage/shape.ts'
import { inflate, isHash, readVerified } from '../objects.ts'
import type { Put } from './chunking.ts'
import { CHUNK_BYTES, type Manifest, type ReadObject, sizeOf } from './manifest.ts'

const MAGIC = 'backtrail bundle '
const HEADING = `${MAGIC}1\n`
const OFFSET_BYTES = 6
const TRAILER_BYTES = OFFSET_BYTES + 32
const BUNDLE_LIMITS = { indexBytes: 128 << 20, files: 1_000_000, members: 100_000, pathLength: 4096, depth: 256 }

/** The folder in a bundle that holds recordings and notes, in the same layout as Backtrail's own folder. */
export const EXTRAS = '@backtrail'

type Frames = Record<string, [offset: number, length: number]>

export interface Bundle {
  manifest: Manifest
  readObject: ReadObject
}

export const isBundle = (path: string): boolean => toText(firstBytes(path, MAGIC.length)) === MAGIC

/** `fill` stores the chunks with `put`, and returns the manifest that lists them. */
export async function writeBundle(
  write: (bytes: Buffer) => Promise<void>,
  fill: (put: Put) => Promise<Manifest>,
): Promise<void> {
  const frames: Frames = {}
  let offset = HEADING.length
  await write(Buffer.from(HEADING))
  const manifest = await fill(async (bytes) => {
    const hash = sha256(bytes)
    if (frames[hash]) return hash
    const frame = zstdCompressSync(bytes)
    frames[hash] = [offset, frame.length]
    offset += frame.length
    await write(frame)
    return hash
  })
  const index = Buffer.from(JSON.stringify({ manifest, frames }))
  const fault = faultIn(manifest, offset) ?? (index.length > BUNDLE_LIMITS.indexBytes ? 'its index is too large' : null)
  if (fault) throw new Refusal(`This history cannot be written as a bundle: ${fault}.`)
  const trailer = Buffer.alloc(TRAILER_BYTES)
  trailer.write(sha256(index), trailer.writeUIntBE(offset, 0, OFFSET_BYTES), 'hex')
  await write(Buffer.concat([zstdCompressSync(index), trailer]))
}

const isCount = (value: unknown): value is number => Number.isSafeInteger(value) && (value as number) >= 0
const isTime = (value: unknown): boolean => value === null || (typeof value === 'number' && Math.abs(value) < 8e15)
const isListOf = (value: unknown, isItem: (item: unknown) => boolean): boolean =>
  Array.isArray(value) && value.every(isItem)

/** Whether the path stays below any root that it is joined to, on every OS. */
function isPath(path: unknown): boolean {
  if (typeof path !== 'string' || path.length > BUNDLE_LIMITS.pathLength || path.includes('\0')) return false
  const names = path.split(/[\\/]/)
  return (
    names.length <= BUNDLE_LIMITS.depth &&
    !names.some((name) => name === '..' || name === '@bundle' || name === '@kept')
  )
}

function isMember(member: unknown): boolean {
  const [id, path, project, from, to] = Array.isArray(member) ? member : []
  return (
    typeof id === 'string' &&
    isPath(path) &&
    (project === null || typeof project === 'string') &&
    isTime(from) &&
    isTime(to)
  )
}

function isFile(file: unknown): boolean {
  const isChunk = (chunk: unknown): boolean =>
    Array.isArray(chunk) && isHash(chunk[0]) && isCount(chunk[1]) && chunk[1] <= CHUNK_BYTES
  return (
    isObject(file) &&
    isPath(file.path) &&
    isCount(file.mode ?? 0) &&
    isTime(file.mtime ?? '') &&
    isListOf(file.chunks, isChunk)
  )
}

function faultIn(given: unknown, bundleBytes: number): string | null {
  if (!isObject(given) || typeof given.source !== 'string' || !isPath(given.store)) return 'its index is not valid'
  if (!isListOf(given.members, isMember)) return 'its list of histories is not valid'
  if (!isListOf(given.files, isFile)) return 'it names a file in a way that is not allowed'
  const { members, files } = given as unknown as Manifest
  if (members.length === 0) return 'it contains no history'
  if (members.length > BUNDLE_LIMITS.members || files.length > BUNDLE_LIMITS.files)
    return 'it has too many histories or files'
  const most = Math.max(LIMITS.fileBytes, bundleBytes * LIMITS.inflation)
  return files.reduce((sum, file) => sum + sizeOf(file), 0) > most ? `it unpacks to over ${inMib(most)}` : null
}

/** Throws a `Refusal` that says why the bundle cannot be read. Chunks are verified later, when they are read. */
export function readBundle(path: string): Bundle {
  const refusal = (why: string): Refusal => new Refusal(`Cannot open the bundle ${path}: ${why}.`)
  const inflated = (hash: string, offset: number, length: number, most: number): Buffer | null =>
    readVerified(hash, () => {
      const frame = withFile(path, (file) => readAt(file, offset, Math.min(length, 2 * most)))
      return inflate(frame, most)
    })

  const heading = toText(firstBytes(path, HEADING.length))
  if (heading.endsWith('\r')) throw refusal('its line endings were converted, as if it were text. Copy it again')
  if (heading !== HEADING) throw refusal('it is damaged, or was written by a newer version of Backtrail')
  const [size, trailer] = withFile(path, (file) => {
    const { size } = file.stats
    return [size, readAt(file, Math.max(0, size - TRAILER_BYTES), TRAILER_BYTES)] as const
  })
  const start = trailer.readUIntBE(0, OFFSET_BYTES)
  const index = inflated(
    trailer.toString('hex', OFFSET_BYTES),
    start,
    size - TRAILER_BYTES - start,
    BUNDLE_LIMITS.indexBytes,
  )
  const { value } = index ? parseJson(index) : {}
  if (!isObject(value) || !isObject(value.frames)) throw refusal('it is truncated or damaged')
  const fault = faultIn(value.manifest, size)
  if (fault) throw refusal(fault)

  const frames = value.frames
  return {
    manifest: value.manifest as Manifest,
    readObject(hash) {
      const [offset, length] = Array.isArray(frames[hash]) ? frames[hash] : []
      const bytes = isCount(offset) && isCount(length) && inflated(hash, offset, length, CHUNK_BYTES)
      if (!bytes) throw new Refusal(`The object ${hash} is damaged or missing, in ${path}.`)
      return bytes
    },
  }
}
