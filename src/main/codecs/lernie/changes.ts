// Which of the user's files differ between two commits.
import type { HistoryNode } from '../../../shared/model.ts'
import { changedPaths } from '../../storage/git/changes.ts'
import type { Repository, TreeEntry } from '../../storage/git/repository.ts'
import type { Program } from './layout.ts'
import { isHarness } from './snapshots.ts'

type Change = Pick<HistoryNode, 'edits' | 'paths'>

const UNCHANGED: Change = {}

const listing = (entries: readonly TreeEntry[]): string =>
  entries.map(({ name, oid, kind, executable }) => `${name}/${oid}${kind}${executable}`).join()

/** Caches its results, because a running agent asks about all its steps again whenever it grows. */
export class Changes {
  readonly #repository: Repository
  readonly #program: Program
  readonly #cache = new Map<string, Change>()

  constructor(repository: Repository, program: Program) {
    this.#repository = repository
    this.#program = program
  }

  /** Errors are ignored here, because they are reported when the commit's files are read. */
  async between(before: string, after: string): Promise<Change> {
    if (before === after) return UNCHANGED
    const change = this.#cache.get(before + after) ?? (await this.#read(before, after).catch(() => null))
    if (change) this.#cache.set(before + after, change)
    return change ?? UNCHANGED
  }

  async #read(before: string, after: string): Promise<Change> {
    const old = await this.#workAt(before)
    const now = await this.#workAt(after)
    if (listing(old) === listing(now)) return UNCHANGED
    const paths = await changedPaths(this.#repository, old, now).catch(() => [])
    return paths.length > 0 ? { edits: true, paths } : { edits: true }
  }

  async #workAt(commit: string): Promise<TreeEntry[]> {
    return (await this.#repository.folder(commit)).filter(({ name }) => !isHarness(name, this.#program))
  }
}
