// Updates the window after places (folders or files) are dropped, chosen or named on the command line.

import type { OpenedPlace, OpenResult } from '../../shared/library.ts'
import { call } from '../bridge.ts'
import { showLog, usePage } from '../history/pages.ts'
import { currentHistory, openHistory } from '../history/store.ts'
import { filterLibrary, firstEntries, NO_FILTER, useLibrary } from '../library/store.ts'
import { search } from '../search/store.ts'
import { showInspector, showView } from '../shell/layout.ts'
import { showFailure, showStatus } from '../shell/messages.ts'
import { baseName, shortPath } from '../shell/preferences.ts'
import { focusSoon } from '../ui/focus.ts'
import { whenNoDialog } from '../ui/open-dialogs.ts'

const listed = (paths: string[]): string => new Intl.ListFormat('en-US').format(paths.map(shortPath))

/**
 * A place without histories is shown as its file log. If that log is empty, it does not replace what the user is
 * looking at, and the result is undefined.
 */
async function placeWithLog(places: OpenedPlace[]): Promise<OpenedPlace | undefined> {
  if (!currentHistory() && usePage.getState().name === 'home') return places[0]
  for (const place of places) {
    const { entries } = await call('fileLog', { path: place.path })
    if (entries.length > 0) return place
  }
  return undefined
}

export async function showOpened({ places, failures }: OpenResult): Promise<void> {
  // At startup, a place that is already in the catalogue can open before the library's entries have arrived.
  await firstEntries()
  const withHistories = places.filter(({ first }) => first !== null)
  const shown = withHistories[0] ?? (await placeWithLog(places))
  if (shown) await whenNoDialog(baseName(shown.path))
  if (shown?.first) {
    filterLibrary({ ...NO_FILTER, places: withHistories.map(({ path }) => path) })
    void search({ query: '' })
    const isShown = await openHistory(shown.first, shown.node)
    if (isShown && shown.node !== undefined) {
      showView('graph')
      showInspector('step')
    }
    focusSoon('steps')
  } else if (shown) {
    useLibrary.setState({ emptyPlace: shown.path })
    showLog({ path: shown.path }, true)
  }

  const cutShort = places.flatMap(({ path, cutShort }) => (cutShort ? path : []))
  if (cutShort.length > 0)
    showStatus(
      `Not all of ${listed(cutShort)} was searched. To find more, open a folder that is closer to the histories.`,
    )
  else if (withHistories.length > 1) showStatus(`Opened ${listed(withHistories.map(({ path }) => baseName(path)))}.`)
  const emptyPlaceErrors = places.flatMap((place) =>
    place.first === null && place !== shown ? `No history in ${shortPath(place.path)}.` : [],
  )
  if (failures.length + emptyPlaceErrors.length > 0) showFailure([...failures, ...emptyPlaceErrors].join('\n'))
}
