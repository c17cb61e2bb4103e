// Messages that belong to no single view: failures, confirmations and the progress of long tasks.

import { create } from 'zustand'
import { messageOf } from '../../shared/errors.ts'
import type { Progress, Task } from '../../shared/library.ts'
import { call } from '../bridge.ts'
import { frontDialog } from '../ui/open-dialogs.ts'

const STATUS_MS = 5000
const STATUS_WITH_ACTION_MS = 20_000

interface StatusAction {
  label: string
  run(): void
}

interface Messages {
  /** An error message, which stays until the user dismisses it. */
  failure: string | null
  status: string | null
  /** A button beside the status message. */
  action?: StatusAction
  /** The dialog that was in front when each message appeared, which shows it for as long as it stays open. */
  failureDialog?: HTMLElement
  statusDialog?: HTMLElement
  progress: Partial<Record<Task, Progress | null>>
}

export const useMessages = create<Messages>(() => ({ failure: null, status: null, progress: {} }))

let statusTimer: ReturnType<typeof setTimeout> | undefined

export function showFailure(error: unknown): void {
  useMessages.setState({ failure: messageOf(error), failureDialog: frontDialog() })
}

export const hideStatus = (): void => useMessages.setState({ status: null, action: undefined })

export function showStatus(text: string, action?: StatusAction): void {
  useMessages.setState({ status: text, action, statusDialog: frontDialog() })
  clearTimeout(statusTimer)
  statusTimer = setTimeout(hideStatus, action ? STATUS_WITH_ACTION_MS : STATUS_MS)
}

export async function copy(text: string, what: string): Promise<void> {
  await call('copy', text)
  showStatus(`Copied ${what}.`)
}
