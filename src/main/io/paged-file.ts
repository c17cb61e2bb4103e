// Random access to a file of any size, for formats that are read by offset.
import { LRUCache } from 'lru-cache'
import { readAt, withFile } from './files.ts'

const PAGE_BYTES = 64 * 1024
const PAGES_KEPT = 64

/** Caches a few pages but keeps no descriptor open, so there is nothing to close and the file's owner can delete it. */
export class PagedFile {
  readonly size: number
  readonly #path: string
  readonly #pages = new LRUCache<number, Buffer>({ max: PAGES_KEPT })

  /** Throws a `Refusal`, now or on a later read, if the path is not a readable regular file. */
  constructor(path: string) {
    this.#path = path
    this.size = withFile(path, ({ stats }) => stats.size)
  }

  /**
   * Returns fewer than `length` bytes if the file ends first. The buffer may be shared with the cache: do not modify
   * it.
   */
  read(offset: number, length: number): Buffer {
    const start = offset % PAGE_BYTES
    if (start + length > PAGE_BYTES) return this.#fromDisk(offset, length)
    const page = this.#pages.get(offset - start) ?? this.#fromDisk(offset - start, PAGE_BYTES)
    this.#pages.set(offset - start, page)
    return page.subarray(start, start + length)
  }

  #fromDisk(offset: number, length: number): Buffer {
    if (offset >= this.size) return Buffer.alloc(0)
    return withFile(this.#path, (file) => readAt(file, offset, Math.min(length, this.size - offset)))
  }
}
