// Many small objects in one file, compressed together. docs/vault.md has the layout.
import { zstdCompressSync, zstdDecompressSync } from 'node:zlib'
import { bisect } from '../../shared/bisect.ts'
import { readAt, withFile } from '../io/files.ts'

export const BLOCK_BYTES = 256 << 10
const HASH_BYTES = 32
const ENTRY_BYTES = HASH_BYTES + 16
const COUNT_BYTES = 4

export interface PackEntry {
  hash: string
  blockStart: number
  blockBytes: number
  /** The object's offset within the decompressed block. */
  offset: number
  length: number
}

export function packOf(objects: Iterable<[hash: string, bytes: Buffer]>): Buffer {
  const frames: Buffer[] = []
  const entries: PackEntry[] = []
  let blockStart = 0
  let offset = 0
  let block: Buffer[] = []
  function closeBlock(): void {
    const frame = zstdCompressSync(Buffer.concat(block))
    for (const entry of entries.slice(-block.length)) entry.blockBytes = frame.length
    frames.push(frame)
    blockStart += frame.length
    offset = 0
    block = []
  }
  for (const [hash, bytes] of objects) {
    if (block.length > 0 && offset + bytes.length > BLOCK_BYTES) closeBlock()
    entries.push({ hash, blockStart, blockBytes: 0, offset, length: bytes.length })
    block.push(bytes)
    offset += bytes.length
  }
  if (block.length > 0) closeBlock()

  const index = Buffer.alloc(entries.length * ENTRY_BYTES + COUNT_BYTES)
  let at = 0
  for (const entry of entries.sort((a, b) => (a.hash < b.hash ? -1 : 1))) {
    at += index.write(entry.hash, at, 'hex')
    for (const field of [entry.blockStart, entry.blockBytes, entry.offset, entry.length])
      at = index.writeUInt32BE(field, at)
  }
  index.writeUInt32BE(entries.length, at)
  return Buffer.concat([...frames, index])
}

export class Pack {
  readonly path: string
  readonly bytes: number
  readonly #index: Buffer
  #content: number | undefined
  #last: { start: number; content: Buffer } | undefined

  /** A pack whose index is damaged is treated as empty. */
  constructor(path: string) {
    this.path = path
    const { size, index } = withFile(path, (file) => {
      const end = file.stats.size - COUNT_BYTES
      const length = end < 0 ? 0 : readAt(file, end, COUNT_BYTES).readUInt32BE() * ENTRY_BYTES
      return { size: file.stats.size, index: length > end ? Buffer.alloc(0) : readAt(file, end - length, length) }
    })
    this.bytes = size
    this.#index = index
  }

  get count(): number {
    return this.#index.length / ENTRY_BYTES
  }

  entries(): PackEntry[] {
    return Array.from({ length: this.count }, (_, position) => this.#entryAt(position))
  }

  find(hash: string): PackEntry | undefined {
    const wanted = Buffer.from(hash, 'hex')
    const order = (position: number): number =>
      this.#index.compare(wanted, 0, wanted.length, position * ENTRY_BYTES, position * ENTRY_BYTES + HASH_BYTES)
    const position = bisect(this.count, (each) => order(each) >= 0)
    return position < this.count && order(position) === 0 ? this.#entryAt(position) : undefined
  }

  /** Estimates how many of the pack's bytes belong to that object. */
  shareOf({ length }: PackEntry): number {
    this.#content ??= this.entries().reduce((sum, entry) => sum + entry.length + ENTRY_BYTES, 0)
    return (this.bytes * (length + ENTRY_BYTES)) / this.#content
  }

  /** The caller must verify the result against its hash. */
  read({ blockStart: start, blockBytes, offset, length }: PackEntry): Buffer {
    if (this.#last?.start !== start) {
      const frame = withFile(this.path, (file) => readAt(file, start, Math.min(blockBytes, this.bytes)))
      this.#last = { start, content: zstdDecompressSync(frame, { maxOutputLength: BLOCK_BYTES }) }
    }
    return Buffer.from(this.#last.content.subarray(offset, offset + length))
  }

  #entryAt(position: number): PackEntry {
    const at = position * ENTRY_BYTES
    const field = (number: number): number => this.#index.readUInt32BE(at + HASH_BYTES + 4 * number)
    const hash = this.#index.toString('hex', at, at + HASH_BYTES)
    return { hash, blockStart: field(0), blockBytes: field(1), offset: field(2), length: field(3) }
  }
}
