// Many small objects in one file, compressed together. docs/internals/formats.md has the layout.
import { zstdCompressSync, zstdDecompressSync } from 'node:zlib'
import { bisect } from '../../shared/bisect.ts'
import { readAt, withFile } from '../io/files.ts'

export const BLOCK_BYTES = 256 << 10
const HASH_BYTES = 32
const ENTRY_BYTES = HASH_BYTES + 16
const COUNT_BYTES = 4
const CACHED_BLOCKS = 16

export interface PackEntry {
  hash: string
  blockStart: number
  blockBytes: number
  /** The object's offset within the decompressed block. */
  offset: number
  length: number
}

/** Compresses each block as soon as it is full, so that only the compressed pack is held in memory. */
export class PackBuilder {
  readonly #frames: Buffer[] = []
  readonly #entries: PackEntry[] = []
  #blockStart = 0
  #offset = 0
  #block: Buffer[] = []

  get count(): number {
    return this.#entries.length
  }

  add(hash: string, bytes: Buffer): void {
    if (this.#offset + bytes.length > BLOCK_BYTES) this.#closeBlock()
    this.#entries.push({
      hash,
      blockStart: this.#blockStart,
      blockBytes: 0,
      offset: this.#offset,
      length: bytes.length,
    })
    this.#block.push(bytes)
    this.#offset += bytes.length
  }

  finish(): Buffer {
    this.#closeBlock()
    const index = Buffer.alloc(this.count * ENTRY_BYTES + COUNT_BYTES)
    let at = 0
    for (const entry of this.#entries.sort((a, b) => (a.hash < b.hash ? -1 : 1))) {
      at += index.write(entry.hash, at, 'hex')
      for (const field of [entry.blockStart, entry.blockBytes, entry.offset, entry.length])
        at = index.writeUInt32BE(field, at)
    }
    index.writeUInt32BE(this.count, at)
    return Buffer.concat([...this.#frames, index])
  }

  #closeBlock(): void {
    if (this.#block.length === 0) return
    const frame = zstdCompressSync(Buffer.concat(this.#block))
    for (const entry of this.#entries.slice(-this.#block.length)) entry.blockBytes = frame.length
    this.#frames.push(frame)
    this.#blockStart += frame.length
    this.#offset = 0
    this.#block = []
  }
}

export function packOf(objects: Iterable<[hash: string, bytes: Buffer]>): Buffer {
  const builder = new PackBuilder()
  for (const [hash, bytes] of objects) builder.add(hash, bytes)
  return builder.finish()
}

/** The first four bytes of a hash, as a number. */
export const prefixOf = (hash: string): number => Number.parseInt(hash.slice(0, 8), 16)

/** The latest decompressed blocks. All packs of a vault share one, so that memory does not grow with their number. */
export type BlockCache = Map<string, Buffer>

export class Pack {
  readonly path: string
  readonly bytes: number
  readonly modifiedAt: number
  readonly #index: Buffer
  readonly #blocks: BlockCache
  #content: number | undefined

  /** A pack whose index is damaged is treated as empty. */
  constructor(path: string, blocks: BlockCache) {
    this.path = path
    this.#blocks = blocks
    const { stats, index } = withFile(path, (file) => {
      const end = file.stats.size - COUNT_BYTES
      const length = end < 0 ? 0 : readAt(file, end, COUNT_BYTES).readUInt32BE() * ENTRY_BYTES
      return { stats: file.stats, index: length > end ? Buffer.alloc(0) : readAt(file, end - length, length) }
    })
    this.bytes = stats.size
    this.modifiedAt = stats.mtimeMs
    this.#index = index
  }

  get count(): number {
    return this.#index.length / ENTRY_BYTES
  }

  entries(): PackEntry[] {
    return Array.from({ length: this.count }, (_, position) => this.#entryAt(position))
  }

  prefixAt(position: number): number {
    return this.#index.readUInt32BE(position * ENTRY_BYTES)
  }

  find(hash: string, prefix = prefixOf(hash)): PackEntry | undefined {
    let position = bisect(this.count, (each) => this.prefixAt(each) >= prefix)
    for (; position < this.count && this.prefixAt(position) === prefix; position++) {
      const entry = this.#entryAt(position)
      if (entry.hash === hash) return entry
    }
  }

  /** Estimates how many of the pack's bytes belong to that object. */
  shareOf({ length }: PackEntry): number {
    if (this.#content === undefined) {
      this.#content = this.#index.length
      for (let end = ENTRY_BYTES; end <= this.#index.length; end += ENTRY_BYTES)
        this.#content += this.#index.readUInt32BE(end - 4)
    }
    return (this.bytes * (length + ENTRY_BYTES)) / this.#content
  }

  /** The caller must verify the result against its hash. */
  read({ blockStart: start, blockBytes, offset, length }: PackEntry): Buffer {
    const key = `${start} ${this.path}`
    let block = this.#blocks.get(key)
    if (!block) {
      const frame = withFile(this.path, (file) => readAt(file, start, Math.min(blockBytes, this.bytes)))
      block = zstdDecompressSync(frame, { maxOutputLength: BLOCK_BYTES, chunkSize: BLOCK_BYTES >> 2 })
    }
    this.#blocks.delete(key)
    this.#blocks.set(key, block)
    if (this.#blocks.size > CACHED_BLOCKS) this.#blocks.delete(this.#blocks.keys().next().value as string)
    return Buffer.from(block.subarray(offset, offset + length))
  }

  #entryAt(position: number): PackEntry {
    const at = position * ENTRY_BYTES
    const field = (number: number): number => this.#index.readUInt32BE(at + HASH_BYTES + 4 * number)
    const hash = this.#index.toString('hex', at, at + HASH_BYTES)
    return { hash, blockStart: field(0), blockBytes: field(1), offset: field(2), length: field(3) }
  }
}
