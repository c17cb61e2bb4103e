import { app, type BrowserWindow, Notification } from 'electron'
import type { Emit } from '../../shared/ipc.ts'
import type { StepAddress } from '../../shared/links.ts'

/** Linux desktops parse a notification's body as markup. */
const asText = (text: string): string => text.replaceAll('<', '‹').replaceAll('>', '›').replaceAll('&', '＆')

/**
 * The newest notification for each history. A reference is kept because a garbage-collected notification no longer
 * receives clicks.
 */
const shown = new Map<string, Notification>()

/** The notifications that could not be shown since the window last had the focus. */
const missed = new Set<string>()

/** macOS shows no notification of an unsigned app. The icon then counts them, or the taskbar's button flashes. */
function showBadge(window: BrowserWindow, name: string): void {
  if (window.isDestroyed() || window.isFocused()) return
  if (missed.size === 0) {
    window.once('focus', () => {
      missed.clear()
      app.setBadgeCount(0)
      window.flashFrame(false)
    })
  }
  missed.add(name)
  if (!app.setBadgeCount(missed.size)) window.flashFrame(true)
}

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
  notification.on('failed', () => showBadge(window, name))
  notification.show()
  if (!Notification.isSupported()) showBadge(window, name)
}
