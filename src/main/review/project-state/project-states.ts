// The whole project at a moment of a history, for a new folder. A history seldom knows every file, so the rest comes from
// the commit that was checked out, and from the files on disk that have not changed since.

import { dirname, isAbsolute, join, posix, relative, sep, win32 } from 'node:path'
import type { Head } from '../../../shared/commits.ts'
import { unlessRefused } from '../../../shared/errors.ts'
import type { UnknownPath } from '../../../shared/fork.ts'
import { endOf } from '../../../shared/format.ts'
import type { FileHistory, Point } from '../../files/file-history.ts'
import type { ProjectGit } from '../../files/git/project-git.ts'
import type { FilePair } from '../../files/pairs.ts'
import type { Snapshot, SnapshotFile, UnknownFile } from '../../files/snapshot.ts'
import { isWithin, realPath, realPathSoFar, stampOfStats } from '../../io/files.ts'
import { pacer } from '../../io/pacing.ts'
import type { Library } from '../../library/library.ts'
import type { ListedHistory } from '../../library/listed-history.ts'
import { whyFolderIsNeeded } from '../../restore/index.ts'
import type { NewFile } from '../../restore/new-folder.ts'
import type { Checkout } from '../../storage/git/worktree/checkout.ts'
import { GitIgnore } from '../../storage/git/worktree/git-ignore.ts'
import { diskFilesIn } from '../files/disk.ts'
import { storePaths, whyNotInPlace } from '../restoring.ts'
import { type CommittedFiles, committedFiles } from './committed.ts'
import { ProjectDisk } from './disk.ts'
import { choose, type Uncertainty } from './evidence.ts'

const ONLY_RECORDED = 'Only the files that the history records are known.'

export type StateFile = SnapshotFile & NewFile

/** Paths are relative to the top level of the repository, or else to the project. */
export interface ProjectState {
  head: Head | null
  time: number | null
  files: StateFile[]
  uncertain: (UnknownPath & { kind: Uncertainty })[]
  submodules: string[]
}

/** A prompt means the moment just before it, and any other node the moment just after it. */
export function pointOf({ tree, usualSide }: FileHistory, moment: string): readonly [string, 'before' | 'after'] {
  const { id, kind } = tree.node(moment)
  return [id, kind === 'prompt' ? 'before' : kind === 'step' ? 'after' : usualSide]
}

function statesIn(snapshot: Snapshot | null): (SnapshotFile | UnknownFile)[] {
  return [...(snapshot?.files.filter(({ harness }) => !harness) ?? []), ...(snapshot?.unknown ?? [])]
}

/** An edit needs a file that exists, even if the tool then replaces it with a new one. */
function startsWithWholeWrite(pair: FilePair | undefined): boolean {
  const lines = pair?.calls()[0]?.stated?.()?.lines()
  return lines?.every(({ type }) => type === 'added' || type === 'gap') === true && !pair?.exists.before
}

/** For `mv out lib`, a blind spot names `out` and `lib/out`, since it is not known whether `lib` was a folder already. */
function withMoveTargets(paths: readonly string[]): string[] {
  const isTarget = (path: string): boolean =>
    paths.some((other) => other !== path && posix.basename(other) === posix.basename(path))
  return [...paths, ...paths.filter(isTarget).map(posix.dirname)]
}

export class ProjectStates {
  readonly history: FileHistory
  readonly warnings: string[] = []
  /** The project's folder on this machine. Null if it is gone. */
  folder: string | null = null
  checkout: Checkout | null = null
  disk: ProjectDisk | null = null
  /** The path of the project below the top level of its repository: empty, or such as `packages/shop/`. */
  subfolder = ''
  #git: ProjectGit | undefined
  readonly #commits = new Map<string, Promise<CommittedFiles | null>>()

  private constructor(history: FileHistory) {
    this.history = history
  }

  /** `movedTo` is where the project is now, if the user has said so. */
  static async open(
    library: Library,
    listed: ListedHistory,
    history: FileHistory,
    movedTo: string | null,
  ): Promise<ProjectStates> {
    const states = new ProjectStates(history)
    const folder = movedTo ?? history.root
    const why = movedTo === null ? whyNotInPlace(listed, folder) : whyFolderIsNeeded(movedTo)
    if (why === null && folder !== null) states.folder = realPath(folder)
    // A source that stores whole states needs no other evidence.
    if (history.kind === 'stored') return states
    if (states.folder === null) states.warnings.push(`${listed.copied?.isForeign ? '' : `${why} `}${ONLY_RECORDED}`)
    else await states.#readProject(library, states.folder)
    return states
  }

  async #readProject(library: Library, folder: string): Promise<void> {
    const { host, home } = library.options
    const holdsHome = (path: string): boolean => isWithin(path, realPathSoFar(host.home))
    if (holdsHome(folder)) return void this.warnings.push(`The project is a home folder. ${ONLY_RECORDED}`)
    this.#git = await this.history.git(folder)
    const { checkout } = this.#git
    const route = checkout ? relative(checkout.top, folder).replaceAll(sep, '/') : ''
    // A repository of dotfiles, or one that ignores the project, is not the project's.
    if (
      checkout &&
      !holdsHome(checkout.top) &&
      !(route && new GitIgnore(checkout.top, host).statusOf(route, true).isIgnored)
    ) {
      this.checkout = checkout
      this.subfolder = route && `${route}/`
    }
    // An agent keeps its credentials beside its store.
    const stores = (await storePaths(library)).map(realPathSoFar)
    const skipped = new Set([realPathSoFar(home), ...stores, ...stores.map(dirname).filter((path) => path !== folder)])
    this.disk = await ProjectDisk.read(this.checkout?.top ?? folder, host, skipped)
  }

  /** The folder that the paths of a state are relative to. */
  get top(): string | null {
    return this.checkout?.top ?? this.folder
  }

  async headAt(point: Point): Promise<Head | null> {
    return this.checkout && this.#git ? this.#git.headAt(point) : null
  }

  timeOf(point: Point): number | null {
    const { tree } = this.history
    if (point === 'start') return tree.nodes[0]?.time ?? null
    if (point === 'end') return tree.nodes.reduce((last, node) => Math.max(last, endOf(node) ?? 0), 0) || null
    const node = tree.node(point[0])
    return point[1] === 'after' ? endOf(node) : node.time
  }

  async at(point: Point): Promise<ProjectState> {
    const { history, disk } = this
    const time = this.timeOf(point)
    const head = await this.headAt(point)
    const committed = head && (await this.#committed(head.commit))
    const inHistory = new Map(statesIn(await history.at(point)).map((state) => [this.#pathOf(state.path), state]))
    const later = disk && point !== 'end' ? await history.compare(point, 'end') : []
    const changedLater = new Map(later.filter(({ change }) => change).map((pair) => [this.#pathOf(pair.path), pair]))
    // Moving a folder leaves the times of its files as they were.
    const namedLater = (disk && point !== 'end' ? await history.blindSpots(point, 'end') : [])
      .flatMap(({ paths }) => withMoveTargets(paths).map((path) => `${this.#pathOf(path)?.replace(/\/$/, '')}/`))
      .filter((folder) => disk?.hasChangedSince(folder, time ?? 0))
    const state: ProjectState = {
      head: committed && head,
      time,
      files: [],
      uncertain: [],
      submodules: committed?.submodules ?? [],
    }
    const pace = pacer()
    for (const path of new Set([
      ...inHistory.keys(),
      ...(committed?.files.keys() ?? []),
      ...(disk?.files.keys() ?? []),
    ])) {
      if (path === null) continue
      const onDisk = disk?.files.get(path)
      const isUnchanged =
        time !== null &&
        !changedLater.has(path) &&
        !namedLater.some((folder) => path.startsWith(folder)) &&
        (onDisk ? onDisk.since <= time : disk?.wasAbsentAt(path, time) === true)
      const { file, uncertain } = await choose({
        inHistory: inHistory.get(path) ?? (isUnchanged && onDisk ? undefined : await this.#askFor(path, point)),
        committed: committed?.files.get(path),
        now: this.fileNow(path),
        isUnchanged,
        isMadeLater:
          (onDisk?.stats.birthtimeMs ?? 0) > (time ?? Infinity) && startsWithWholeWrite(changedLater.get(path)),
      })
      if (file) state.files.push({ ...file, path })
      if (uncertain) state.uncertain.push({ path, ...uncertain })
      await pace()
    }
    state.uncertain.sort((a, b) => a.path.localeCompare(b.path))
    return state
  }

  fileNow(path: string): StateFile | undefined {
    const stats = this.disk?.files.get(path)?.stats
    if (!this.disk || !stats) return undefined
    const [file] = diskFilesIn(this.disk.top, [path])
    if (!file || file.kind === 'absent') return undefined
    // A copy keeps its size and modification time, so two copies of a file are equal without being read.
    const version = `disk ${stats.size} ${Math.round(stats.mtimeMs)}`
    return { ...file, version, copyOf: { path: join(this.disk.top, path), stamp: stampOfStats(stats) } }
  }

  /** A snapshot of the whole project does not list the files that it lacks, but knows of each that it was absent. */
  async #askFor(path: string, point: Point): Promise<SnapshotFile | UnknownFile | undefined> {
    if (!path.startsWith(this.subfolder)) return undefined
    return statesIn(await this.history.at(point, path.slice(this.subfolder.length)))[0]
  }

  /** Null for a file outside the repository, or outside a project that is in none. */
  #pathOf(given: string): string | null {
    const { root } = this.history
    const isOutside = win32.isAbsolute(given)
    if (isOutside && (root === null || !isAbsolute(given))) return null
    const route = isOutside ? relative(root as string, given).replaceAll(sep, '/') : given
    const path = posix.normalize(this.subfolder + route)
    return path.startsWith('../') || win32.isAbsolute(path) ? null : path
  }

  #committed(commit: string): Promise<CommittedFiles | null> {
    const { repository } = this.checkout as Checkout
    const files = this.#commits.get(commit) ?? unlessRefused(committedFiles(repository, commit))
    this.#commits.set(commit, files)
    return files
  }
}
