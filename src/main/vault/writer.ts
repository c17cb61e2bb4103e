// Adds objects to the vault. An object is durable, and a log may refer to it, only after it has been flushed.
import { join } from 'node:path'
import { promisify } from 'node:util'
import { zstdCompress, zstdCompressSync } from 'node:zlib'
import { sha256 } from '../io/files.ts'
import { requireRoom, writeAtomically } from './disk.ts'
import { LARGEST_OBJECT, type Objects } from './objects.ts'
import { BLOCK_BYTES, packOf } from './pack.ts'

/** Fewer objects than this are stored loose, which spares a hook reading the packs’ indexes. */
const LEAST_PACKED = 32
const PACK_BYTES = 32 << 20
const MOST_COMPRESSING = 8

export class Writer {
  readonly #folder: string
  readonly #objects: Objects
  readonly #pending = new Map<string, Buffer>()
  readonly #compressing: Promise<[hash: string, frame: Buffer]>[] = []
  #pendingBytes = 0

  constructor(folder: string, objects: Objects) {
    this.#folder = folder
    this.#objects = objects
  }

  /** Returns the object's hash. The caller must not modify `bytes` afterwards. */
  put(bytes: Buffer): string {
    if (bytes.length > LARGEST_OBJECT) throw new RangeError('The file is too large to store.')
    const hash = sha256(bytes)
    if (bytes.length > BLOCK_BYTES) this.#putLoose(hash, bytes)
    else if (!this.#pending.has(hash)) {
      this.#pending.set(hash, bytes)
      this.#pendingBytes += bytes.length
      if (this.#pendingBytes > PACK_BYTES) this.flush()
    }
    return hash
  }

  /** Like `put`, but compresses a large object on another thread. Call `flushAsync` afterwards instead of `flush`. */
  async putAsync(bytes: Buffer): Promise<string> {
    if (bytes.length <= BLOCK_BYTES || bytes.length > LARGEST_OBJECT) return this.put(bytes)
    const hash = sha256(bytes)
    if (this.#objects.readLoose(hash)) return hash
    this.#compressing.push(
      promisify(zstdCompress)(bytes, { chunkSize: bytes.length >> 1 }).then((frame) => [hash, frame]),
    )
    await this.#writeCompressed(MOST_COMPRESSING)
    return hash
  }

  async flushAsync(): Promise<void> {
    await this.#writeCompressed(0)
    this.flush()
  }

  flush(): void {
    const searchesPacks = this.#pending.size >= LEAST_PACKED && this.#objects.packs().length > 0
    // A copy that is stored already is read and verified, since it may be damaged.
    const fresh = [...this.#pending].filter(([hash]) => !searchesPacks || !this.#objects.readPacked(hash))
    if (fresh.length >= LEAST_PACKED) this.#writePack(fresh)
    else for (const [hash, bytes] of fresh) this.#putLoose(hash, bytes)
    this.#pending.clear()
    this.#pendingBytes = 0
  }

  #writePack(objects: Iterable<[hash: string, bytes: Buffer]>): void {
    const pack = packOf(objects)
    this.#write(join(this.#objects.packFolder, sha256(pack)), pack)
  }

  async #writeCompressed(left: number): Promise<void> {
    for (const [hash, frame] of await Promise.all(
      this.#compressing.splice(0, Math.max(0, this.#compressing.length - left)),
    ))
      this.#write(this.#objects.loosePath(hash), frame)
  }

  #putLoose(hash: string, bytes: Buffer): void {
    if (!this.#objects.readLoose(hash)) this.#write(this.#objects.loosePath(hash), zstdCompressSync(bytes))
  }

  #write(path: string, bytes: Buffer): void {
    requireRoom(this.#folder, bytes.length)
    writeAtomically(path, bytes)
  }
}
