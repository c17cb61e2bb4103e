// Content-addressed storage: each object is named by its SHA-256, and is a loose file or part of a pack. Every read is
// verified.

import { join } from 'node:path'
import { zstdDecompressSync } from 'node:zlib'
import { Refusal } from '../../shared/errors.ts'
import { lstatOf, namesIn, readBytes, sha256 } from '../io/files.ts'
import { Pack } from './pack.ts'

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

export class Objects {
  readonly looseFolder: string
  readonly packFolder: string
  #packs = new Map<string, Pack>()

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
  packs(): Pack[] {
    const packs = new Map<string, Pack>()
    for (const name of namesIn(this.packFolder).filter(isHash)) {
      try {
        packs.set(name, this.#packs.get(name) ?? new Pack(join(this.packFolder, name)))
      } catch (error) {
        // Another process has just replaced the pack.
        if (!(error instanceof Refusal)) throw error
      }
    }
    this.#packs = packs
    return [...packs.values()]
  }

  /** A cheap test for existence, which does not verify the content. */
  has(hash: string): boolean {
    return this.storedBytes(hash) !== null
  }

  /** The object's approximate size on disk, or null if it is missing. */
  storedBytes(hash: string): number | null {
    if (!isHash(hash)) return null
    const share = (packs: Iterable<Pack>): number | undefined => {
      for (const pack of packs) {
        const entry = pack.find(hash)
        if (entry) return pack.shareOf(entry)
      }
    }
    return share(this.#packs.values()) ?? lstatOf(this.loosePath(hash))?.size ?? share(this.packs()) ?? null
  }

  readLoose(hash: string): Buffer | null {
    return readVerified(hash, () => inflate(readBytes(this.loosePath(hash)), LARGEST_OBJECT))
  }

  /** Reads any intact copy of the object. Throws a `Refusal` that names the object and the damaged file. */
  read(hash: string): Buffer {
    let damaged = isHash(hash) && lstatOf(this.loosePath(hash)) ? this.loosePath(hash) : undefined
    const fromPacks = (packs: Iterable<Pack>): Buffer | null => {
      for (const pack of packs) {
        const entry = pack.find(hash)
        const bytes = entry && readVerified(hash, () => pack.read(entry))
        if (bytes) return bytes
        if (entry && lstatOf(pack.path)) damaged = pack.path
      }
      return null
    }
    const bytes =
      isHash(hash) && ((damaged && this.readLoose(hash)) || fromPacks(this.#packs.values()) || fromPacks(this.packs()))
    if (bytes) return bytes
    throw new Refusal(
      damaged ? `The vault’s object ${hash} is damaged, in ${damaged}.` : `The vault’s object ${hash} is missing.`,
    )
  }
}
