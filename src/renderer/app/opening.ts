// Updates the window after places (folders or files) are dropped, chosen or named on the command line, and after one is
// forgotten.
import type { OpenResult } from '../../shared/library.ts'
import { call } from '../bridge.ts'
import { closeHistory, currentHistory, openHistory } from '../history/store.ts'
import { filterLibrary, NO_FILTER, useLibrary } from '../library/store.ts'
import { showLog } from '../log/store.ts'
import { focusSoon } from '../ui/focus.ts'
import { whenNoDialog } from '../ui/open-dialogs.ts'
import { useLayout } from './layout.ts'
import { showFailure, showStatus } from './messages.ts'
import { baseName, shortPath } from './preferences.ts'

const listed = (paths: string[]): string => new Intl.ListFormat('en-US').format(paths.map(shortPath))

export async function showOpened({ places, failures }: OpenResult): Promise<void> {
  await whenNoDialog()
  const withHistories = places.filter(({ first }) => first !== null)
  const [shown] = withHistories.length > 0 ? withHistories : places
  if (shown?.first) {
    filterLibrary({ ...NO_FILTER, places: withHistories.map(({ path }) => path) })
    useLayout.setState({ sidebar: 'library' })
    await openHistory(shown.first)
    focusSoon('steps')
  } else if (shown) {
    useLibrary.setState({ emptyPlace: shown.path })
    showLog({ path: shown.path }, true)
  }

  const cutShort = places.flatMap(({ path, cutShort }) => (cutShort ? path : []))
  if (cutShort.length > 0)
    showStatus(`Not all of ${listed(cutShort)} was searched. Open a folder nearer the store to see more.`)
  else if (withHistories.length > 1) showStatus(`Opened ${listed(withHistories.map(({ path }) => baseName(path)))}.`)
  const emptyPlaceErrors = places.flatMap((place) =>
    place.first === null && place !== shown ? `No history in ${shortPath(place.path)}.` : [],
  )
  if (failures.length + emptyPlaceErrors.length > 0) showFailure([...failures, ...emptyPlaceErrors].join('\n'))
}

export async function forgetPlace(place: string): Promise<void> {
  filterLibrary({ places: null })
  if (currentHistory()?.entry.places.every((each) => each === place)) closeHistory()
  await call('forgetPlace', place)
  showStatus(`Forgot ${shortPath(place)}. Nothing in it was changed.`, {
    label: 'Undo',
    run: () => call('rememberPlaceAgain'),
  })
}
