// Which files a history changed, as opposed to a person, another agent or git while it ran.
import { isByOthers } from '../../../shared/changes.ts'
import type { FileHistory } from '../../files/file-history.ts'
import { doerOf } from '../files/pair-notes.ts'

/** `path` is spelled as in a snapshot. A lasting change whose author is unclear counts as the history's. */
export async function isChangedBy(history: FileHistory, path: string): Promise<boolean> {
  if (await history.wasChangedByAgent(path)) return true
  const { files } = await history.changes('start', 'end', path)
  return files.some((pair) => !isByOthers({ doer: doerOf(pair) }))
}
