// Notifies the user when a run destroys work, while there may still be time to stop it.
import type { LibraryChange, LibraryEntry } from '../../shared/library.ts'
import { call } from '../bridge.ts'
import { undismissed } from '../library/findings.ts'
import { useLibrary } from '../library/store.ts'
import { baseName, usePreferences } from '../shell/preferences.ts'

/**
 * The finding of each run that seemed to have ended before the window opened, and so is left for Home. A check can read
 * new steps before the library has noticed them, so the finding is announced if the run turns out to have gone on.
 */
const heldBack = new Map<string, string>()

async function notify({ key, source, id, title, project }: LibraryEntry, findingId: string): Promise<void> {
  const finding = (await call('findings', key)).find((each) => each.id === findingId)
  const heading = project === null ? 'Lost work' : `Lost work: ${baseName(project)}`
  if (finding) await call('notify', heading, `${title}\n${finding.text}`, { source, id, node: finding.node })
}

/** Must be called before the change is applied to the library store, because it compares old and new entries. */
export function notifyOfLostWork(change: LibraryChange): void {
  const { switches, dismissed } = usePreferences.getState()
  for (const entry of switches.muted ? [] : change.entries) {
    if (!entry.findings || entry.parent !== null || entry.kept || entry.bundle || entry.example) continue
    const known = useLibrary.getState().entries.get(entry.key)?.findings ?? []
    const fresh = undismissed(entry, entry.findings, dismissed).findLast(
      ({ id, kind }) =>
        kind === 'lost-work' && (!known.some((each) => each.id === id) || heldBack.get(entry.key) === id),
    )
    if (!fresh) continue
    if ((entry.updatedAt ?? 0) < performance.timeOrigin) heldBack.set(entry.key, fresh.id)
    else {
      heldBack.delete(entry.key)
      notify(entry, fresh.id).catch(() => undefined)
    }
  }
}
