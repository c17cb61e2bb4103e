// Which paths git would ignore, without git.
import { dirname, join, relative, resolve, sep } from 'node:path'
import ignore, { type Ignore } from 'ignore'
import { firstBytes, lstatOf, sha256, toText } from '../../io/files.ts'
import type { Host } from '../../io/host.ts'

const MOST_RULE_BYTES = 1 << 20

const textAt = (path: string): string => toText(firstBytes(path, MOST_RULE_BYTES))

/** The rules in force in one folder. They are compiled only when a path is asked about. */
export class IgnoreRules {
  /** A hash that is the same whenever the rules are. */
  readonly key: string
  readonly #outer: IgnoreRules | null
  readonly #folder: string
  readonly #text: string
  #own: Ignore | undefined

  constructor(outer: IgnoreRules | null, folder: string, text: string) {
    this.key = sha256([outer?.key, folder, text].join('\0'))
    this.#outer = outer
    this.#folder = folder
    this.#text = text
  }

  /** These rules, extended by the `.gitignore` in `folder`. */
  within(folder: string): IgnoreRules {
    const path = join(folder, '.gitignore')
    return lstatOf(path)?.isFile() ? new IgnoreRules(this, folder, textAt(path)) : this
  }

  ignores(path: string, isFolder: boolean): boolean {
    if (this.#text === '') return this.#outer?.ignores(path, isFolder) ?? false
    this.#own ??= ignore({ ignorecase: false, allowRelativePaths: true }).add(this.#text)
    const route = path.slice(this.#folder.length).replaceAll(sep, '/').replace(/^\//, '')
    const { ignored, unignored } = this.#own.test(isFolder ? `${route}/` : route)
    return ignored || (!unignored && (this.#outer?.ignores(path, isFolder) ?? false))
  }
}

/** The `.git` folder, or the target of a `.git` file. Null if `folder` is not the top level of a repository. */
export function gitFolderOf(folder: string): string | null {
  const path = join(folder, '.git')
  const stats = lstatOf(path)
  if (!stats?.isFile()) return stats && path
  return resolve(folder, /^gitdir: *(.*\S)/.exec(textAt(path))?.[1] ?? '.git')
}

export const isWorktree = (folder: string): boolean => /[\\/]worktrees[\\/][^\\/]+$/.test(gitFolderOf(folder) ?? '')

/** The top level of the repository that contains `folder`, or null. */
export function repositoryRootOf(folder: string): string | null {
  return gitFolderOf(folder) ? folder : dirname(folder) === folder ? null : repositoryRootOf(dirname(folder))
}

/**
 * The rules that apply to `root` from outside: the user's global ignore file, the repository's `info/exclude`, and the
 * `.gitignore` files between the repository's top level and `root`.
 */
export function rulesAbove(root: string, { env, home }: Host): IgnoreRules {
  const top = repositoryRootOf(root) ?? root
  const git = gitFolderOf(top)
  const files = [
    join(env.XDG_CONFIG_HOME || join(home, '.config'), 'git', 'ignore'),
    ...(git ? [join(git, isWorktree(top) ? '../..' : '', 'info', 'exclude')] : []),
  ]
  const text = files.map(textAt).join('\n').trim()
  let rules = new IgnoreRules(null, top, text)
  let folder = top
  for (const name of relative(top, root).split(sep).filter(Boolean)) {
    rules = rules.within(folder)
    folder = join(folder, name)
    // A project does not belong to a repository that ignores it, such as a dotfiles repository in the home folder.
    if (rules.ignores(folder, true)) return new IgnoreRules(null, root, textAt(files[0] as string))
  }
  return rules
}
