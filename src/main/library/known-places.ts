import { Refusal } from '../../shared/errors.ts'
import type { Library } from './library.ts'
import { DEFAULT_PLACE } from './places.ts'
import { readSettings } from './settings.ts'

/**
 * Adds every agent's default store, then each place in the settings. A missing place, such as an unplugged disk, is
 * skipped.
 */
export async function addKnownPlaces(library: Library, afterEach?: () => Promise<void>): Promise<void> {
  library.countsExample = false
  for (const place of [DEFAULT_PLACE, ...readSettings(library.options.home).places]) {
    await library.add(place).catch((error: unknown) => {
      if (!(error instanceof Refusal)) throw error
    })
    await afterEach?.()
  }
}
