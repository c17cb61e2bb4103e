// Finds and opens a history by its source and id, which stay valid when its library key changes.

import type { LibraryEntry } from '../../shared/library.ts'
import type { StepAddress } from '../../shared/links.ts'
import { sourceName, useLibrary } from '../library/store.ts'
import { showFailure } from '../shell/messages.ts'
import { whenNoDialog } from '../ui/open-dialogs.ts'
import { currentHistory, openHistory, useHistory } from './store.ts'

type HistoryAddress = StepAddress & { key?: string }

function entryOf({ source, id, key }: HistoryAddress): LibraryEntry | undefined {
  const { entries, isReady } = useLibrary.getState()
  if (key !== undefined && (entries.has(key) || !isReady)) return entries.get(key)
  return entries.values().find((entry) => entry.source === source && entry.id === id)
}

/** Resolves as soon as the library lists the history, or to undefined if the library finishes loading without it. */
export function whenListed(address: HistoryAddress): Promise<LibraryEntry | undefined> {
  return new Promise((resolve) => {
    const unsubscribe = useLibrary.subscribe(check)
    function check(): void {
      const entry = entryOf(address)
      if (!entry && !useLibrary.getState().isReady) return
      unsubscribe()
      resolve(entry)
    }
    check()
  })
}

export async function followLink(address: StepAddress): Promise<void> {
  const { source, id, node } = address
  await whenNoDialog('the linked history')
  const entry = await whenListed(address)
  if (!entry)
    return showFailure(
      `The link leads to the ${sourceName(source)} history ${id}, which is not in the library. Open its folder or its bundle first.`,
    )
  await openHistory(entry.key, node, `The link leads to the step ${node}, which this history does not have.`)
}

/**
 * Switches to the kept copy when the agent tool deletes the open history, and back to the original after a put-back.
 */
export function followBetweenCopies(): void {
  const open = currentHistory()
  const { entries } = useLibrary.getState()
  if (!open || useHistory.getState().opening !== null || entries.has(open.info.key)) return
  const { source, id, kept, bundle } = open.entry
  const other = entries
    .values()
    .find((entry) => entry.source === source && entry.id === id && (kept || bundle || entry.kept))
  if (other) void openHistory(other.key, open.cursor?.node.id)
}
