// What the commits that were checked out in a project hold.

import { unlessRefused } from '../../../shared/errors.ts'
import { oidOf } from '../../storage/git/object.ts'
import { Checkout } from '../../storage/git/worktree/checkout.ts'
import { commitAt } from '../git/times.ts'
import { decode } from '../text-form.ts'

const MOST_COMMITS = 300

const orNone = async <T>(reading: Promise<readonly T[]>): Promise<readonly T[]> => (await unlessRefused(reading)) ?? []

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
    // Git may store a file with LF endings that it checks out with CRLF.
    const hashes = [bytes, Buffer.from(decode(bytes).text)].map((content) => oidOf({ type: 'blob', content }))
    const newestFirst = new Set(
      [checkout.head()?.commit ?? [], checkout.moves.flatMap(({ from, to }) => [from, to]).reverse()].flat(),
    )
    for (const commit of newestFirst.values().take(MOST_COMMITS)) {
      if (hashes.includes((await checkout.entryAt(commit, path))?.oid ?? '')) return true
    }
    return false
  }

  /** The project's files in the commit that was checked out at `time`, by their paths from the project's folder. */
  async *filesAt(time: number): AsyncGenerator<string> {
    const checkout = this.#open()
    const commit = checkout && commitAt(checkout, time)
    if (!checkout || !commit) return
    const names = checkout.namesOf(this.#folder as string) ?? []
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
    this.#checkout ??= this.#folder === null ? null : Checkout.around(this.#folder)
    return this.#checkout
  }
}
