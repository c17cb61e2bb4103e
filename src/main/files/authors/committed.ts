// Tells whether a project's repository has a file's content in a commit that was ever checked out.
import { dirname, join, relative, resolve, sep } from 'node:path'
import { Refusal } from '../../../shared/errors.ts'
import { lstatOf, readBytes, toText } from '../../io/files.ts'
import { folderSource } from '../../storage/git/folder.ts'
import { oidOf } from '../../storage/git/object.ts'
import { Repository } from '../../storage/git/repository.ts'
import { decode } from '../text-form.ts'

const MOST_COMMITS = 300

const textAt = (path: string): string => (lstatOf(path)?.isFile() ? toText(readBytes(path)) : '')

interface Checkout {
  top: string
  repository: Repository
  /** From the reflog of HEAD, newest first. */
  commits: string[]
}

function checkoutOf(folder: string): Checkout | null {
  const link = join(folder, '.git')
  if (!lstatOf(link)) return dirname(folder) === folder ? null : checkoutOf(dirname(folder))
  const gitdir = resolve(folder, /^gitdir: *(.*\S)/.exec(textAt(link))?.[1] ?? '.git')
  const common = resolve(gitdir, textAt(join(gitdir, 'commondir')).trim())
  const moves = [...textAt(join(gitdir, 'logs', 'HEAD')).matchAll(/^([0-9a-f]{40}) ([0-9a-f]{40}) /gm)]
  const commits = new Set(moves.flatMap(([, from = '', to = '']) => [from, to]).reverse())
  const repository = new Repository(common, folderSource(common, ''))
  return { top: folder, repository, commits: [...commits].slice(0, MOST_COMMITS) }
}

export class Commits {
  readonly #folder: string | null
  #checkout: Checkout | null | undefined

  /** Without the project's folder, nothing counts as committed. */
  constructor(folder: string | null) {
    this.#folder = folder
  }

  /** `path` is absolute. */
  async hold(path: string, bytes: Buffer): Promise<boolean> {
    this.#checkout ??= this.#folder === null ? null : checkoutOf(this.#folder)
    if (!this.#checkout) return false
    const { top, repository, commits } = this.#checkout
    const names = relative(top, path).split(sep)
    // Git may store a file with LF endings that it checks out with CRLF.
    const hashes = [bytes, Buffer.from(decode(bytes).text)].map((each) => oidOf({ type: 'blob', content: each }))
    for (const commit of commits) {
      try {
        const entries = await repository.folder(commit, ...names.slice(0, -1))
        if (entries.some(({ name, oid }) => name === names.at(-1) && hashes.includes(oid))) return true
      } catch (error) {
        if (!(error instanceof Refusal)) throw error
      }
    }
    return false
  }
}
