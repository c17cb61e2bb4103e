// Finds each entry's parent, and repairs broken links.
import { parentsFirst } from '../graph.ts'
import type { BuilderEntry } from './entry.ts'

export const NO_PARENT = -1

export interface Damage {
  entry: BuilderEntry
  message: string
}

export class Links {
  /** For each entry, the index of its parent. */
  readonly parents: number[] = []
  readonly damage: Damage[] = []
  readonly #entries: readonly BuilderEntry[]
  readonly #indexOf: ReadonlyMap<string, number>
  readonly #missing = new Set<string>()
  #lastKey: string | null = null
  #lastCompaction = -1

  constructor(entries: readonly BuilderEntry[], indexOf: ReadonlyMap<string, number>) {
    this.#entries = entries
    this.#indexOf = indexOf
  }

  /** False when a new entry is the parent that an earlier one lacked. */
  canExtend(): boolean {
    return !this.#missing.values().some((key) => this.#indexOf.has(key))
  }

  /** Links the new entries. Returns their indexes in order, except that a parent always comes before its children. */
  extend(): number[] {
    const { parents } = this
    const added = this.#entries.slice(parents.length).map((entry) => {
      parents.push(this.#parentOf(entry))
      this.#lastKey = entry.key ?? this.#lastKey
      if (entry.kind === 'compaction') this.#lastCompaction = entry.index
      return entry.index
    })
    if (added.every((index) => (parents[index] as number) < index)) return added

    const linked = added.map((index) => ({
      id: String(index),
      index,
      parent: parents[index] === NO_PARENT ? null : String(parents[index]),
    }))
    const ordered = parentsFirst(linked, ({ index }) => {
      parents[index] = NO_PARENT
      this.damage.push({ entry: this.#entries[index] as BuilderEntry, message: 'The record is its own ancestor.' })
    })
    return ordered.map(({ index }) => index)
  }

  #parentOf(entry: BuilderEntry): number {
    const { index, parent, kind, traits } = entry
    if (parent === null) return NO_PARENT
    if (typeof parent === 'number') return parent
    // A record without a key cannot be named as a parent, so any such records since the parent stay in the chain.
    if (parent === undefined || parent === this.#lastKey) return index - 1
    const found = this.#indexOf.get(parent)
    if (kind === 'compaction' && traits.looseParent) {
      // The compaction's parent is a record that it kept. That may be older than the last compaction, or written later.
      return found !== undefined && found >= this.#lastCompaction && found < index ? found : index - 1
    }
    if (found !== undefined) return found
    this.#missing.add(parent)
    if (!traits.looseParent) this.damage.push({ entry, message: `The record's parent ${parent} is missing.` })
    return index - 1
  }
}
