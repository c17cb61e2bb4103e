// Where whole trees are kept: a tool's shadow git repository, or a recording.
import type { Conversion } from '../../storage/git/attributes.ts'
import type { TreeEntry } from '../../storage/git/repository.ts'

export type Folder = ReadonlyMap<string, TreeEntry>

/** `tree` is the hash of a whole tree, and `route` the `/`-separated path of a file in it. */
export interface TreeStore {
  /** Names the kind of hash. Only trees of one kind are compared. */
  readonly hashing: string
  /** A folder's entries by name. Null if its object is missing or damaged. */
  folder(hash: string): Folder | null
  /** Whether a file's bytes are still there. Cheap. */
  has(hash: string): boolean
  /** Reads an object and checks its hash. Throws a `Refusal` that names what is wrong. */
  read(hash: string): Buffer
  hashOf(bytes: Buffer): string
  /** Whether the file could exist though `tree` lacks it, as an ignored one does. `holder` is a tree that has it. */
  mayOmit(tree: string, route: string, holder: string): boolean
  /**
   * Why the entry with this hash has no stored content. Only a store that records all of its omissions has this method,
   * so a file that such a store does not mention certainly did not exist.
   */
  whyLeftOut?(hash: string): string | undefined
  /** For such a store: the subfolders of a folder that it names without their content, such as the ignored ones. */
  foldersLeftOut?(hash: string): ReadonlySet<string>
  /** Why a blob that `has` denies is missing, where that is known. */
  whyMissing?(hash: string): string | undefined
  /** Whether the subfolder `name` of the folder with this hash was not recorded because it was ignored. */
  skipsAsIgnored?(hash: string, name: string): boolean
  /** How the stored bytes may differ from the file's. */
  conversionOf(tree: string, route: string): Conversion | undefined
}

/** Null where the tree has no such file. Undefined where that part of it cannot be read. */
export function entryAt(store: TreeStore, tree: string, route: string): TreeEntry | null | undefined {
  let entry: TreeEntry | undefined = { name: '', oid: tree, kind: 'tree', executable: false }
  for (const name of route.split('/')) {
    if (!entry || isFile(entry)) return null
    const folder: Folder | null = entry.kind === 'tree' ? store.folder(entry.oid) : null
    if (!folder) return undefined
    entry = folder.get(name)
  }
  return entry && isFile(entry) ? entry : null
}

export const isFile = ({ kind }: TreeEntry): boolean => kind === 'file' || kind === 'symlink'

/** Whether the tree gives the file's full state: either its bytes, or that it has no such file. */
export function hasStateOf(store: TreeStore, tree: string, route: string): boolean {
  const entry = entryAt(store, tree, route)
  return entry === null || (entry !== undefined && store.has(entry.oid))
}

/** True for the recorder's store, which holds unconverted bytes and records what it leaves out. */
export const isExact = (store: TreeStore): boolean => store.whyLeftOut !== undefined
