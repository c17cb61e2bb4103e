// The files of a commit, as a snapshot.

import { Refusal } from '../../../shared/errors.ts'
import type { Snapshot, SnapshotFile } from '../../files/snapshot.ts'
import { listCache, type Repository, type TreeEntry } from '../../storage/git/repository.ts'
import type { Program } from './layout.ts'

const LERNIE_FILES = ['goal.md', 'soul.md', 'name', 'messages', 'summary', 'skills', 'descriptions']
const HARNESS = { lernie: new Set(LERNIE_FILES), litany: new Set([...LERNIE_FILES, 'facts.md', 'title']) }
/** A limit is needed because a few small trees that refer to each other repeatedly can list billions of files. */
const MOST_ENTRIES = 1_000_000
const DEEPEST = 256

export const CAVEAT =
  'Each step has the files as they were before it ran. Git-ignored files, and edits made outside the agent’s worktree, are not recorded.'

export function isHarness(topLevelName: string, program: Program): boolean {
  return HARNESS[program].has(topLevelName)
}

/** Lists commits' files, sharing the lists of the folders that are the same between them. */
export class Trees {
  readonly #repository: Repository
  readonly #program: Program
  readonly #listed = listCache<SnapshotFile>()

  constructor(repository: Repository, program: Program) {
    this.#program = program
    this.#repository = repository
  }

  async snapshot(commit: string): Promise<Snapshot> {
    const { tree } = await this.#repository.commit(commit)
    return { files: [...(await this.#list(tree, [], { entries: 0 }))], whole: true }
  }

  async #list(tree: string, folders: readonly string[], seen: { entries: number }): Promise<readonly SnapshotFile[]> {
    const prefix = folders.map((name) => `${name}/`).join('')
    const known = this.#listed.get(tree + prefix)
    const entries = known ? [] : await this.#repository.tree(tree)
    seen.entries += known?.length ?? entries.length
    if (seen.entries > MOST_ENTRIES || folders.length > DEEPEST) {
      throw new Refusal(`The snapshot is over the limit of ${MOST_ENTRIES} files or ${DEEPEST} nested folders.`)
    }
    if (known) return known
    const files: SnapshotFile[] = []
    for (const entry of entries) {
      if (entry.kind === 'tree')
        for (const file of await this.#list(entry.oid, [...folders, entry.name], seen)) files.push(file)
      else if (entry.kind !== 'submodule')
        files.push(this.#file(prefix, entry, isHarness(folders[0] ?? entry.name, this.#program)))
    }
    this.#listed.set(tree + prefix, files)
    return files
  }

  #file(prefix: string, { name, oid, kind, executable }: TreeEntry, harness: boolean): SnapshotFile {
    return {
      path: prefix + name,
      kind: kind === 'symlink' ? kind : 'file',
      version: oid,
      hashing: 'git',
      origin: 'recorded',
      mode: kind === 'symlink' ? null : executable ? 0o755 : 0o644,
      harness,
      read: () => this.#repository.blob(oid),
    }
  }
}
