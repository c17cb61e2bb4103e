// Sorts a plan's files into groups, so that what it writes by default comes first.
import { counted } from '../../shared/format.ts'
import type { PlannedFile, RestorePlan } from '../../shared/restore.ts'
import type { FileGroup } from '../paths/tree-rows.ts'

/** A script can leave hundreds of unknown files. More than this many are folded. */
export const UNKNOWN_AT_FIRST = 5

/** A whole snapshot holds mostly unchanged files. If there are more than this many, all of them are folded. */
const MOST_UNCHANGED = 3

export interface PlanRow {
  path: string
  /** Absent for a file whose content is unknown. */
  file?: PlannedFile
  /** Why the plan leaves the file alone by default. */
  reason?: string
}

function groupOf({ selected, blocked, action, refusal, conflicts }: PlannedFile) {
  if (blocked) return 'blocked'
  // A file whose conflicts are all resolved with `keep` is unchanged, but must not move while the user chooses.
  if (action === 'unchanged' && !refusal && !conflicts) return 'unchanged'
  return selected ? 'selected' : 'unselected'
}

export const isUnchanged = (file: PlannedFile): boolean => groupOf(file) === 'unchanged'

export function planRows(
  { files, unknown }: RestorePlan,
  isUnfolded: boolean,
  showsUnchanged: boolean,
): { groups: FileGroup<PlanRow>[]; foldable: number } {
  const { selected = [], blocked = [], unselected = [], unchanged = [] } = Object.groupBy(files, groupOf)
  const foldable = unchanged.length > MOST_UNCHANGED ? unchanged.length : 0
  const plain = (file: PlannedFile): PlanRow => ({ path: file.path, file })
  const withReason = (file: PlannedFile): PlanRow => ({
    ...plain(file),
    reason: file.blocked ?? file.warnings[0] ?? file.refusal ?? undefined,
  })
  const groups = [
    { files: selected.map(plain) },
    { files: blocked.map(withReason), heading: 'Blocked' },
    { files: unselected.map(withReason), heading: 'Left alone unless you select them' },
    {
      files: unknown,
      heading: `${counted(unknown.length, 'file')} that cannot be put back`,
      listed: isUnfolded ? undefined : UNKNOWN_AT_FIRST,
    },
    { files: unchanged.map(plain), heading: 'Unchanged', listed: foldable > 0 && !showsUnchanged ? 0 : undefined },
  ]
  return { groups, foldable }
}
