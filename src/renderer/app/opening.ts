// What follows when places are dropped, chosen or named on the command line, and when one is forgotten.
import type { Opened } from '../../shared/library.ts'
import { call } from '../bridge.ts'
import { closeHistory, currentHistory, openHistory } from '../history/store.ts'
import { filterLibrary, NO_FILTER, useLibrary } from '../library/store.ts'
import { showLog } from '../log/store.ts'
import { focusSoon } from '../ui/focus.ts'
import { whenNoDialog } from '../ui/open-dialogs.ts'
import { useLayout } from './layout.ts'
import { fail, remark } from './messages.ts'
import { lastName, shortPath } from './preferences.ts'

const listed = (paths: string[]): string => new Intl.ListFormat('en-US').format(paths.map(shortPath))

export async function showOpened({ places, failures }: Opened): Promise<void> {
  await whenNoDialog()
  const filled = places.filter(({ first }) => first !== null)
  const [shown] = filled.length > 0 ? filled : places
  if (shown?.first) {
    filterLibrary({ ...NO_FILTER, places: filled.map(({ path }) => path) })
    useLayout.setState({ sidebar: 'library' })
    await openHistory(shown.first)
    focusSoon('steps')
  } else if (shown) {
    useLibrary.setState({ emptyPlace: shown.path })
    showLog({ path: shown.path }, true)
  }

  const cutShort = places.flatMap(({ path, cutShort }) => (cutShort ? path : []))
  if (cutShort.length > 0)
    remark(`Not all of ${listed(cutShort)} was searched. Open a folder nearer the store to see more.`)
  else if (filled.length > 1) remark(`Opened ${listed(filled.map(({ path }) => lastName(path)))}.`)
  const barren = places.flatMap((place) =>
    place.first === null && place !== shown ? `No history in ${shortPath(place.path)}.` : [],
  )
  if (failures.length + barren.length > 0) fail([...failures, ...barren].join('\n'))
}

export async function forgetPlace(place: string): Promise<void> {
  filterLibrary({ places: null })
  if (currentHistory()?.entry.places.every((each) => each === place)) closeHistory()
  await call('forgetPlace', place)
  remark(`Forgot ${shortPath(place)}. Nothing in it was changed.`, {
    label: 'Undo',
    run: () => call('rememberPlaceAgain'),
  })
}
