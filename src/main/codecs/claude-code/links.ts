// Mends the parent links of a transcript's entries.
import type { Problem } from '../../../shared/model.ts'
import { parentsFirst } from '../common/graph.ts'
import type { Transcript } from './transcript.ts'

export const NO_PARENT = -1

export interface Links {
  /** For each entry, the index of its parent. */
  parents: number[]
  /** Indexes in file order, except that a parent always comes first. */
  order: number[]
  problems: Problem[]
}

export function linkEntries({ entries, indexOf, path }: Transcript, isAgent: boolean): Links {
  const problems: Problem[] = []
  const report = (index: number, message: string): void => {
    problems.push({ file: path, line: entries[index]?.line ?? null, message, node: entries[index]?.id })
  }
  const parents = entries.map(({ parent, logicalLink }, index) => {
    if (parent === null) return NO_PARENT
    const found = parent === entries[index - 1]?.id ? index - 1 : indexOf.get(parent)
    if (found !== undefined) return found
    // A fork starts at its compaction, and a side question at a record of its parent's file.
    const startsElsewhere = logicalLink || (isAgent && index === 0)
    if (!startsElsewhere) report(index, `The record's parent ${parent} is missing.`)
    return index - 1
  })
  if (parents.every((parent, index) => parent < index))
    return { parents, order: parents.map((_, index) => index), problems }

  const linked = entries.map(({ id }, index) => ({
    id,
    index,
    parent: entries[parents[index] ?? NO_PARENT]?.id ?? null,
  }))
  const ordered = parentsFirst(linked, ({ index }) => {
    parents[index] = NO_PARENT
    report(index, 'The record is its own ancestor.')
  })
  return { parents, order: ordered.map(({ index }) => index), problems }
}
