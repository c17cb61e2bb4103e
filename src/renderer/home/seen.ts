// A run that stopped needs the user until they have looked at it.
import type { LibraryEntry } from '../../shared/library.ts'
import { call } from '../bridge.ts'
import { currentEntryOf } from '../history/entry.ts'
import { currentHistory, useHistory } from '../history/store.ts'
import { useLibrary } from '../library/store.ts'
import { usePreferences } from '../shell/preferences.ts'
import { isUnseen, withSeen } from './attention.ts'

export function markSeen(entries: readonly LibraryEntry[]): void {
  const { seen: before } = usePreferences.getState()
  const now = Date.now()
  const unseen = entries.filter((entry) => isUnseen(entry, before, now))
  if (unseen.length === 0) return
  const seen = withSeen(before, unseen, now)
  usePreferences.setState({ seen })
  void call('rememberSeen', seen)
}

function markOpenSeen(): void {
  const open = currentHistory()
  if (open) markSeen([currentEntryOf(open)])
}

/** A history that stops while it is open, but behind another window, has not been seen yet. */
export function followWhatIsSeen(): void {
  useHistory.subscribe(({ open }, before) => open?.info.key !== before.open?.info.key && markOpenSeen())
  useLibrary.subscribe(() => document.hasFocus() && markOpenSeen())
  window.addEventListener('focus', markOpenSeen)
}
