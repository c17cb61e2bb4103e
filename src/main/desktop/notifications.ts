import { type BrowserWindow, Notification } from 'electron'
import type { Emit } from '../../shared/ipc.ts'
import type { StepAddress } from '../../shared/links.ts'

/** Linux desktops parse a notification's body as markup. */
const asText = (text: string): string => text.replaceAll('<', '‹').replaceAll('>', '›').replaceAll('&', '＆')

/**
 * The newest notification for each history. A reference is kept because a garbage-collected notification no longer
 * receives clicks.
 */
const shown = new Map<string, Notification>()

export function notify(window: BrowserWindow, emit: Emit, title: string, body: string, history: StepAddress): void {
  // One about a single step, such as lost work, is not replaced when the run ends.
  const name = `${history.source} ${history.id} ${history.node}`
  const notification = new Notification({ title, body: asText(body) })
  shown.get(name)?.close()
  shown.set(name, notification)
  notification.on('click', () => {
    if (window.isMinimized()) window.restore()
    window.show()
    emit('link', history)
  })
  notification.show()
}
