// Answers whether git ignores a path, without running git.
import { join } from 'node:path'
import type { Host } from '../../../io/host.ts'
import { gitignoreIn, IgnoreRules } from './ignore-rules.ts'

export interface IgnoreStatus {
  /** An ignore rule matches the path or a folder above it. That can be true of a tracked path too. */
  matchesRule: boolean
  /** The path is in the index as it is now. A folder is tracked if anything below it is. */
  isTracked: boolean
  /** It matches a rule and is not tracked. */
  isIgnored: boolean
}

/** Returns the text of a folder's `.gitignore`. `folder` is relative to the root: empty, or such as `src/lib/`. */
export type GitignoreSource = (folder: string) => string | undefined

/** It reads each file once, so make a new one to see later changes. */
export class GitIgnore {
  readonly #root: string
  readonly #gitignoreIn: GitignoreSource
  readonly #folders = new Map<string, IgnoreRules>()

  /**
   * `source` stands in for the `.gitignore` files at and below `root`, for example with those of a recorded tree. All
   * else comes from the disk: the configuration, `info/exclude`, the index and where the nested repositories are.
   */
  constructor(root: string, host: Host, source: GitignoreSource = (folder) => gitignoreIn(join(root, folder))) {
    this.#root = root
    this.#gitignoreIn = source
    this.#folders.set('', IgnoreRules.above(root, host).with(source('')))
  }

  /** `route` is relative to the root, with `/` and without `..`. The path need not exist. */
  statusOf(route: string, isFolder = false): IgnoreStatus {
    const start = route.lastIndexOf('/') + 1
    const rules = this.#rulesIn(route.slice(0, start))
    const matchesRule = rules.matches(route.slice(start), isFolder)
    const isTracked = rules.tracks(route.slice(start), isFolder)
    return { matchesRule, isTracked, isIgnored: matchesRule && !isTracked }
  }

  #rulesIn(folder: string): IgnoreRules {
    const known = this.#folders.get(folder)
    if (known) return known
    const start = folder.lastIndexOf('/', folder.length - 2) + 1
    const name = folder.slice(start, -1)
    const outer = this.#rulesIn(name === '' ? folder.slice(0, -1) : folder.slice(0, start))
    let rules = outer.inside(name)
    // A repository in an ignored folder is ignored whole, unless it is a submodule.
    if (!rules.isExcluded || outer.tracks(name, false)) rules = rules.orNestedRepository(join(this.#root, folder))
    if (!rules.isExcluded) rules = rules.with(this.#gitignoreIn(folder))
    this.#folders.set(folder, rules)
    return rules
  }
}
