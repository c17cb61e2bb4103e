import { type BrowserWindow, Notification } from 'electron'
import type { Emit } from '../../shared/ipc.ts'
import type { StepAddress } from '../../shared/links.ts'

/** Linux desktops take a body for markup. */
const asText = (text: string): string => text.replaceAll('<', '‹').replaceAll('>', '›').replaceAll('&', '＆')

/** One for each history, the newest. Held here, since one that is collected no longer hears its click. */
const shown = new Map<string, Notification>()

export function notify(window: BrowserWindow, emit: Emit, title: string, body: string, history: StepAddress): void {
  const name = `${history.source} ${history.id}`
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
