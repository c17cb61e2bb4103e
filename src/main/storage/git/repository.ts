// Commits, trees and files, read from verified objects and cached.

import { LRUCache } from 'lru-cache'
import { Refusal } from '../../../shared/errors.ts'
import { toText } from '../../io/files.ts'
import { timeOf } from '../shape.ts'
import { HASH_BYTES } from './object.ts'
import { type ObjectSource, readVerified } from './objects.ts'

const CACHED_ENTRIES = 200_000
const KINDS: Readonly<Record<number, TreeEntry['kind']>> = { 4: 'tree', 8: 'file', 10: 'symlink' }

export interface Commit {
  oid: string
  tree: string
  /** The first parent. */
  parent: string | null
  subject: string
  time: number | null
  /** A rebase, a cherry-pick and an amend keep this time. */
  authorTime: number | null
}

export interface TreeEntry {
  name: string
  oid: string
  kind: 'tree' | 'file' | 'symlink' | 'submodule'
  executable: boolean
  /** All of its permission bits, which a recording has and git does not. */
  mode?: number
  /** An ignored file of a recording. */
  isPrivate?: boolean
}

function parseCommit(oid: string, text: string): Commit {
  const end = text.indexOf('\n\n')
  const header = (pattern: RegExp): string | undefined => pattern.exec(text.slice(0, end))?.[1]
  return {
    oid,
    tree: header(/^tree (\w+)/) ?? '',
    parent: header(/^parent (\w+)/m) ?? null,
    subject: text.slice(end + 2).split('\n', 1)[0] ?? '',
    time: timeOf(Number(header(/^committer .* (\d+) \S+$/m)) * 1000),
    authorTime: timeOf(Number(header(/^author .* (\d+) \S+$/m)) * 1000),
  }
}

export function parseTree(oid: string, bytes: Buffer): TreeEntry[] {
  const entries: TreeEntry[] = []
  for (let at = 0; at < bytes.length; ) {
    const space = bytes.indexOf(0x20, at)
    const hash = bytes.indexOf(0, at) + 1
    if (space < 0 || hash <= space || hash + HASH_BYTES > bytes.length)
      throw new Refusal(`The tree ${oid} is malformed.`)
    const mode = Number.parseInt(bytes.toString('latin1', at, space), 8)
    at = hash + HASH_BYTES
    entries.push({
      name: bytes.toString('utf8', space + 1, hash - 1),
      oid: bytes.toString('hex', hash, at),
      kind: KINDS[mode >> 12] ?? 'submodule',
      executable: Boolean(mode & 0o100),
    })
  }
  return entries
}

/** Holds lists up to a total length. */
export function listCache<T>(): LRUCache<string, readonly T[]> {
  return new LRUCache({ maxSize: CACHED_ENTRIES, sizeCalculation: (list) => list.length + 1 })
}

/** Every method throws a `Refusal` for an object that is missing or damaged. */
export class Repository {
  /** The folder or bundle, to name in a problem. */
  readonly path: string
  readonly #source: ObjectSource
  readonly #commits = new Map<string, Commit>()
  readonly #trees = listCache<TreeEntry>()

  constructor(path: string, source: ObjectSource) {
    this.path = path
    this.#source = source
  }

  blob(oid: string): Promise<Buffer> {
    return readVerified(this.#source, oid, 'blob')
  }

  async commit(oid: string): Promise<Commit> {
    const commit = this.#commits.get(oid) ?? parseCommit(oid, toText(await readVerified(this.#source, oid, 'commit')))
    this.#commits.set(oid, commit)
    return commit
  }

  async tree(oid: string): Promise<readonly TreeEntry[]> {
    const entries = this.#trees.get(oid) ?? parseTree(oid, await readVerified(this.#source, oid, 'tree'))
    this.#trees.set(oid, entries)
    return entries
  }

  /** A commit and its first parents, newest first. */
  async *ancestry(oid: string): AsyncGenerator<Commit> {
    for (let next: string | null = oid; next !== null; ) {
      const commit: Commit = await this.commit(next)
      yield commit
      next = commit.parent
    }
  }

  /** Empty where the commit has no such folder. */
  async folder(commit: string, ...names: string[]): Promise<readonly TreeEntry[]> {
    let entries = await this.tree((await this.commit(commit)).tree)
    for (const name of names) {
      const found = entries.find((entry) => entry.name === name && entry.kind === 'tree')
      entries = found ? await this.tree(found.oid) : []
    }
    return entries
  }

  /** Null where the commit has no such file. */
  async text(commit: string, ...names: string[]): Promise<string | null> {
    const entries = await this.folder(commit, ...names.slice(0, -1))
    const found = entries.find((entry) => entry.name === names.at(-1) && entry.kind === 'file')
    return found ? (await this.blob(found.oid)).toString() : null
  }
}
