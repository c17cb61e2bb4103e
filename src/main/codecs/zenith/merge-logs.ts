// Merges the journal and the versions into one tree. Only equal hashes connect the two logs.
import { bisect } from '../../../shared/bisect.ts'
import type { Revision } from './manifest.ts'

export interface MergedRow {
  /** The journal's record, or the version's if the journal lacks the snapshot. */
  revision: Revision
  /** The versions that were folded into this row. */
  folded: Revision[]
  parent: MergedRow | undefined
}

/** Null if either record has no time. */
function isEarlier({ node: a }: Revision, { node: b }: Revision): boolean | null {
  return a.time === null || b.time === null ? null : a.time < b.time
}

/**
 * Counts the versions from before the journal began, as after its session was cleared. They stay rows of their own,
 * even if the journal returns to one of their snapshots later.
 */
function countBeforeJournal(
  root: Revision,
  versions: readonly Revision[],
  hashes: ReadonlyMap<unknown, unknown>,
): number {
  const first = versions.findIndex((version) => !(isEarlier(version, root) ?? !hashes.has(version.snapshot)))
  let count = first < 0 ? versions.length : first
  while (count > 0 && versions[count - 1]?.snapshot === root.snapshot) count--
  return count
}

/**
 * Returns the rows in display order, parents first. The journal can have one snapshot several times: if `r10` restores
 * `r3`, then `v3` belongs to `r3` and `v11` to `r10`. So a version goes to the last equal record that is not later than
 * itself, or, without times, to the next equal record.
 */
export function mergeLogs(journal: readonly Revision[], versions: readonly Revision[]): MergedRow[] {
  const rowOf = new Map<Revision | undefined, MergedRow>()
  function addRow(revision: Revision): MergedRow {
    const row = { revision, folded: [], parent: rowOf.get(revision.parent) }
    rowOf.set(revision, row)
    return row
  }
  const journalRows = journal.map(addRow)
  if (versions.length === 0) return journalRows
  const indexesByHash = Map.groupBy(journal.keys(), (index) => journal[index]?.snapshot)
  indexesByHash.delete(undefined)
  const [root] = journalRows
  const beforeJournal = root ? countBeforeJournal(root.revision, versions, indexesByHash) : versions.length

  /** The index of the last journal record that a version has matched so far. */
  let reached = -1
  function matchOf(version: Revision): MergedRow | undefined {
    const equal = indexesByHash.get(version.snapshot)
    if (!equal) return undefined
    const isLater = (index: number): boolean | null => isEarlier(version, journal[index] as Revision)
    const at =
      isLater(equal[0] as number) === null
        ? bisect(equal.length, (each) => (equal[each] as number) > reached)
        : bisect(equal.length, (each) => isLater(equal[each] as number) === true) - 1
    const index = equal[Math.max(0, Math.min(at, equal.length - 1))] as number
    reached = Math.max(reached, index)
    return journalRows[index]
  }

  const positions = new Map(journalRows.map((row, index) => [row, index]))
  for (const [index, version] of versions.entries()) {
    const isRepeat = version.snapshot !== undefined && version.snapshot === version.parent?.snapshot
    const row = isRepeat ? rowOf.get(version.parent) : index < beforeJournal ? undefined : matchOf(version)
    if (row) {
      row.folded.push(version)
      rowOf.set(version, row)
    } else positions.set(addRow(version), index < beforeJournal ? -1 : Math.max(reached, 0) + 0.5)
  }
  if (root) root.parent = rowOf.get(versions[beforeJournal - 1])
  return [...positions].sort(([, a], [, b]) => a - b).map(([row]) => row)
}
