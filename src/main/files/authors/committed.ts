// What the commits that were checked out in a project hold.

import { join, relative, sep } from 'node:path'
import { Refusal } from '../../../shared/errors.ts'
import { lstatOf, readBytes, toText } from '../../io/files.ts'
import { folderSource } from '../../storage/git/folder.ts'
import { oidOf } from '../../storage/git/object.ts'
import { Repository } from '../../storage/git/repository.ts'
import { commonFolderOf, gitFolderOf, repositoryRootOf } from '../../storage/git/worktree/git-folder.ts'
import { decode } from '../text-form.ts'

const MOST_COMMITS = 300

interface Checkout {
  top: string
  repository: Repository
  /** From the reflog of HEAD, oldest first. */
  moves: { from: string; to: string; time: number }[]
}

function checkoutOf(folder: string): Checkout | null {
  const top = repositoryRootOf(folder)
  const gitFolder = top && gitFolderOf(top)
  if (!top || !gitFolder) return null
  const common = commonFolderOf(gitFolder)
  const reflog = join(gitFolder, 'logs', 'HEAD')
  const text = lstatOf(reflog)?.isFile() ? toText(readBytes(reflog)) : ''
  const lines = text.matchAll(/^([0-9a-f]{40}) ([0-9a-f]{40}) [^\t\n]*> (\d+) /gm)
  const moves = Array.from(lines, ([, from = '', to = '', seconds]) => ({ from, to, time: Number(seconds) * 1000 }))
  return { top, repository: new Repository(common, folderSource(common, '')), moves }
}

/** A commit's objects may have been pruned, or may be damaged. */
async function orNone<T>(reading: Promise<readonly T[]>): Promise<readonly T[]> {
  try {
    return await reading
  } catch (error) {
    if (error instanceof Refusal) return []
    throw error
  }
}

export class Commits {
  readonly #folder: string | null
  #checkout: Checkout | null | undefined

  /** Without the project's folder, nothing counts as committed. */
  constructor(folder: string | null) {
    this.#folder = folder
  }

  /** Whether a commit has these bytes at `path`, which is absolute. */
  async hold(path: string, bytes: Buffer): Promise<boolean> {
    const checkout = this.#open()
    if (!checkout) return false
    const { top, repository, moves } = checkout
    const names = relative(top, path).split(sep)
    // Git may store a file with LF endings that it checks out with CRLF.
    const hashes = [bytes, Buffer.from(decode(bytes).text)].map((content) => oidOf({ type: 'blob', content }))
    const newestFirst = new Set(moves.flatMap(({ from, to }) => [from, to]).reverse())
    for (const commit of newestFirst.values().take(MOST_COMMITS)) {
      const entries = await orNone(repository.folder(commit, ...names.slice(0, -1)))
      if (entries.some(({ name, oid }) => name === names.at(-1) && hashes.includes(oid))) return true
    }
    return false
  }

  /** The project's files in the commit that was checked out at `time`, by their paths from the project's folder. */
  async *filesAt(time: number): AsyncGenerator<string> {
    const checkout = this.#open()
    // The reflog has whole seconds, so a commit of the same second may have come later.
    const commit = (checkout?.moves.findLast((move) => move.time + 1000 <= time) ?? checkout?.moves[0])?.to
    if (!checkout || !commit) return
    const names = relative(checkout.top, this.#folder as string)
      .split(sep)
      .filter(Boolean)
    const folders = [{ prefix: '', entries: await orNone(checkout.repository.folder(commit, ...names)) }]
    for (const { prefix, entries } of folders) {
      for (const { name, kind, oid } of entries) {
        if (kind === 'tree')
          folders.push({ prefix: `${prefix}${name}/`, entries: await orNone(checkout.repository.tree(oid)) })
        else if (kind !== 'submodule') yield prefix + name
      }
    }
  }

  #open(): Checkout | null {
    this.#checkout ??= this.#folder === null ? null : checkoutOf(this.#folder)
    return this.#checkout
  }
}
