import { join } from 'node:path'
import { readBytes } from '../../io/files.ts'
import { attempt } from '../disk/errors.ts'
import { type Chunks, checked, chunksOfFile, hashOf, writeAtomically } from '../disk/io.ts'
import { entryAt } from '../disk/observe.ts'

/** Plain copies of content, each named by its SHA-256. */
export class Objects {
  readonly folder: string

  constructor(folder: string) {
    this.folder = folder
  }

  pathOf(hash: string): string {
    return join(this.folder, hash)
  }

  has(hash: string): boolean {
    return entryAt(this.pathOf(hash)) !== undefined
  }

  /** Throws a `Refusal` after the last chunk if the copy is damaged. */
  chunks(hash: string): Chunks {
    return this.#checked(chunksOfFile(this.pathOf(hash)), hash)
  }

  read(hash: string): Buffer {
    return Buffer.concat([...this.#checked([readBytes(this.pathOf(hash))], hash)])
  }

  verify(hash: string): void {
    hashOf(this.chunks(hash))
  }

  /** `chunks` must check their own hash. A copy that is already there is trusted only once it has been read. */
  keep(hash: string, chunks: Chunks): void {
    if (!attempt(() => this.verify(hash))) writeAtomically(this.pathOf(hash), chunks)
  }

  #checked(chunks: Chunks, hash: string): Chunks {
    return checked(chunks, hash, `The backup ${this.pathOf(hash)} is damaged.`)
  }
}
