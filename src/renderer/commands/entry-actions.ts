// The commands that act on a library entry, whether or not its history is open.
import type { CommandId } from '../../shared/commands.ts'
import type { LibraryEntry } from '../../shared/library.ts'
import { copy } from '../app/messages.ts'
import { call } from '../bridge.ts'
import { askToForget, keepNow, noteKeepingChanged } from '../keeping/store.ts'
import { edit, toggleStar } from '../notes/store.ts'

export const ENTRY_ACTIONS: Partial<Record<CommandId, (entry: LibraryEntry) => unknown>> = {
  reveal: ({ key }) => call('reveal', key),
  copyHistoryId: ({ id }) => copy(id, 'the history’s id'),
  star: (entry) => toggleStar(entry).finally(noteKeepingChanged),
  rename: (entry) => edit({ entry, field: 'name' }),
  note: (entry) => edit({ entry, field: 'note' }),
  keep: ({ key }) => keepNow(key),
  forget: askToForget,
}
