// Connects the stores to the main process.

import type { Events } from '../../shared/ipc.ts'
import { useBisect } from '../bisect/store.ts'
import { call, on } from '../bridge.ts'
import { registerActions } from '../commands/run.ts'
import { notifyOfLostWork } from '../findings/notifying.ts'
import { recordPlace } from '../history/navigation.ts'
import { followBetweenCopies, followLink } from '../history/open-by-id.ts'
import { applyHistoryChange, reopenHistory, suspendHistory } from '../history/store.ts'
import { notifyOf } from '../home/notifying.ts'
import { followWhatIsSeen } from '../home/seen.ts'
import { applyChange, loadLibrary, noteLibraryReady, useLibrary } from '../library/store.ts'
import { preview } from '../restore/store.ts'
import { addHits } from '../search/store.ts'
import { openDialog } from '../shell/layout.ts'
import { showFailure, useMessages } from '../shell/messages.ts'
import { usePreferences } from '../shell/preferences.ts'
import { ACTIONS } from './actions.ts'
import { handleKey, handleMenuCommand, handleMouseButton } from './keyboard.ts'
import { restoreLastView } from './last-view.ts'
import { showOpened } from './opening.ts'
import { restoreViewOptions } from './view-options.ts'

async function afterEngineDied(engineState: Events['engine']): Promise<void> {
  useMessages.setState({ progress: {} })
  if (engineState === 'given-up')
    return showFailure('The engine keeps stopping, and was not started again. Restart Backtrail.')
  showFailure('The engine that reads histories stopped, and was started again.')
  isRecovering = true
  suspendHistory()
  await showInterruptedRestores()
  await loadLibrary()
  await recover()
}

let isRecovering = false

/** The open history can only be read again once the new engine has found it. */
async function recover(): Promise<void> {
  if (!isRecovering || !useLibrary.getState().isReady) return
  isRecovering = false
  await reopenHistory()
}

async function showInterruptedRestores(): Promise<void> {
  if (!(await call('pastRestores')).some(({ state }) => state === 'unfinished')) return
  preview(null)
  openDialog('interruptedRestores')
}

export async function start(): Promise<void> {
  registerActions(ACTIONS)
  // Shows the user any error that nothing else caught.
  window.addEventListener('unhandledrejection', ({ reason }) => showFailure(reason))
  window.addEventListener('keydown', handleKey)
  for (const input of ['pointerdown', 'keydown']) window.addEventListener(input, recordPlace, { capture: true })
  window.addEventListener('mouseup', handleMouseButton)
  on('library', (change) => {
    notifyOf(change)
    notifyOfLostWork(change)
    applyChange(change)
    followBetweenCopies()
  })
  on('libraryReady', () => noteLibraryReady().then(recover))
  on('progress', ({ task, progress }) =>
    useMessages.setState((now) => ({ progress: { ...now.progress, [task]: progress } })),
  )
  on('history', applyHistoryChange)
  on('bisect', (progress) => useBisect.setState({ progress }))
  on('hits', addHits)
  on('opened', showOpened)
  on('link', followLink)
  on('places', (places) => usePreferences.setState({ places }))
  on('failure', showFailure)
  on('command', handleMenuCommand)
  on('engine', afterEngineDied)
  // This must precede the `start` call, which opens pending places. Their histories must be in the library by then.
  void loadLibrary().then(showInterruptedRestores)
  const [lastListed, preferences] = await Promise.all([call('lastListed'), call('start')])
  useLibrary.setState({ lastListed })
  usePreferences.setState(preferences)
  restoreViewOptions(usePreferences.getState().viewOptions)
  followWhatIsSeen()
  await restoreLastView(usePreferences.getState().lastView)
}
