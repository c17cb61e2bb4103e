// The project's folder as it is now. A file's change time shows since when it has been as it is.
import fs from 'node:fs'
import { join } from 'node:path'
import type { UnknownPath } from '../../../shared/fork.ts'
import { lstatOf, namesIn } from '../../io/files.ts'
import type { Host } from '../../io/host.ts'
import { pacer } from '../../io/pacing.ts'
import { GitIgnore } from '../../storage/git/worktree/git-ignore.ts'

/** An ignored folder with more than this holds dependencies or build output, and is not listed. */
const SMALL_FOLDER = { entries: 1000, bytes: 50_000_000 }
/** These hold installed dependencies even where no rule ignores them, as outside git. */
const ALWAYS_DEPENDENCIES = /^(node_modules|\.?venv|bower_components|__pypackages__)$/
const DEPENDENCIES_IF_IGNORED = /^(vendor|deps|Pods|\.bundle|\.yarn|\.dart_tool|\.pixi|\.?env|bundle|cache|unplugged)$/
/** Renaming a folder sets its change time alone. Adding or removing an entry sets both times together. */
const SAME_TIME_MS = 1

const LARGE = 'This path is git-ignored and large, so it is not copied. Install or build it again.'
const NESTED = 'This folder is a separate repository, so it is not copied.'

export interface DiskFile {
  stats: fs.Stats
  isIgnored: boolean
  isTracked: boolean
  /** The time since which this content has been at this path. */
  since: number
}

function isSmall(folder: string): boolean {
  const paths = [folder]
  let bytes = 0
  for (const path of paths) {
    const stats = lstatOf(path)
    bytes += stats?.size ?? 0
    if (stats?.isDirectory()) for (const name of namesIn(path)) paths.push(join(path, name))
    if (paths.length > SMALL_FOLDER.entries || bytes > SMALL_FOLDER.bytes) return false
  }
  return true
}

/** Paths are relative to `top`, with `/`. That of a folder ends in one. */
export class ProjectDisk {
  readonly top: string
  readonly files = new Map<string, DiskFile>()
  /** The folders whose files are not listed. */
  readonly unlisted: UnknownPath[] = []
  /** The folders of installed dependencies, and the submodules. */
  readonly dependencies: string[] = []
  /** For each listed folder, the time since which it has had the entries that it has. */
  readonly #folders = new Map<string, number>()
  readonly #ignore: GitIgnore

  private constructor(top: string, host: Host) {
    this.top = top
    this.#ignore = new GitIgnore(top, host)
  }

  /** `skipped` are absolute paths that are never entered. */
  static async read(top: string, host: Host, skipped: ReadonlySet<string>): Promise<ProjectDisk> {
    const disk = new ProjectDisk(top, host)
    const pace = pacer()
    const folders = [{ prefix: '', movedAt: 0, isInSmall: false }]
    disk.#folders.set('', lstatOf(top)?.ctimeMs ?? Infinity)
    for (const { prefix, movedAt, isInSmall } of folders) {
      for (const name of namesIn(join(top, prefix))) {
        const path = prefix + name
        const stats = name === '.git' || skipped.has(join(top, path)) ? null : lstatOf(join(top, path))
        if (!stats) continue
        const { isIgnored, isTracked } = disk.#ignore.statusOf(path, stats.isDirectory())
        const since = Math.max(movedAt, stats.ctimeMs)
        if (stats.isFile() || stats.isSymbolicLink()) disk.files.set(path, { stats, isIgnored, isTracked, since })
        if (!stats.isDirectory()) continue
        const isInstalled = ALWAYS_DEPENDENCIES.test(name)
          ? !isTracked
          : isIgnored && DEPENDENCIES_IF_IGNORED.test(name)
        const isRepository = fs.existsSync(join(top, path, '.git'))
        const isSubmodule = isRepository && disk.#ignore.statusOf(path).isTracked
        if ((isInstalled || isSubmodule) && !disk.isDependency(path)) disk.dependencies.push(`${path}/`)
        const mustBeSmall = isIgnored || isInstalled
        if (isRepository || (mustBeSmall && !isInSmall && !isSmall(join(top, path)))) {
          disk.unlisted.push({ path: `${path}/`, reason: isRepository ? NESTED : LARGE })
          continue
        }
        disk.#folders.set(`${path}/`, since)
        const wasMoved = stats.ctimeMs > stats.mtimeMs + SAME_TIME_MS
        folders.push({ prefix: `${path}/`, movedAt: wasMoved ? since : movedAt, isInSmall: isInSmall || mustBeSmall })
      }
      await pace()
    }
    return disk
  }

  isDependency(path: string): boolean {
    return this.dependencies.some((folder) => path.startsWith(folder))
  }

  isIgnored(path: string): boolean {
    return this.#ignore.statusOf(path).isIgnored
  }

  /** Whether this is a folder that has been moved, or whose entries have changed, after `time`. */
  hasChangedSince(folder: string, time: number): boolean {
    return (this.#folders.get(folder) ?? 0) > time
  }

  /** Whether there is no such file now, and the nearest folder above it has had the same entries since `time`. */
  wasAbsentAt(path: string, time: number): boolean {
    if (lstatOf(join(this.top, path))) return false
    let folder = path
    do folder = folder.replace(/[^/]*\/?$/, '')
    while (!this.#folders.has(folder))
    return (this.#folders.get(folder) as number) <= time && !this.unlisted.some((each) => path.startsWith(each.path))
  }
}
