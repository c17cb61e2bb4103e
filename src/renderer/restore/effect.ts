import { counted } from '../../shared/format.ts'
import type { PlannedFile } from '../../shared/restore.ts'

/** The gravest action comes first. */
const VERBS = [
  { action: 'delete', planned: 'delete', done: 'deleted' },
  { action: 'replace', planned: 'replace', done: 'replaced' },
  { action: 'create', planned: 'create', done: 'created' },
] as const

/** "Delete 1 file, replace 2", or "Deleted 1 file, replaced 2". Empty if none of the files changes. */
export function describeEffect(files: readonly PlannedFile[], tense: 'planned' | 'done'): string {
  return VERBS.map((verb) => ({
    verb: verb[tense],
    count: files.filter(({ action }) => action === verb.action).length,
  }))
    .filter(({ count }) => count > 0)
    .map(({ verb, count }, index) =>
      index === 0
        ? `${verb.charAt(0).toUpperCase()}${verb.slice(1)} ${counted(count, 'file')}`
        : `${verb} ${count.toLocaleString('en-US')}`,
    )
    .join(', ')
}
