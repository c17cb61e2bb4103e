// Adds objects to the vault. What is put is safe, and may be named by a root, only once it has been flushed.
import { join } from 'node:path'
import { zstdCompressSync } from 'node:zlib'
import { requireRoom, writeWhole } from './disk.ts'
import { checked, hashOf, LARGEST_OBJECT, type Objects } from './objects.ts'
import { BLOCK_BYTES, type Pack, packOf } from './pack.ts'

/** Fewer objects than this are not worth a pack, which every later miss must look through. */
const LEAST_PACKED = 32
const PACK_BYTES = 32 << 20

export class Writer {
  readonly #folder: string
  readonly #objects: Objects
  readonly #pending = new Map<string, Buffer>()
  #pendingBytes = 0

  constructor(folder: string, objects: Objects) {
    this.#folder = folder
    this.#objects = objects
  }

  /** Gives its hash. `bytes` must not change afterwards. */
  put(bytes: Buffer): string {
    if (bytes.length > LARGEST_OBJECT) throw new RangeError('The object is too large for the vault.')
    const hash = hashOf(bytes)
    if (bytes.length > BLOCK_BYTES) this.#putLoose(hash, bytes)
    else if (!this.#pending.has(hash)) {
      this.#pending.set(hash, bytes)
      this.#pendingBytes += bytes.length
      if (this.#pendingBytes > PACK_BYTES) this.flush()
    }
    return hash
  }

  flush(): void {
    const packs = this.#pending.size < LEAST_PACKED ? [] : this.#objects.packs()
    const fresh = [...this.#pending].filter(([hash]) => !packs.some((pack) => holds(pack, hash)))
    if (fresh.length >= LEAST_PACKED) this.writePack(fresh)
    else for (const [hash, bytes] of fresh) this.#putLoose(hash, bytes)
    this.#pending.clear()
    this.#pendingBytes = 0
  }

  writePack(objects: Iterable<[hash: string, bytes: Buffer]>): void {
    const pack = packOf(objects)
    this.#write(join(this.#objects.packFolder, hashOf(pack)), pack)
  }

  #putLoose(hash: string, bytes: Buffer): void {
    if (!this.#objects.readLoose(hash)) this.#write(this.#objects.loosePath(hash), zstdCompressSync(bytes))
  }

  #write(path: string, bytes: Buffer): void {
    requireRoom(this.#folder, bytes.length)
    writeWhole(path, bytes)
  }
}

/** A copy that is already there is trusted only once it has been read. */
function holds(pack: Pack, hash: string): boolean {
  const entry = pack.find(hash)
  return entry !== undefined && checked(hash, () => pack.read(entry)) !== null
}
