// A folder's listing while targets are being added to it.
import { sha256 } from '../../io/files.ts'
import type { Writer } from '../../vault/writer.ts'
import { encodeFolder, type Item, REST } from '../tree.ts'

export class Draft {
  readonly entries: Map<string, Item | Draft>
  /** The folder may have entries besides those listed. */
  isPartial: boolean
  readonly #hash: string | undefined

  /** Without arguments, a folder of which nothing is known yet. */
  constructor(items?: readonly Item[], hash?: string) {
    this.entries = new Map(items?.map((item) => [item[0], item]))
    this.isPartial = items === undefined
    this.#hash = hash
  }

  /** Stores the listing and those below it, and returns its hash. */
  write(writer: Writer): string {
    const items = [...this.entries].map(
      ([name, entry]): Item => (entry instanceof Draft ? [name, 'folder', entry.write(writer)] : entry),
    )
    if (this.isPartial) items.push(REST)
    const listing = encodeFolder(items.sort(([a], [b]) => (a < b ? -1 : 1)))
    return sha256(listing) === this.#hash ? this.#hash : writer.put(listing)
  }
}
