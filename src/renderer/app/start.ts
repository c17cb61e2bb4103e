// Connects the stores to the main process.

import type { Events } from '../../shared/ipc.ts'
import { call, on } from '../bridge.ts'
import { runCommand } from '../commands/actions.ts'
import { handleKey } from '../commands/keyboard.ts'
import { followBetweenCopies, followLink } from '../history/open-by-id.ts'
import { applyHistoryChange, reopenHistory, suspendHistory } from '../history/store.ts'
import { notifyOf } from '../home/notifying.ts'
import { followWhatIsSeen } from '../home/seen.ts'
import { applyChange, loadLibrary, noteLibraryReady, useLibrary } from '../library/store.ts'
import { preview } from '../restore/store.ts'
import { addHits } from '../search/store.ts'
import { unlessUnsaved } from '../ui/unsaved-text.ts'
import { restoreLastView } from './last-view.ts'
import { show } from './layout.ts'
import { showFailure, useMessages } from './messages.ts'
import { showOpened } from './opening.ts'
import { usePreferences } from './preferences.ts'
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
  show({ dialog: 'pastRestores' })
}

export async function start(): Promise<void> {
  // Shows the user any error that nothing else caught.
  window.addEventListener('unhandledrejection', ({ reason }) => showFailure(reason))
  window.addEventListener('keydown', handleKey)
  on('library', (change) => {
    notifyOf(change)
    applyChange(change)
    followBetweenCopies()
  })
  on('libraryReady', () => noteLibraryReady().then(recover))
  on('progress', ({ task, progress }) =>
    useMessages.setState((now) => ({ progress: { ...now.progress, [task]: progress } })),
  )
  on('history', applyHistoryChange)
  on('hits', addHits)
  on('opened', showOpened)
  on('link', followLink)
  on('places', (places) => usePreferences.setState({ places }))
  on('failure', showFailure)
  on('command', (command) => unlessUnsaved(() => runCommand(command)))
  on('engine', afterEngineDied)
  // This must precede the `start` call, which opens pending places. Their histories must be in the library by then.
  void loadLibrary().then(showInterruptedRestores)
  usePreferences.setState(await call('start'))
  restoreViewOptions(usePreferences.getState().viewOptions)
  followWhatIsSeen()
  await restoreLastView(usePreferences.getState().lastView)
}
