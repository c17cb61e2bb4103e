// The entry point of Electron's main process.

import { join, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import { app, type BrowserWindow, nativeTheme } from 'electron'
import { CHANNELS, type Emit } from '../../shared/ipc.ts'
import { isLink, LINK_SCHEME } from '../../shared/links.ts'
import { SettingsFile } from '../engine/settings-file.ts'
import { optionsOfThisProcess } from '../engine/this-process.ts'
import { desktopCalls } from './calls.ts'
import { EngineProcess } from './engine-process.ts'
import { serveIpc } from './ipc.ts'
import { installMenu } from './menu.ts'
import { Places } from './places.ts'
import { lockDown, registerScheme } from './security.ts'
import { adoptShellVariables } from './shell-variables.ts'
import { createWindow } from './window.ts'

/** A Linux desktop may pass a file as a file:// URL. */
const targetOf = (word: string): string =>
  isLink(word) ? word : word.startsWith('file:///') ? fileURLToPath(word) : resolve(word)

/**
 * Returns the paths and links on the command line. When Electron runs the app from a folder, that folder is the first
 * argument and is skipped.
 */
function pathArguments(): string[] {
  const words = process.argv.slice(1).filter((word) => !word.startsWith('-'))
  return words.slice(process.defaultApp ? 1 : 0).map(targetOf)
}

async function run(home: string): Promise<void> {
  let window: BrowserWindow | undefined
  const emit: Emit = (name, payload) => {
    if (window && !window.isDestroyed()) window.webContents.send(`${CHANNELS.event}:${name}`, payload)
  }
  const settings = new SettingsFile(home, emit)
  const engine = new EngineProcess(emit)
  const places = new Places(engine, settings, emit, () => installMenu(places, emit))

  void places.open(pathArguments())
  app.on('open-file', (event, path) => {
    event.preventDefault()
    void places.open([path])
  })
  app.on('open-url', (event, link) => {
    event.preventDefault()
    if (isLink(link)) void places.open([link])
  })
  // On other systems, the installed package registers the link scheme.
  if (app.isPackaged && process.platform === 'win32') app.setAsDefaultProtocolClient(LINK_SCHEME)
  app.on('second-instance', (_event, _argv, _cwd, data) => {
    if (window?.isMinimized()) window.restore()
    window?.focus()
    void places.open((data as { paths: string[] }).paths)
  })
  app.on('window-all-closed', () => app.quit())
  app.on('will-quit', () => engine.stop())

  await app.whenReady()
  // The packaged app starts without a Dock icon on macOS, because every hook starts it too.
  if (app.isPackaged) await app.dock?.show()
  // The engine starts first, so that it reads the library while the window is being created.
  engine.start()
  nativeTheme.themeSource = settings.current.theme
  lockDown()
  installMenu(places, emit)
  window = createWindow(settings)
  serveIpc(window, engine, desktopCalls(window, engine, places, settings, emit), (paths) => places.open(paths))
}

adoptShellVariables(process.env)
const { home } = optionsOfThisProcess()
app.setPath('userData', join(home, 'browser'))
registerScheme()
if (app.requestSingleInstanceLock({ paths: pathArguments() })) void run(home)
else app.quit()
