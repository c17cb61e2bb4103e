// A `.zst` file reads as its content. That is inflated once into a temporary file, since a stream has no offsets.
import { randomUUID } from 'node:crypto'
import fs from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import zlib from 'node:zlib'
import { LRUCache } from 'lru-cache'
import { ZstdDecompress } from 'minizlib'
import { messageOf, Refusal } from '../../shared/errors.ts'
import { fileOf, firstBytes, type OpenFile, openRegular, readAt, stampOf, withFile } from '../io/files.ts'
import { LIMITS } from '../io/limits.ts'

const COPIES_KEPT = 4
/** What one write inflates to is held in memory, and a byte can become 32 KiB. */
const STEP_BYTES = 2048
/** Holds at least one whole block. */
const START_BYTES = 256 * 1024

export interface PlainFile extends OpenFile {
  /** Why there is less of it than there should be. */
  damage?: string
}

interface Copy extends PlainFile {
  /** The cache, and each reader at work. The last to let go closes it. */
  holders: number
}

function release(copy: Copy): void {
  if (--copy.holders === 0) copy.close()
}

const copies = new LRUCache<string, Copy>({ max: COPIES_KEPT, dispose: release })

export const isCompressed = (path: string): boolean => path.endsWith('.zst')

/** The size that a frame's header gives its content, if it gives one. */
function declaredSize(header: Buffer): number | undefined {
  const flags = header[4] ?? 0
  const isOneSegment = (flags & 0x20) !== 0
  const length = [Number(isOneSegment), 2, 4, 8][flags >> 6] as number
  const at = 5 + Number(!isOneSegment) + ([0, 1, 2, 4][flags & 3] as number)
  if (length === 0 || header.length < at + length) return undefined
  return header.readUIntLE(at, Math.min(length, 6)) + (length === 2 ? 256 : 0)
}

/** Gives what kept it from reaching the end. */
function inflate(source: OpenFile, write: (bytes: Buffer) => void): string | undefined {
  const most = Math.max(LIMITS.fileBytes, source.stats.size * LIMITS.inflation)
  const stream = new ZstdDecompress({})
  let [size, failure]: [number, string | undefined] = [0, undefined]
  stream.on('error', (error) => {
    failure ??= messageOf(error).replace(/^zlib: /, '')
  })
  stream.on('data', (bytes) => {
    size += bytes.length
    write(bytes)
  })
  for (let at = 0; at < source.stats.size && failure === undefined; at += STEP_BYTES) {
    stream.write(readAt(source, at, STEP_BYTES))
    if (size > most) failure = `it grows to over ${LIMITS.inflation} times its size`
  }
  stream.close()
  // The decoder takes a frame that stops short for one with more to come.
  return failure ?? (size < (declaredSize(readAt(source, 0, 18)) ?? 1) ? 'it is truncated' : undefined)
}

/** The copy has no name, so nobody else can open it, and it goes with the process however that ends. */
function copyOf(path: string, source: OpenFile): Copy {
  let fd: number | undefined
  try {
    const name = join(tmpdir(), `backtrail-${randomUUID()}`)
    const target = fs.openSync(name, 'wx+', 0o600)
    fd = target
    fs.unlinkSync(name)
    const failure = inflate(source, (bytes) => fs.writeFileSync(target, bytes))
    return { ...fileOf(fd), holders: 1, damage: failure && `The file cannot be decompressed: ${failure}.` }
  } catch (error) {
    if (fd !== undefined) fs.closeSync(fd)
    throw new Refusal(`Cannot decompress ${path} into ${tmpdir()}: ${messageOf(error)}.`, { cause: error })
  }
}

/** As `openRegular`, through any compression. */
export function openPlain(path: string): PlainFile {
  if (!isCompressed(path)) return openRegular(path)
  const key = `${stampOf(path)} ${path}`
  const copy = copies.get(key) ?? withFile(path, (source) => copyOf(path, source))
  copies.set(key, copy)
  copy.holders++
  return { ...copy, close: () => release(copy) }
}

export function withPlain<T>(path: string, use: (file: PlainFile) => T): T {
  const file = openPlain(path)
  try {
    return use(file)
  } finally {
    file.close()
  }
}

/** Some of a compressed file's first bytes, without inflating the rest. Empty where they cannot be had so. */
export function inflatedStart(path: string): Buffer {
  try {
    return zlib.zstdDecompressSync(firstBytes(path, START_BYTES), { maxOutputLength: 64 * START_BYTES })
  } catch {
    return Buffer.alloc(0)
  }
}
