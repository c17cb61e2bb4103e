// The background job that keeps a history after a turn has ended.
import { setTimeout } from 'node:timers/promises'
import { addKnownPlaces } from '../library/known-places.ts'
import { Library, type LibraryOptions } from '../library/library.ts'
import { keepOne } from './keep.ts'

/** An agent writes the end of its turn after its hooks have run, so the job waits this long first. */
const FINAL_WRITE_MS = 1500

export async function keepAfterTurn(options: LibraryOptions, source: string, session: string): Promise<void> {
  await setTimeout(FINAL_WRITE_MS)
  const library = new Library(options)
  try {
    await addKnownPlaces(library)
    for (const history of library.all())
      if (history.ref.source === source && history.ref.id === session && !history.copied)
        await keepOne(library, history, false)
  } finally {
    library.close()
  }
}
