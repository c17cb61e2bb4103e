// Connects the stores to the main process.

import type { Events } from '../../shared/ipc.ts'
import { call, on } from '../bridge.ts'
import { runCommand } from '../commands/actions.ts'
import { handleKey } from '../commands/keyboard.ts'
import { followBetweenCopies, followLink } from '../history/finding.ts'
import { reopenHistory, takeInChange } from '../history/store.ts'
import { notifyOf } from '../home/notifying.ts'
import { followWhatIsSeen } from '../home/seen.ts'
import { applyChange, loadLibrary, noteLibraryReady, useLibrary } from '../library/store.ts'
import { preview } from '../restore/store.ts'
import { addHits } from '../search/store.ts'
import { show } from './layout.ts'
import { returnTo } from './left-view.ts'
import { fail, useMessages } from './messages.ts'
import { showOpened } from './opening.ts'
import { usePreferences } from './preferences.ts'

async function afterEngineDied(fate: Events['engine']): Promise<void> {
  useMessages.setState({ progress: {} })
  if (fate === 'given-up') return fail('The engine keeps stopping, and was not started again. Restart Backtrail.')
  fail('The engine that reads histories stopped, and was started again.')
  isRecovering = true
  await offerToMendInterruptedRestore()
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

async function offerToMendInterruptedRestore(): Promise<void> {
  if (!(await call('pastRestores')).some(({ state }) => state === 'unfinished')) return
  preview(null)
  show({ dialog: 'pastRestores' })
}

export async function start(): Promise<void> {
  // Whatever the user set off and nothing caught is still told to them.
  window.addEventListener('unhandledrejection', ({ reason }) => fail(reason))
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
  on('history', takeInChange)
  on('hits', addHits)
  on('opened', showOpened)
  on('link', followLink)
  on('places', (places) => usePreferences.setState({ places }))
  on('failure', fail)
  on('command', runCommand)
  on('engine', afterEngineDied)
  // Before `start`, which lets places open: their histories must be in the library by then.
  void loadLibrary().then(offerToMendInterruptedRestore)
  usePreferences.setState(await call('start'))
  followWhatIsSeen()
  await returnTo(usePreferences.getState().left)
}
