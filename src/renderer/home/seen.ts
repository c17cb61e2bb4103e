// A run that has ended is unread until the user has looked at it.
import type { LibraryEntry } from '../../shared/library.ts'
import type { SeenTimes } from '../../shared/preferences.ts'
import { call } from '../bridge.ts'
import { currentEntryOf } from '../history/entry.ts'
import { currentHistory, useHistory } from '../history/store.ts'
import { useLibrary } from '../library/store.ts'
import { usePreferences } from '../shell/preferences.ts'
import { compacted, isUnread, withSeen } from './attention.ts'

function remember(seen: SeenTimes): void {
  usePreferences.setState({ seen })
  void call('rememberSeen', seen)
}

export function markSeen(entries: readonly LibraryEntry[]): void {
  const { seen: before } = usePreferences.getState()
  const unread = entries.filter((entry) => isUnread(entry, before))
  if (unread.length === 0) return
  const seen = withSeen(before, unread)
  const library = useLibrary.getState()
  remember(library.isReady ? compacted(seen, [...library.entries.values()], Date.now()) : seen)
}

function markOpenSeen(): void {
  const open = currentHistory()
  if (open) markSeen([currentEntryOf(open)])
}

/** A history that stops while it is open, but behind another window, has not been seen yet. */
export function followWhatIsSeen(): void {
  const { seen } = usePreferences.getState()
  if (seen.since === undefined) remember({ ...seen, since: Date.now() })
  useHistory.subscribe(({ open }, before) => open?.info.key !== before.open?.info.key && markOpenSeen())
  useLibrary.subscribe(() => document.hasFocus() && markOpenSeen())
  window.addEventListener('focus', markOpenSeen)
}
