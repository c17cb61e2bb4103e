// Every version of every file in some snapshots: the hashes that each path had, and the paths that had each hash.
import { Refusal } from '../../../shared/errors.ts'
import type { TreeSnapshot } from '../../files/events.ts'
import { isFile, type TreeStore } from '../../files/trees/store.ts'
import { pathKey } from '../../history/paths.ts'
import { pacer } from '../../io/pacing.ts'
import { asPrefix } from './ignored-paths.ts'

/** A limit is needed because a few small trees that refer to each other repeatedly can list billions of files. */
const MOST_VERSIONS = 5_000_000
const DEEPEST = 256

export interface Content {
  hash: string
  store: TreeStore
  paths: Set<string>
}

export class TreeContents {
  readonly byHash = new Map<string, Content>()
  readonly #byPath = new Map<string, Content[]>()
  /** One store for each kind of hash. */
  readonly #stores = new Map<string, TreeStore>()

  static async of(trees: readonly TreeSnapshot[]): Promise<TreeContents> {
    const contents = new TreeContents()
    const seen = new Set<string>()
    const pace = pacer()
    let versions = 0
    async function visit(store: TreeStore, prefix: string, hash: string, depth: number): Promise<void> {
      if (seen.has(`${hash} ${prefix}`)) return
      seen.add(`${hash} ${prefix}`)
      if (depth > DEEPEST || versions + seen.size > MOST_VERSIONS)
        throw new Refusal('The snapshots have too many files or nested folders to check them for ignored content.')
      for (const entry of store.folder(hash)?.values() ?? []) {
        if (entry.kind === 'tree') await visit(store, `${prefix}${entry.name}/`, entry.oid, depth + 1)
        else if (
          isFile(entry) &&
          !store.whyLeftOut?.(entry.oid) &&
          contents.#add(store, prefix + entry.name, entry.oid)
        )
          versions++
      }
      await pace()
    }
    for (const { store, path, hash } of trees) {
      contents.#stores.set(store.hashing, store)
      await visit(store, asPrefix(path), hash, 0)
    }
    return contents
  }

  versionsOf(path: string): readonly Content[] {
    return this.#byPath.get(pathKey(path)) ?? []
  }

  /** The paths that had these bytes, in any store. */
  holdersOf(bytes: Buffer): string[] {
    return [...this.#stores.values()].flatMap((store) => [...(this.byHash.get(store.hashOf(bytes))?.paths ?? [])])
  }

  /** Returns false if the version is known already. */
  #add(store: TreeStore, path: string, hash: string): boolean {
    const content = this.byHash.get(hash) ?? { hash, store, paths: new Set() }
    if (content.paths.has(path)) return false
    content.paths.add(path)
    this.byHash.set(hash, content)
    const versions = this.#byPath.get(pathKey(path)) ?? []
    versions.push(content)
    this.#byPath.set(pathKey(path), versions)
    return true
  }
}

/** Null where the store has lost the content. */
export function bytesIn({ store, hash }: Content): Buffer | null {
  try {
    return store.read(hash)
  } catch (error) {
    if (error instanceof Refusal) return null
    throw error
  }
}
