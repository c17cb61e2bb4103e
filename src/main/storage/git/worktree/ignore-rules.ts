// Git's ignore rules and tracked paths, folder by folder, for a walk down a working tree.
import { join, relative, resolve, sep } from 'node:path'
import { lstatOf, sha256 } from '../../../io/files.ts'
import type { Host } from '../../../io/host.ts'
import { expandHome, isTrue, readConfig, userGitFolder } from './config.ts'
import { commonFolderOf, gitFolderOf, repositoryRootOf, textAt } from './git-folder.ts'
import { trackedPaths } from './index-file.ts'
import { asBytes, compileGlob, type Glob } from './wildmatch.ts'

interface Pattern {
  isNegated: boolean
  isForFolders: boolean
  /** It has a slash, so it matches the path from its file's folder. Any other matches a name at any depth. */
  isAnchored: boolean
  glob: Glob
}

/** One file of patterns. They are compiled only when a path is asked about. */
interface PatternFile {
  text: string
  /** How many folders below the repository's top level its patterns start. */
  depth: number
  patterns?: Pattern[]
}

/** The last line comes first, because it decides. */
function patternsIn(text: string, ignoresCase: boolean): Pattern[] {
  const lines = asBytes(text.replace(/^\ufeff/, '')).split(/\r?\n|\r$/)
  return lines.reverse().flatMap((line) => {
    const trimmed = line.replace(/(\\.)| +/g, (spaces, escaped, at) =>
      escaped || at + spaces.length < line.length ? spaces : '',
    )
    const pattern = trimmed.replace(/^!/, '').replace(/\/$/, '')
    if (pattern === '' || line.startsWith('#')) return []
    return {
      isNegated: trimmed.startsWith('!'),
      isForFolders: trimmed.endsWith('/'),
      isAnchored: pattern.includes('/'),
      glob: compileGlob(pattern.replace(/^\//, ''), ignoresCase),
    }
  })
}

/** What holds for a whole repository. A folder outside any is treated as a repository that tracks nothing. */
class Repository {
  readonly ignoresCase: boolean
  /** The text of `core.excludesFile`, then that of `info/exclude`, which overrides it. */
  readonly excludes: string
  readonly #gitFolder: string | null
  readonly #hashBytes: number
  #tracked: string[] | undefined

  constructor(top: string, gitFolder: string | null, host: Host) {
    const config = readConfig(gitFolder, host)
    const excludesFile = config.get('core.excludesfile') ?? join(userGitFolder(host), 'ignore')
    const files = [resolve(top, expandHome(excludesFile, host))]
    if (gitFolder) files.push(join(commonFolderOf(gitFolder), 'info', 'exclude'))
    this.excludes = files.map(textAt).join('\n')
    this.ignoresCase = isTrue(config.get('core.ignorecase'))
    this.#gitFolder = gitFolder
    this.#hashBytes = config.get('extensions.objectformat') === 'sha256' ? 32 : 20
  }

  /** Whether the index has the path. A path that ends in a slash stands for any below it. */
  tracks(path: string): boolean {
    this.#tracked ??= this.#readIndex()
    const wanted = this.ignoresCase ? path.toLowerCase() : path
    let low = 0
    for (let high = this.#tracked.length; low < high; ) {
      const middle = (low + high) >>> 1
      if ((this.#tracked[middle] as string) < wanted) low = middle + 1
      else high = middle
    }
    const next = this.#tracked[low] ?? ''
    return path.endsWith('/') ? next.startsWith(wanted) : next === wanted
  }

  #readIndex(): string[] {
    const paths = this.#gitFolder ? trackedPaths(this.#gitFolder, this.#hashBytes) : []
    return this.ignoresCase ? paths.map((path) => path.toLowerCase()).sort() : paths
  }
}

interface Place {
  host: Host
  repository: Repository
  /** The names that lead from the repository's top level to the folder, in the form of `asBytes`. */
  route: readonly string[]
  /** The innermost file comes first. */
  files: readonly PatternFile[]
  /** A rule matches this folder or one above it. It then matches all that is inside, whatever later rules say. */
  isExcluded: boolean
  /** A hash that is the same whenever the rules of this folder are. It does not cover the index. */
  key: string
}

/** The rules in force in one folder. */
export class IgnoreRules {
  readonly #place: Place

  private constructor(place: Place) {
    this.#place = place
  }

  static #atTop(top: string, gitFolder: string | null, host: Host): IgnoreRules {
    const repository = new Repository(top, gitFolder, host)
    const { excludes, ignoresCase } = repository
    const key = sha256([top, ignoresCase, excludes].join('\0'))
    return new IgnoreRules({
      host,
      repository,
      route: [],
      files: [{ text: excludes, depth: 0 }],
      isExcluded: false,
      key,
    })
  }

  /** The rules that reach `root` from outside: all but its own `.gitignore`. */
  static above(root: string, host: Host): IgnoreRules {
    let folder = repositoryRootOf(root) ?? root
    let rules = IgnoreRules.#atTop(folder, gitFolderOf(folder), host)
    for (const name of relative(folder, root).split(sep).filter(Boolean)) {
      rules = rules.with(gitignoreIn(folder))
      // A project does not belong to a repository that ignores it, such as a dotfiles repository in the home folder.
      if (rules.matches(name, true)) return IgnoreRules.#atTop(root, null, host)
      rules = rules.inside(name, false)
      folder = join(folder, name)
    }
    return rules
  }

  get key(): string {
    return this.#place.key
  }

  get isExcluded(): boolean {
    return this.#place.isExcluded
  }

  /** These rules, extended by the text of this folder's `.gitignore`. */
  with(text: string | undefined): IgnoreRules {
    const { route, files, key } = this.#place
    if (!text) return this
    const depth = route.length
    return new IgnoreRules({
      ...this.#place,
      files: [{ text, depth }, ...files],
      key: sha256(`${key} ${depth} ${text}`),
    })
  }

  /** The rules of a subfolder, before its own `.gitignore`. A caller that knows `isExcluded` can save the test. */
  inside(name: string, isExcluded = this.matches(name, true)): IgnoreRules {
    const { route, key } = this.#place
    return new IgnoreRules({ ...this.#place, route: [...route, asBytes(name)], isExcluded, key: isExcluded ? '' : key })
  }

  /** If this folder, at `path`, is a repository of its own, its rules replace all outer ones. */
  orNestedRepository(path: string): IgnoreRules {
    const gitFolder = gitFolderOf(path)
    const isRepository = gitFolder && lstatOf(join(gitFolder, 'HEAD'))
    return isRepository ? IgnoreRules.#atTop(path, gitFolder, this.#place.host) : this
  }

  /** Whether the rules match an entry of this folder. Git ignores it if they do, unless it is tracked. */
  matches(name: string, isFolder: boolean): boolean {
    const { repository, route, files, isExcluded } = this.#place
    if (isExcluded) return true
    const alone = [asBytes(name)]
    for (const file of files) {
      file.patterns ??= patternsIn(file.text, repository.ignoresCase)
      const path = [...route.slice(file.depth), ...alone]
      for (const { isNegated, isForFolders, isAnchored, glob } of file.patterns)
        if ((isFolder || !isForFolders) && glob(isAnchored ? path : alone)) return !isNegated
    }
    return false
  }

  /** Whether the index has an entry of this folder: a file, a submodule, or a folder with either below it. */
  tracks(name: string, isFolder: boolean): boolean {
    const { repository, route } = this.#place
    const path = [...route, asBytes(name)].join('/')
    return repository.tracks(path) || (isFolder && repository.tracks(`${path}/`))
  }
}

/** The text of the folder's `.gitignore`. Git does not follow one that is a symbolic link. */
export function gitignoreIn(folder: string): string | undefined {
  const path = join(folder, '.gitignore')
  return lstatOf(path)?.isFile() ? textAt(path) : undefined
}
