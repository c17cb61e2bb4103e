import { join } from 'node:path'
import { BrowserWindow, Menu, nativeTheme, screen } from 'electron'
import type { SettingsFile } from '../engine/settings-file.ts'
import { resourcePath } from '../engine/this-process.ts'
import { ORIGIN } from './security.ts'

const DEFAULT_SIZE = { width: 1400, height: 880 }

/** The saved position is ignored if it is no longer on any screen. */
function boundsOf({
  x,
  y,
  width = DEFAULT_SIZE.width,
  height = DEFAULT_SIZE.height,
}: SettingsFile['current']['window']): Partial<Electron.Rectangle> {
  if (x === undefined || y === undefined) return { width, height }
  const area = screen.getDisplayMatching({ x, y, width, height }).workArea
  const isVisible = x < area.x + area.width && x + width > area.x && y < area.y + area.height && y + height > area.y
  return isVisible ? { x, y, width, height } : { width, height }
}

export function createWindow(settings: SettingsFile): BrowserWindow {
  const window = new BrowserWindow({
    ...boundsOf(settings.current.window),
    minWidth: 860,
    minHeight: 520,
    title: 'Backtrail',
    icon: process.platform === 'linux' ? resourcePath('icon.png') : undefined,
    backgroundColor: nativeTheme.shouldUseDarkColors ? '#17191d' : '#ffffff',
    webPreferences: {
      preload: join(import.meta.dirname, '../preload/index.cjs'),
      sandbox: true,
      contextIsolation: true,
      nodeIntegration: false,
      spellcheck: false,
    },
  })
  if (settings.current.window.maximized) window.maximize()
  window.on('close', () =>
    settings.update({ window: { ...window.getNormalBounds(), maximized: window.isMaximized() } }),
  )
  window.webContents.on('did-finish-load', () => window.webContents.setZoomLevel(settings.current.zoom))
  window.webContents.on('context-menu', (_event, { isEditable, selectionText }) => {
    if (isEditable)
      Menu.buildFromTemplate([{ role: 'cut' }, { role: 'copy' }, { role: 'paste' }, { role: 'selectAll' }]).popup({
        window,
      })
    else if (selectionText) Menu.buildFromTemplate([{ role: 'copy' }]).popup({ window })
  })
  void window.loadURL(`${ORIGIN}/index.html`)
  return window
}
