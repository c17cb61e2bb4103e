// Notifies the user when a run destroys work, while there may still be time to stop it.
import type { LibraryChange, LibraryEntry } from '../../shared/library.ts'
import { call } from '../bridge.ts'
import { undismissed } from '../library/findings.ts'
import { useLibrary } from '../library/store.ts'
import { baseName, usePreferences } from '../shell/preferences.ts'

async function notify({ key, source, id, title, project }: LibraryEntry, findingId: string): Promise<void> {
  const finding = (await call('findings', key)).find((each) => each.id === findingId)
  const heading = project === null ? 'Lost work' : `Lost work: ${baseName(project)}`
  if (finding) await call('notify', heading, `${title}\n${finding.text}`, { source, id, node: finding.node })
}

/** Must be called before the change is applied to the library store, because it compares old and new entries. */
export function notifyOfLostWork(change: LibraryChange): void {
  const { switches, dismissed } = usePreferences.getState()
  for (const entry of switches.muted ? [] : change.entries) {
    // A run that ended before the window opened is found on Home.
    if (!entry.findings || entry.parent !== null || entry.kept || entry.bundle || entry.example) continue
    if ((entry.updatedAt ?? 0) < performance.timeOrigin) continue
    const known = useLibrary.getState().entries.get(entry.key)?.findings ?? []
    const fresh = undismissed(entry, entry.findings, dismissed).findLast(
      ({ id, kind }) => kind === 'lost-work' && !known.some((each) => each.id === id),
    )
    if (fresh) notify(entry, fresh.id).catch(() => undefined)
  }
}
