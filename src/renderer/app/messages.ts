// What the window has to say outside any one view: failures, confirmations and the progress of long work.
import { create } from 'zustand'
import { messageOf } from '../../shared/errors.ts'
import type { Progress, Task } from '../../shared/library.ts'
import { call } from '../bridge.ts'

const REMARK_MS = 5000
const OFFER_MS = 20_000

interface Offer {
  label: string
  run(): void
}

interface Messages {
  /** Stays until it is dismissed. */
  failure: string | null
  remark: string | null
  /** A button beside the remark. */
  offer?: Offer
  progress: Partial<Record<Task, Progress | null>>
}

export const useMessages = create<Messages>(() => ({ failure: null, remark: null, progress: {} }))

let remarkTimer: ReturnType<typeof setTimeout> | undefined

export function fail(error: unknown): void {
  useMessages.setState({ failure: messageOf(error) })
}

export function remark(text: string, offer?: Offer): void {
  useMessages.setState({ remark: text, offer })
  clearTimeout(remarkTimer)
  remarkTimer = setTimeout(() => useMessages.setState({ remark: null, offer: undefined }), offer ? OFFER_MS : REMARK_MS)
}

export async function copy(text: string, what: string): Promise<void> {
  await call('copy', text)
  remark(`Copied ${what}.`)
}
