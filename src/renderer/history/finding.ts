// Opens a history by its ids, which outlast the key of a row.

import type { LibraryEntry } from '../../shared/library.ts'
import type { StepAddress } from '../../shared/links.ts'
import { fail } from '../app/messages.ts'
import { sourceName, useLibrary } from '../library/store.ts'
import { whenNoDialog } from '../ui/open-dialogs.ts'
import { currentHistory, openHistory, useHistory } from './store.ts'

type Sought = StepAddress & { key?: string }

function entryOf({ source, id, key }: Sought): LibraryEntry | undefined {
  const { entries, isReady } = useLibrary.getState()
  if (key !== undefined && (entries.has(key) || !isReady)) return entries.get(key)
  return entries.values().find((entry) => entry.source === source && entry.id === id)
}

/** As soon as the library has it; undefined once all of the library has been read. */
export function whenListed(sought: Sought): Promise<LibraryEntry | undefined> {
  return new Promise((resolve) => {
    const unsubscribe = useLibrary.subscribe(look)
    function look(): void {
      const entry = entryOf(sought)
      if (!entry && !useLibrary.getState().isReady) return
      unsubscribe()
      resolve(entry)
    }
    look()
  })
}

export async function followLink(address: StepAddress): Promise<void> {
  const { source, id, node } = address
  await whenNoDialog()
  const entry = await whenListed(address)
  if (!entry)
    return fail(
      `The link leads to the ${sourceName(source)} history ${id}, which is not in the library. Open its folder or its bundle first.`,
    )
  await openHistory(entry.key, node, `The link leads to the step ${node}, which this history does not have.`)
}

/** When the tool deletes the open history, its kept copy takes its place; and the other way round after a put-back. */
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
