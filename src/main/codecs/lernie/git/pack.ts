// One pack, read by isomorphic-git. The library is shown the pack and its index in memory and nothing else, so it
// cannot follow a repository's configuration or alternates, or write to it.
import { extname } from 'node:path'
import type { PromiseFsClient } from 'isomorphic-git'
import { pacer } from '../../../io/pacing.ts'
import { entriesOf, entryAt, offsetsIn } from './pack-entries.ts'

/** The library keeps every object that it inflates; its cache is dropped past this size. */
const CACHE_BYTES = 64 << 20
const GITDIR = '/git'

export interface GitObject {
  type: string
  content: Buffer
}

let library: Promise<typeof import('isomorphic-git')> | undefined

function git(): NonNullable<typeof library> {
  library ??= import('isomorphic-git')
  return library
}

/** `files` holds the pack and its index, by extension. */
function inMemory(files: Map<string, Buffer>): PromiseFsClient {
  const missing = (): Promise<never> => Promise.reject(Object.assign(new Error('missing'), { code: 'ENOENT' }))
  const folder = { isDirectory: (): boolean => true }
  return {
    promises: {
      readFile: async (path = ''): Promise<Buffer | null> => files.get(extname(path)) ?? null,
      writeFile: async (path: string, bytes: Buffer): Promise<unknown> => files.set(extname(path), bytes),
      readdir: async (): Promise<string[]> => ['only.idx'],
      stat: async (): Promise<unknown> => folder,
      ...{ lstat: missing, mkdir: missing, rmdir: missing, unlink: missing, readlink: missing, symlink: missing },
    },
  }
}

export class Pack {
  readonly #offsets: Map<string, number>
  readonly #files: Map<string, Buffer>
  readonly #fs: PromiseFsClient
  readonly #load: () => Buffer
  #cache = { objects: {}, offsets: new Set<number>(), bytes: 0 }

  /** `load` gives the pack's bytes, once an object in it is wanted. */
  constructor(index: Buffer, load: () => Buffer) {
    this.#offsets = offsetsIn(index)
    this.#files = new Map([['.idx', index]])
    this.#fs = inMemory(this.#files)
    this.#load = load
  }

  static async withoutIndex(bytes: Buffer): Promise<Pack> {
    const pace = pacer()
    for (const _entry of entriesOf(bytes)) await pace()
    const files = new Map([['.pack', bytes]])
    const { indexPack } = await git()
    await indexPack({ fs: inMemory(files), dir: GITDIR, filepath: 'only.pack', onProgress: pace })
    return new Pack(files.get('.idx') as Buffer, () => bytes)
  }

  has(oid: string): boolean {
    return this.#offsets.has(oid)
  }

  async read(oid: string): Promise<GitObject> {
    if (this.#cache.bytes > CACHE_BYTES) this.#cache = { objects: {}, offsets: new Set(), bytes: 0 }
    this.#admit(oid)
    const cache = this.#cache.objects
    const { readObject } = await git()
    const { type, object } = await readObject({ fs: this.#fs, gitdir: GITDIR, oid, format: 'content', cache })
    return { type, content: object as Buffer }
  }

  /** Checks the size of the object and of each base that it is built from, and counts them towards the cache. */
  #admit(oid: string): void {
    const pack = this.#files.get('.pack') ?? this.#load()
    this.#files.set('.pack', pack)
    const chain = new Set<number>()
    for (let at = this.#offsets.get(oid); at !== undefined && !chain.has(at) && !this.#cache.offsets.has(at); ) {
      const { size, base } = entryAt(pack, at)
      chain.add(at)
      this.#cache.bytes += size
      at = typeof base === 'string' ? this.#offsets.get(base) : (base ?? undefined)
    }
    for (const offset of chain) this.#cache.offsets.add(offset)
  }
}
