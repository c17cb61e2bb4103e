import type { LibraryChange } from '../../shared/library.ts'
import { call } from '../bridge.ts'
import { currentHistory } from '../history/store.ts'
import { useLibrary } from '../library/store.ts'
import { waitingPlace } from '../library/waiting-place.ts'
import { baseName, usePreferences } from '../shell/preferences.ts'
import { notificationTitle } from './attention.ts'

/**
 * The last notification for each history, by key. It stops a tool's later bookkeeping from causing a second "Finished"
 * notification.
 */
const lastNotified = new Map<string, string>()

/** Must be called before the change is applied to the library store, because it compares old and new entries. */
export function notifyOf(change: LibraryChange): void {
  const { entries, isReady } = useLibrary.getState()
  if (usePreferences.getState().switches.muted) return
  for (const entry of change.entries) {
    const { key, source, id, title, project, parent, waitingFor, doing, updatedAt } = entry
    // While the library loads, every history is new to the window. One that it has already shown as running is not.
    if (!isReady && entries.get(key)?.status !== 'running') continue
    const heading = notificationTitle(entries.get(key), entry, Date.now())
    if (heading === null || lastNotified.get(key) === `${heading} ${updatedAt}`) continue
    // Some agents report a subagent's wait as their own too.
    if (
      parent !== null &&
      [...change.entries, ...entries.values()].some((each) => each.id === parent && each.waitingFor)
    )
      continue
    lastNotified.set(key, `${heading} ${updatedAt}`)
    if (document.hasFocus() && currentHistory()?.info.key === key) continue
    const body = [title, ...(waitingFor ? [doing ?? waitingFor, waitingPlace(entry)] : [])].filter(Boolean).join('\n')
    void call('notify', project === null ? heading : `${heading}: ${baseName(project)}`, body, { source, id })
  }
}
