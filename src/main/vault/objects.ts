// Content by its SHA-256, each in a file of its own or in a pack. Every read is checked.

import { join } from 'node:path'
import { zstdDecompressSync } from 'node:zlib'
import { Refusal } from '../../shared/errors.ts'
import { lstatOf, namesIn, readBytes, sha256 } from '../io/files.ts'
import { Pack } from './pack.ts'

export const LARGEST_OBJECT = 64 << 20

export const isHash = (text: unknown): text is string => typeof text === 'string' && /^[0-9a-f]{64}$/.test(text)

/** Null unless `read` gives content with that hash. */
export function checked(hash: string, read: () => Buffer): Buffer | null {
  try {
    const bytes = read()
    return sha256(bytes) === hash ? bytes : null
  } catch {
    return null
  }
}

/** Output in zlib's usual small pieces takes twice as long. */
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

  /** As they are on disk now. */
  packs(): Pack[] {
    const packs = new Map<string, Pack>()
    for (const name of namesIn(this.packFolder).filter(isHash)) {
      try {
        packs.set(name, this.#packs.get(name) ?? new Pack(join(this.packFolder, name)))
      } catch (error) {
        // Another process has just replaced it.
        if (!(error instanceof Refusal)) throw error
      }
    }
    this.#packs = packs
    return [...packs.values()]
  }

  /** Cheap, and so not checked. */
  has(hash: string): boolean {
    return this.storedBytes(hash) !== null
  }

  /** About what it takes on disk, or null where it is missing. */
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
    return checked(hash, () => inflate(readBytes(this.loosePath(hash)), LARGEST_OBJECT))
  }

  /** From any copy that is whole. Throws a `Refusal` that names the object, and the file that is damaged. */
  read(hash: string): Buffer {
    let damaged = isHash(hash) && lstatOf(this.loosePath(hash)) ? this.loosePath(hash) : undefined
    const fromPacks = (packs: Iterable<Pack>): Buffer | null => {
      for (const pack of packs) {
        const entry = pack.find(hash)
        const bytes = entry && checked(hash, () => pack.read(entry))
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
