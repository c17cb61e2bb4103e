import { create } from 'zustand'
import { describeKeeping } from '../../shared/keeping.ts'
import { call } from '../bridge.ts'
import { openDialog } from '../shell/layout.ts'
import { showFailure, showStatus } from '../shell/messages.ts'

interface KeepingState {
  /** Increases when the user changes what is kept, so that views fetch their data again. */
  version: number
  /** The history that the open dialog asks about. */
  forgetting: { key: string; title: string } | null
}

export const useKeeping = create<KeepingState>(() => ({ version: 0, forgetting: null }))

export function noteKeepingChanged(): void {
  useKeeping.setState(({ version }) => ({ version: version + 1 }))
}

/** Copies a history into the vault, or all histories if `key` is null. */
export async function keepNow(key: string | null): Promise<void> {
  const result = await call('keep', key).finally(noteKeepingChanged)
  showStatus(result ? describeKeeping(result).join(' ') : 'Copying was cancelled. The copies made so far are kept.')
  const [failure] = result?.failures ?? []
  if (failure) showFailure(`${failure.id} could not be copied completely. ${failure.message}`)
}

export async function setAutoKeep(isOn: boolean): Promise<void> {
  await call('setAutoKeep', isOn)
  noteKeepingChanged()
  if (isOn) await keepNow(null)
}

export function askToForget({ key, title }: { key: string; title: string }): void {
  useKeeping.setState({ forgetting: { key, title } })
  openDialog('forget')
}
