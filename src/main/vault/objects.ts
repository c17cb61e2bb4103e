// Content-addressed storage: each object is named by its SHA-256, and is a loose file or part of a pack. Every read is
// verified.

import { join } from 'node:path'
import { zstdDecompressSync } from 'node:zlib'
import { Refusal } from '../../shared/errors.ts'
import { lstatOf, namesIn, readBytes, sha256 } from '../io/files.ts'
import { type BlockCache, Pack } from './pack.ts'
import { PackSet } from './pack-set.ts'

export const LARGEST_OBJECT = 64 << 20

export const isHash = (text: unknown): text is string => typeof text === 'string' && /^[0-9a-f]{64}$/.test(text)

/** Returns the result of `read` if it has that hash, and null if it does not or if `read` throws. */
export function readVerified(hash: string, read: () => Buffer): Buffer | null {
  try {
    const bytes = read()
    return sha256(bytes) === hash ? bytes : null
  } catch {
    return null
  }
}

/** Sets a large `chunkSize`, because decompression takes twice as long with zlib's small default. */
export function inflate(frame: Buffer, most: number): Buffer {
  return zstdDecompressSync(frame, { maxOutputLength: most, chunkSize: 64 + Math.min(8 * frame.length, 1 << 20) })
}

export interface StoredObject {
  /** Its approximate size on disk. */
  bytes: number
  /** When the file that holds it was written. */
  writtenAt: number
}

export class Objects {
  readonly looseFolder: string
  readonly packFolder: string
  readonly #blocks: BlockCache = new Map()
  #packs = new PackSet([])
  #packNames = ''

  constructor(folder: string) {
    this.looseFolder = join(folder, 'objects')
    this.packFolder = join(folder, 'packs')
  }

  loosePath(hash: string): string {
    return join(this.looseFolder, hash.slice(0, 2), hash.slice(2))
  }

  looseHashes(): string[] {
    const hashes = namesIn(this.looseFolder).flatMap((start) =>
      namesIn(join(this.looseFolder, start)).map((rest) => start + rest),
    )
    return hashes.filter(isHash)
  }

  /** Lists the packs that are on disk now. */
  packs(): readonly Pack[] {
    this.#relistPacks()
    return this.#packs.all
  }

  /** A cheap test for existence, which does not verify the content. */
  has(hash: string): boolean {
    return this.stat(hash) !== null
  }

  /** Returns null if the object is missing. */
  stat(hash: string): StoredObject | null {
    if (!isHash(hash)) return null
    do {
      const [packed] = this.#packs.copiesOf(hash)
      if (packed) return { bytes: packed.pack.shareOf(packed.entry), writtenAt: packed.pack.modifiedAt }
      const loose = lstatOf(this.loosePath(hash))
      if (loose) return { bytes: loose.size, writtenAt: loose.mtimeMs }
    } while (this.#relistPacks())
    return null
  }

  readLoose(hash: string): Buffer | null {
    return readVerified(hash, () => inflate(readBytes(this.loosePath(hash)), LARGEST_OBJECT))
  }

  /** Reads an intact copy from the packs that `packs` listed last, other than those whose path is in `except`. */
  readPacked(hash: string, except?: ReadonlySet<string>): Buffer | null {
    for (const { pack, entry } of this.#packs.copiesOf(hash)) {
      const bytes = !except?.has(pack.path) && readVerified(hash, () => pack.read(entry))
      if (bytes) return bytes
    }
    return null
  }

  /** Reads any intact copy of the object. Throws a `Refusal` that names the object and the damaged file. */
  read(hash: string): Buffer {
    if (!isHash(hash)) throw new Refusal(`The stored object ${hash} is missing.`)
    // Garbage collection may move the object meanwhile. It writes the new pack before it removes the old file.
    do {
      const bytes = this.readPacked(hash) ?? (lstatOf(this.loosePath(hash)) && this.readLoose(hash))
      if (bytes) return bytes
    } while (this.#relistPacks())
    const files = [this.loosePath(hash), ...this.#packs.copiesOf(hash).map(({ pack }) => pack.path)]
    const damaged = files.findLast((path) => lstatOf(path))
    throw new Refusal(
      damaged ? `The stored object ${hash} is damaged, in ${damaged}.` : `The stored object ${hash} is missing.`,
    )
  }

  /** Returns whether the packs have changed since they were last listed. */
  #relistPacks(): boolean {
    const names = namesIn(this.packFolder).filter(isHash)
    const isSameList = names.join() === this.#packNames
    if (isSameList && names.length === this.#packs.all.length) return false
    const known = new Map(this.#packs.all.map((pack) => [pack.path, pack]))
    const packs = names.flatMap((name) => {
      const path = join(this.packFolder, name)
      try {
        return known.get(path) ?? new Pack(path, this.#blocks)
      } catch (error) {
        // Another process has just replaced the pack, or it cannot be opened. The next listing tries again.
        if (error instanceof Refusal) return []
        throw error
      }
    })
    if (isSameList && packs.length === known.size) return false
    this.#packNames = names.join()
    this.#packs = new PackSet(packs)
    return true
  }
}
