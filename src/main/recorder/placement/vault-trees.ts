// A tree store over the folders that the recorder has saved in the vault.
import { LRUCache } from 'lru-cache'
import { Refusal } from '../../../shared/errors.ts'
import type { Folder, TreeStore } from '../../files/trees/store.ts'
import { sha256 } from '../../io/files.ts'
import type { TreeEntry } from '../../storage/git/repository.ts'
import type { Objects } from '../../vault/objects.ts'
import { decodeFolder, encodeFolder, type Item, LEFT_OUT, type Omission, REST, stampKey } from '../tree.ts'

const CACHED_ENTRIES = 400_000

interface Listing {
  folder: Folder
  /** Why each folder that was not entered was skipped, by name. */
  skipped: ReadonlyMap<string, Omission>
  /** Only where the folder may have entries besides those listed: the names that it is known not to have. */
  absent?: ReadonlySet<string>
}

/** The hash of a folder of which nothing is known. Its listing need not be stored. */
export const UNLISTED = sha256(encodeFolder([REST]))

const isAbsent = ([, kind, why]: Item): boolean => kind === 'file left out' && why === 'absent'

/** A file that is left out has a placeholder instead of a hash, which changes when the file does. */
function entryOf(item: Item): TreeEntry[] {
  const [name, kind] = item
  const plain = { name, executable: false }
  if (kind === 'folder left out' || isAbsent(item)) return []
  if (kind === 'folder') return [{ ...plain, kind: 'tree', oid: item[2] }]
  if (kind === 'file left out') {
    const isPrivate = item[2] === 'private' || item[2] === 'withheld'
    return [{ ...plain, kind: 'file', oid: `${item[2]}:${item[3]}`, isPrivate }]
  }
  if (kind === 'link') return [{ ...plain, kind: 'symlink', oid: item[2] }]
  const mode = item[3]
  return [{ name, kind: 'file', oid: item[2], executable: (mode & 0o100) !== 0, mode, isPrivate: kind === 'ignored' }]
}

export class VaultTrees implements TreeStore {
  readonly hashing = 'vault'
  readonly #objects: Objects
  readonly #large: ReadonlyMap<string, Item>
  readonly #listings = new LRUCache<string, Listing>({
    maxSize: CACHED_ENTRIES,
    sizeCalculation: ({ folder }) => folder.size + 1,
  })

  /** `large` holds the content of files that the trees leave out for their size, by `stampKey`. */
  constructor(objects: Objects, large: ReadonlyMap<string, Item> = new Map()) {
    this.#objects = objects
    this.#large = large
  }

  folder(hash: string): Folder | null {
    return this.#listing(hash)?.folder ?? null
  }

  /** Always true. The vault loses an object only through damage, which `read` reports. */
  has(): boolean {
    return true
  }

  read(hash: string): Buffer {
    return this.#objects.read(hash)
  }

  hashOf(bytes: Buffer): string {
    return sha256(bytes)
  }

  mayOmit(tree: string, route: string): boolean {
    let listing = this.#listing(tree)
    for (const name of route.split('/')) {
      if (!listing || listing.skipped.has(name)) return true
      const entry = listing.folder.get(name)
      if (!entry && listing.absent) return !listing.absent.has(name)
      if (entry?.kind !== 'tree') return false
      listing = this.#listing(entry.oid)
    }
    return false
  }

  whyLeftOut(hash: string): string | undefined {
    const end = hash.indexOf(':')
    return end < 0 ? undefined : LEFT_OUT[hash.slice(0, end) as Omission]
  }

  foldersLeftOut(hash: string): ReadonlySet<string> {
    return new Set(this.#listing(hash)?.skipped.keys())
  }

  skipsAsIgnored(hash: string, name: string): boolean {
    return this.#listing(hash)?.skipped.get(name) === 'ignored'
  }

  conversionOf(): undefined {
    return undefined
  }

  #withContent(item: Item): Item {
    const saved = item[1] === 'file left out' ? this.#large.get(stampKey(item)) : undefined
    return saved?.[1] === 'ignored' ? [item[0], 'ignored', saved[2], saved[3]] : item
  }

  #listing(hash: string): Listing | undefined {
    const cached = this.#listings.get(hash)
    if (cached) return cached
    try {
      const items = hash === UNLISTED ? [REST] : decodeFolder(this.read(hash)).map((item) => this.#withContent(item))
      const folder = new Map(items.flatMap(entryOf).map((entry) => [entry.name, entry]))
      const skipped = new Map(items.flatMap((item) => (item[1] === 'folder left out' ? [[item[0], item[2]]] : [])))
      const isPartial = items.some((item) => item[2] === REST[2])
      const absent = isPartial ? new Set(items.filter(isAbsent).map(([name]) => name)) : undefined
      this.#listings.set(hash, { folder, skipped, absent })
      return { folder, skipped, absent }
    } catch (error) {
      if (error instanceof Refusal) return undefined
      throw error
    }
  }
}
