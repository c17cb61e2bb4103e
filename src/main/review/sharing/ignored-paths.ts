// Which paths git ignores now, or ignored at any snapshot of a history. The flags in a recording are not enough: a
// tool's own trees have none, and an earlier recorder did not know all of git's rules.

import { isAbsolute, join, normalize } from 'node:path'
import { Refusal } from '../../../shared/errors.ts'
import type { TreeSnapshot } from '../../files/events.ts'
import { isExact, type TreeStore } from '../../files/trees/store.ts'
import { pathKey, resolvePath } from '../../history/paths.ts'
import { isNetworkPath, toText } from '../../io/files.ts'
import type { Host } from '../../io/host.ts'
import { gitignoreIn, IgnoreRules } from '../../storage/git/worktree/ignore-rules.ts'

/** What editors, `sed -i`, `patch` and people add to the name of a file's backup. */
const BACKUP_SUFFIX = /(?<=[^/])(~|\.~\d+~|[._-](bak|backup|bk|copy|old|orig|rej|save|tmp)([._-]?\d[\d._-]*)?)$/i

/** One folder in one snapshot, or on disk. */
interface FolderState {
  /** Null for the disk. */
  store: TreeStore | null
  /** The folder's listing. Undefined where the snapshot lacks the folder, whose paths its rules still apply to. */
  hash: string | undefined
  rules: IgnoreRules
  /** The recorder did not enter this folder, or one above it, because it was ignored. */
  isSkipped: boolean
  /** The hashes of the `.gitignore` files, here and above, that can no longer be read. */
  lostRules: readonly string[]
}

export const asPrefix = (folder: string): string => `${folder.replace(/\/$/, '')}/`
export const isBelow = (folder: string, path: string): boolean => pathKey(path).startsWith(pathKey(asPrefix(folder)))
export const isLocal = (path: string): boolean => isAbsolute(path) && !isNetworkPath(path)

function rulesIn(store: TreeStore, hash: string): string | null {
  try {
    return store.whyLeftOut?.(hash) ? null : toText(store.read(hash))
  } catch (error) {
    if (error instanceof Refusal) return null
    throw error
  }
}

/** The states of one root and the folders below it. Snapshots in which a folder and its rules are equal share one. */
class RootStates {
  readonly root: string
  /** Where the root is on this machine. For a path of another system, a folder that does not exist. */
  readonly #onDisk: string
  readonly #states = new Map<string, FolderState[]>()

  constructor(root: string, trees: readonly TreeSnapshot[], host: Host) {
    this.root = root
    this.#onDisk = isLocal(root) ? normalize(root) : normalize('/@elsewhere')
    const rules = IgnoreRules.above(this.#onDisk, host)
    const states = [{ store: null, hash: undefined }, ...trees].map(
      ({ store, hash }): FolderState => ({ store, hash, rules, isSkipped: false, lostRules: [] }),
    )
    this.#states.set('', this.#withOwnRules('', states))
  }

  /** `route` is relative to the root. */
  ignores(route: string, isFolder = false): boolean {
    const start = route.lastIndexOf('/') + 1
    const name = route.slice(start)
    const states = this.#statesOf(route.slice(0, start))
    const entryIn = ({ store, hash }: FolderState) => (hash ? store?.folder(hash)?.get(name) : undefined)
    const holders = states.filter((state) => entryIn(state))
    return states.some((state) => {
      const { store, hash, rules, isSkipped, lostRules } = state
      const entry = entryIn(state)
      if (entry?.isPrivate || isSkipped || (hash && store?.skipsAsIgnored?.(hash, name))) return true
      // Git never ignores a tracked file. But only today's index is known, and a file that a snapshot lacks was not
      // tracked then.
      const cameLater = store !== null && !entry && holders.length > 0
      if (rules.matches(name, isFolder)) return cameLater || !rules.tracks(name, isFolder)
      // A .gitignore that is lost may be the reason why a tool's tree lacks the file.
      const isNeverHeld = (lost: string): boolean => !holders.some((holder) => holder.lostRules.includes(lost))
      return cameLater && !isExact(store) && lostRules.some(isNeverHeld)
    })
  }

  /** `folder` is empty, or such as `src/lib/`. */
  #statesOf(folder: string): FolderState[] {
    const known = this.#states.get(folder)
    if (known) return known
    const start = folder.slice(0, -1).lastIndexOf('/') + 1
    const name = folder.slice(start, -1)
    const innerRules = new Map<string, IgnoreRules>()
    const inside = (outer: IgnoreRules): IgnoreRules => {
      let rules = innerRules.get(outer.key)
      if (rules) return rules
      rules = outer.inside(name)
      // A repository in an ignored folder is ignored whole, unless it is a submodule.
      if (!rules.isExcluded || outer.tracks(name, false)) rules = rules.orNestedRepository(join(this.#onDisk, folder))
      innerRules.set(outer.key, rules)
      return rules
    }
    const inner = this.#statesOf(folder.slice(0, start)).map((state): FolderState => {
      const { store, hash } = state
      const entry = hash ? store?.folder(hash)?.get(name) : undefined
      const isSkipped = state.isSkipped || Boolean(hash && store?.skipsAsIgnored?.(hash, name))
      return { ...state, hash: entry?.kind === 'tree' ? entry.oid : undefined, rules: inside(state.rules), isSkipped }
    })
    const states = this.#withOwnRules(folder, inner)
    this.#states.set(folder, states)
    return states
  }

  /** Drops the states that repeat, and adds the folder's `.gitignore` to the rest. */
  #withOwnRules(folder: string, states: readonly FolderState[]): FolderState[] {
    const keyOf = ({ store, hash, rules, isSkipped, lostRules }: FolderState): string =>
      [store?.hashing, hash, rules.key, isSkipped, ...lostRules].join()
    const extended = new Map<string, IgnoreRules | null>()
    return [...new Map(states.map((state) => [keyOf(state), state])).values()].map((state) => {
      const { store, hash, rules, lostRules } = state
      if (!store) return { ...state, rules: rules.with(gitignoreIn(join(this.#onDisk, folder))) }
      const entry = hash ? store.folder(hash)?.get('.gitignore') : undefined
      if (entry?.kind !== 'file') return state
      const key = `${rules.key} ${entry.oid}`
      if (!extended.has(key)) {
        const text = rulesIn(store, entry.oid)
        extended.set(key, text === null ? null : rules.with(text))
      }
      const own = extended.get(key)
      return own ? { ...state, rules: own } : { ...state, lostRules: [...lostRules, entry.oid] }
    })
  }
}

export class IgnoredPaths {
  /** The innermost root comes first. */
  readonly #roots: RootStates[]
  readonly #answers = new Map<string, boolean>()

  constructor(project: string | null, trees: readonly TreeSnapshot[], host: Host) {
    const byRoot = Map.groupBy(trees, ({ path }) => pathKey(path))
    const roots = [...(project === null ? [] : [resolvePath(null, project)]), ...trees.map(({ path }) => path)]
    this.#roots = [...new Map(roots.map((root) => [pathKey(root), root]))]
      .map(([key, root]) => new RootStates(root, byRoot.get(key) ?? [], host))
      .sort((a, b) => b.root.length - a.root.length)
  }

  /** `path` is absolute. A backup of an ignored file, such as `.env.bak`, counts as ignored. */
  has(path: string): boolean {
    let answer = this.#answers.get(path)
    if (answer === undefined) {
      const original = path.replace(BACKUP_SUFFIX, '')
      answer = this.#isIgnored(path) || (original !== path && this.has(original))
      this.#answers.set(path, answer)
    }
    return answer
  }

  #isIgnored(path: string): boolean {
    const [innermost, ...outer] = this.#roots.filter(({ root }) => isBelow(root, path))
    if (!innermost) return false
    const ignores = (states: RootStates, whole: string, isFolder = false): boolean =>
      states.ignores(whole.slice(asPrefix(states.root).length), isFolder)
    // An agent can move into a worktree that lies in an ignored folder, such as .claude/worktrees. It has its own rules.
    return (
      ignores(innermost, path) ||
      outer.some((states) => ignores(states, path) && !ignores(states, innermost.root, true))
    )
  }
}
