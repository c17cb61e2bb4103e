import { Refusal } from '../../shared/errors.ts'
import type { NotesChange } from '../../shared/notes.ts'
import type { Library } from '../library/library.ts'
import type { ListedHistory } from '../library/listed-history.ts'
import { type KeepOptions, keepOne } from './keep.ts'

/** Starring a history also keeps a copy of it. */
export async function changeNotesOf(
  library: Library,
  listed: ListedHistory,
  change: NotesChange,
  options?: KeepOptions,
): Promise<void> {
  await library.notes.change(listed.ref, change)
  library.rereadNotes()
  if (!change.starred) return
  const [failure] = (await keepOne(library, listed, true, options)).failures
  if (failure) throw new Refusal(`The history is starred, but could not be copied completely. ${failure.message}`)
}
