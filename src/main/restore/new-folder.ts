// Fills a folder that Backtrail itself has made: a fork, or a scratch folder. Nothing of the user's is replaced there, so
// there is no journal. Paths are checked as they are for a restore.
import fs from 'node:fs'
import { dirname, join, relative, resolve, sep } from 'node:path'
import { codeOf, Refusal } from '../../shared/errors.ts'
import type { UnknownPath } from '../../shared/fork.ts'
import type { SnapshotFile } from '../files/snapshot.ts'
import { isWithin, stampOfStats } from '../io/files.ts'
import { pacer } from '../io/pacing.ts'
import { attempt, explain, refusing } from './disk/errors.ts'
import { approachTo, entryAt, refuseLink } from './disk/observe.ts'
import { destinationFor, place, realPathOf } from './plan/placement.ts'

/** After these errors no other file can be written either. */
const FATAL = ['ENOSPC', 'EDQUOT', 'EROFS']

export interface NewFile extends Pick<SnapshotFile, 'path' | 'kind' | 'version' | 'mode' | 'read'> {
  /** A file on disk that has this content for as long as it has this stamp. It is copied, whatever its size. */
  copyOf?: { path: string; stamp: string }
}

/** Resolves the links in `path`, and refuses it unless it is new or empty, and outside all of `forbidden`. */
export function checkedNewFolder(path: string, forbidden: readonly string[]): string {
  const { root } = destinationFor(path, false)
  const holder = forbidden.map(realPathOf).find((folder) => isWithin(folder, root))
  if (holder) throw new Refusal(`${root} is inside ${holder}, which must stay as it is. Choose another folder.`)
  if (entryAt(root) && fs.readdirSync(root).length > 0) throw new Refusal(`${root} is not empty. Choose a new folder.`)
  return root
}

/** Every file and link below `root`, with its stamp. It follows no link, and does not enter the folders in `skipped`. */
export function stampsIn(root: string, skipped: readonly string[] = []): Map<string, string> {
  const stamps = new Map<string, string>()
  const folders = ['']
  for (const folder of folders) {
    for (const name of fs.readdirSync(join(root, folder))) {
      const stats = fs.lstatSync(join(root, folder, name))
      if (!stats.isDirectory()) stamps.set(folder + name, stampOfStats(stats))
      else if (!skipped.includes(`${folder}${name}/`)) folders.push(`${folder}${name}/`)
    }
  }
  return stamps
}

/** Deletes a folder with all in it, and follows no link. */
export function removeFolder(root: string): Promise<void> {
  return refusing(() => fs.promises.rm(root, { recursive: true, force: true, maxRetries: 3 }))
}

function copy(source: NonNullable<NewFile['copyOf']>, target: string): void {
  const isAsListed = (stats: fs.Stats | undefined): stats is fs.Stats => !!stats && stampOfStats(stats) === source.stamp
  if (isAsListed(entryAt(source.path)))
    fs.copyFileSync(source.path, target, fs.constants.COPYFILE_EXCL | fs.constants.COPYFILE_FICLONE)
  const stats = entryAt(source.path)
  if (!isAsListed(stats)) {
    fs.rmSync(target, { force: true })
    throw new Refusal('The file was changed after the plan was made.')
  }
  // A build tool compares modification times.
  fs.utimesSync(target, stats.atimeMs / 1000, stats.mtimeMs / 1000)
}

export class NewFolder {
  readonly root: string
  readonly #original: string | null
  /** What `fill` wrote at each path, and the stamp that it left. */
  readonly #written = new Map<string, { content: string; stamp: string }>()
  readonly #copiedFolders: string[] = []

  /** `root` has its links resolved. `original` is the folder that it is a copy of. */
  constructor(root: string, original: string | null) {
    this.root = root
    this.#original = original
  }

  /** Returns the files that could not be written. */
  fill(
    files: readonly NewFile[],
    signal?: AbortSignal,
    onProgress?: (fraction: number) => void,
  ): Promise<UnknownPath[]> {
    return refusing(async () => {
      const failures: UnknownPath[] = []
      const pace = pacer(signal)
      for (const [index, file] of files.entries()) {
        try {
          if (!this.#written.has(file.path)) await this.#write(file)
        } catch (error) {
          const code = codeOf(error)
          if (code === undefined ? !(error instanceof Refusal) : FATAL.includes(code)) throw error
          failures.push({ path: file.path, reason: `The file could not be written. ${explain(error)}` })
        }
        onProgress?.(index / files.length)
        await pace()
      }
      return failures
    })
  }

  /** Deletes all but the copied folders and those of `files` that are there as `fill` wrote them. */
  clearFor(files: readonly NewFile[]): void {
    const wanted = new Map(files.map((file) => [file.path, `${file.version} ${file.mode}`]))
    const stamps = stampsIn(this.root, this.#copiedFolders)
    for (const [path, { content, stamp }] of this.#written)
      if (wanted.get(path) !== content || stamps.get(path) !== stamp) this.#written.delete(path)
    const needed = new Set<string>()
    for (const path of [...this.#written.keys(), ...this.#copiedFolders])
      for (let at = join(this.root, path).replace(/[\\/]$/, ''); at !== this.root; at = dirname(at)) needed.add(at)
    const folders = [this.root]
    for (const folder of folders) {
      for (const entry of fs.readdirSync(folder, { withFileTypes: true })) {
        const path = join(folder, entry.name)
        const route = `${relative(this.root, path).replaceAll(sep, '/')}/`
        if (!needed.has(path)) fs.rmSync(path, { recursive: true, force: true })
        else if (entry.isDirectory() && !this.#copiedFolders.includes(route)) folders.push(path)
      }
    }
  }

  /** Makes an empty folder, unless something is in its way. */
  makeFolder(path: string): void {
    attempt(() => fs.mkdirSync(this.#targetOf(path), { recursive: true }))
  }

  /**
   * Copies a folder of the original, whose path ends in a slash. A link to it would be quicker, but a command would write
   * through that, and the links of a workspace would lead back to the original's sources.
   */
  copyFolder(path: string, signal?: AbortSignal): Promise<void> {
    return refusing(async () => {
      const pace = pacer(signal)
      const folders = [{ from: join(this.#original as string, path), to: this.#targetOf(path) }]
      for (const { from, to } of folders) {
        fs.mkdirSync(to, { recursive: true })
        for (const entry of fs.readdirSync(from, { withFileTypes: true })) {
          const source = join(from, entry.name)
          const target = join(to, entry.name)
          if (entry.name === '.git') continue
          if (entry.isDirectory()) folders.push({ from: source, to: target })
          else if (entry.isSymbolicLink()) this.#link(fs.readlinkSync(source), target)
          else if (entry.isFile()) fs.copyFileSync(source, target, fs.constants.COPYFILE_FICLONE)
          await pace()
        }
      }
      this.#copiedFolders.push(path)
    })
  }

  #targetOf(path: string): string {
    const { target, outside, refusal } = place(path, { root: this.root, givenRoot: this.root, inPlace: false })
    if (refusal || outside) throw new Refusal(refusal ?? 'The file is outside the project.')
    refuseLink(approachTo(target))
    fs.mkdirSync(dirname(target), { recursive: true })
    return target
  }

  /** A link that leads into the original by an absolute path is pointed at the same place in this folder. */
  #link(pointee: string, target: string): void {
    const original = this.#original
    const isIntoOriginal = original !== null && resolve(pointee) === pointee && isWithin(original, pointee)
    // Windows lets anyone make a junction, which is what npm makes there. Other systems ignore the type.
    const type = isIntoOriginal && entryAt(pointee)?.isDirectory() ? 'junction' : null
    fs.symlinkSync(isIntoOriginal ? join(this.root, relative(original, pointee)) : pointee, target, type)
  }

  async #write({ path, kind, version, mode, read, copyOf }: NewFile): Promise<void> {
    const target = this.#targetOf(path)
    if (kind === 'symlink') this.#link((await read()).toString(), target)
    else if (copyOf) copy(copyOf, target)
    else fs.writeFileSync(target, await read(), { flag: 'wx' })
    if (kind === 'file' && mode !== null) fs.chmodSync(target, mode & 0o777 & ~process.umask())
    this.#written.set(path, { content: `${version} ${mode}`, stamp: stampOfStats(fs.lstatSync(target)) })
  }
}
