// Which past restore Undo and Redo act on. In the journal, a redo is the undo of an undo.
import type { PastRestore } from '../../shared/restore.ts'

/** Goes by the title, because the record that an undo refers to may have been pruned. */
export const isUndo = ({ title }: { title: string }): boolean => title.startsWith('Undo: ')

/** The newest write that is still in effect, undos aside. `past` is newest first. */
export function nextToUndo(past: readonly PastRestore[]): PastRestore | undefined {
  return past.find((each) => each.state === 'unfinished' || (each.state === 'done' && !isUndo(each)))
}

/** The newest undo that is still in effect, unless a new restore has followed it. */
export function nextToRedo(past: readonly PastRestore[]): PastRestore | undefined {
  const found = past.find((each) => each.undoes === null || (each.state === 'done' && isUndo(each)))
  return found?.undoes === null ? undefined : found
}
