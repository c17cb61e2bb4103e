// Mends the parent links of a transcript's entries.
import type { Problem } from '../../../shared/model.ts'
import { parentsFirst } from '../../history/graph.ts'
import type { Transcript } from './transcript.ts'

export const NO_PARENT = -1

export class Links {
  /** For each entry, the index of its parent. */
  readonly parents: number[] = []
  readonly problems: Problem[] = []
  readonly #transcript: Transcript
  readonly #isAgent: boolean
  readonly #missing = new Set<string>()

  constructor(transcript: Transcript, isAgent: boolean) {
    this.#transcript = transcript
    this.#isAgent = isAgent
  }

  /** False when a new entry is the parent that an earlier one lacked. */
  canExtend(): boolean {
    return !this.#missing.values().some((id) => this.#transcript.indexOf.has(id))
  }

  /** Links the new entries. Gives their indexes in file order, except that a parent always comes first. */
  extend(): number[] {
    const { entries } = this.#transcript
    const { parents } = this
    const added: number[] = []
    while (parents.length < entries.length) added.push(parents.push(this.#parentOf(parents.length)) - 1)
    if (added.every((index) => (parents[index] as number) < index)) return added

    const linked = added.map((index) => ({
      id: String(index),
      index,
      parent: parents[index] === NO_PARENT ? null : String(parents[index]),
    }))
    const ordered = parentsFirst(linked, ({ index }) => {
      parents[index] = NO_PARENT
      this.#report(index, 'The record is its own ancestor.')
    })
    return ordered.map(({ index }) => index)
  }

  #parentOf(index: number): number {
    const { entries, indexOf } = this.#transcript
    const { parent = null, logicalLink } = entries[index] ?? {}
    if (parent === null) return NO_PARENT
    const found = parent === entries[index - 1]?.id ? index - 1 : indexOf.get(parent)
    if (found !== undefined) return found
    this.#missing.add(parent)
    // A fork starts at its compaction, and a side question at a record of its parent's file.
    const startsElsewhere = logicalLink || (this.#isAgent && index === 0)
    if (!startsElsewhere) this.#report(index, `The record's parent ${parent} is missing.`)
    return index - 1
  }

  #report(index: number, message: string): void {
    const { entries, path } = this.#transcript
    this.problems.push({ file: path, line: entries[index]?.line ?? null, message, node: entries[index]?.id })
  }
}
