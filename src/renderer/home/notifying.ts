import type { LibraryChange } from '../../shared/library.ts'
import { lastName, usePreferences } from '../app/preferences.ts'
import { call } from '../bridge.ts'
import { currentHistory } from '../history/store.ts'
import { useLibrary } from '../library/store.ts'
import { newsOf } from './attention.ts'

/** By key, the last record that the user was told of. A tool's bookkeeping after it is no second finish. */
const told = new Map<string, string>()

/** Call before the library takes the change in. */
export function notifyOf(change: LibraryChange): void {
  const { entries, isReady } = useLibrary.getState()
  if (!isReady || usePreferences.getState().switches.muted) return
  for (const entry of change.entries) {
    const { key, source, id, title, project, waitingFor, doing, updatedAt } = entry
    const news = newsOf(entries.get(key), entry, Date.now())
    if (news === null || told.get(key) === `${news} ${updatedAt}`) continue
    told.set(key, `${news} ${updatedAt}`)
    if (document.hasFocus() && currentHistory()?.info.key === key) continue
    const body = [title, waitingFor && (doing ?? waitingFor)].filter(Boolean).join('\n')
    void call('notify', project === null ? news : `${news}: ${lastName(project)}`, body, { source, id })
  }
}
