// What git has of a project that is on this machine. A file in a submodule is looked up in that repository.

import { dirname, join, resolve } from 'node:path'
import { unlessRefused } from '../../shared/errors.ts'
import { committedBytesAt } from '../files/git/times.ts'
import { decode } from '../files/text-form.ts'
import { lstatOf, sha256 } from '../io/files.ts'
import { oidOf } from '../storage/git/object.ts'
import { Checkout } from '../storage/git/worktree/checkout.ts'

/** Paths are relative to the project, or absolute. */
export class ProjectRepository {
  readonly #folder: string
  /** By folder. The folders of one repository share a checkout, and so its caches. */
  readonly #checkouts = new Map<string, Checkout | null>()

  constructor(folder: string) {
    this.#folder = folder
  }

  /** Whether git has these bytes: in a commit, a stash, the index or Git LFS. */
  async has(path: string, bytes: Buffer): Promise<boolean> {
    const checkout = this.#around(path)
    if (!checkout) return false
    // Git may store a file with LF endings, or in UTF-8, and check it out in another form.
    const withLf = Buffer.from(bytes.toString('latin1').replaceAll('\r\n', '\n'), 'latin1')
    for (const content of [bytes, withLf, Buffer.from(decode(bytes).text)])
      if (await unlessRefused(checkout.repository.blob(oidOf({ type: 'blob', content })))) return true
    const hash = sha256(bytes)
    return lstatOf(join(checkout.common, 'lfs', 'objects', hash.slice(0, 2), hash.slice(2, 4), hash)) !== null
  }

  /** The file in the commit that was checked out at `time`. Null where that is not known, and for a folder. */
  async committedAt(path: string, time: number): Promise<Buffer | 'untracked' | null> {
    const checkout = this.#around(path)
    return checkout && committedBytesAt(checkout, resolve(this.#folder, path), time)
  }

  #around(path: string): Checkout | null {
    const folder = dirname(resolve(this.#folder, path))
    if (!this.#checkouts.has(folder)) {
      const found = Checkout.around(folder)
      if (found && !this.#checkouts.has(found.top)) this.#checkouts.set(found.top, found)
      this.#checkouts.set(folder, (found && this.#checkouts.get(found.top)) ?? null)
    }
    return this.#checkouts.get(folder) ?? null
  }
}
