// The calls that need the desktop: dialogs, the clipboard, the shell and the settings.

import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import { app, type BrowserWindow, clipboard, dialog, nativeTheme, shell } from 'electron'
import type { DesktopCalls, Emit } from '../../shared/ipc.ts'
import { readLastListed } from '../engine/for-desktop.ts'
import type { SettingsFile } from '../engine/settings-file.ts'
import { optionsOfThisProcess, resourcePath } from '../engine/this-process.ts'
import { confirm, pickFolder } from './dialogs.ts'
import { editorCalls } from './editor/editor-calls.ts'
import type { EngineProcess } from './engine-process.ts'
import { notify } from './notifications.ts'
import type { Places } from './places.ts'
import { retryCalls } from './retry-calls.ts'

const OPENABLE_EXTENSIONS = /\.(html?|md|json|txt)$/i
const ZOOM = { step: 0.5, least: -3, most: 4 }

/** The name is not based on the title, which may hold a secret that the export masks. */
function fileNameOf({ source, id }: { source: string; id: string }): string {
  return `${source}-${id}`.replace(/[^\w-]+/g, '-').slice(0, 80)
}

export function desktopCalls(
  window: BrowserWindow,
  engine: EngineProcess,
  places: Places,
  settings: SettingsFile,
  emit: Emit,
): DesktopCalls {
  let lastChosen: string | undefined
  /** The folder that open dialogs start in. By default, Electron starts every dialog in Downloads. */
  let lastOpened = homedir()

  /** Returns null if the user cancels. */
  async function chooseFile(key: string, extension: string): Promise<string | null> {
    const name = `${fileNameOf(await engine.calls.describe(key))}.${extension}`
    const { filePath } = await dialog.showSaveDialog(window, {
      defaultPath: join(lastChosen ? dirname(lastChosen) : app.getPath('downloads'), name),
      properties: ['showOverwriteConfirmation'],
    })
    lastChosen = filePath || lastChosen
    return filePath || null
  }

  return {
    ...retryCalls(window, engine),
    ...editorCalls(window, engine, settings),
    lastListed: async () => readLastListed(optionsOfThisProcess().home),
    async start() {
      const { theme, panes, left, switches, viewOptions, seen, dismissed } = settings.current
      return {
        places: places.recent,
        theme,
        panes,
        switches,
        viewOptions,
        seen,
        dismissed,
        home: homedir(),
        lastView: places.windowIsListening() ? {} : left,
      }
    },
    async chooseAndOpen(what) {
      const { filePaths } = await dialog.showOpenDialog(window, {
        // Stores are in hidden folders. On Linux, only the user can make the dialog show them.
        title: process.platform === 'linux' ? 'Open (Ctrl+H shows hidden folders)' : undefined,
        defaultPath: lastOpened,
        properties: [what === 'folder' ? 'openDirectory' : 'openFile', 'multiSelections', 'showHiddenFiles'],
      })
      if (filePaths[0]) lastOpened = dirname(filePaths[0])
      await places.open(filePaths)
    },
    openExample: () => places.open([resourcePath('example')]),
    forgetPlace: (place) => places.forget(place),
    rememberPlaceAgain: () => places.rememberAgain(),
    async chooseFolder(key) {
      const folder = await pickFolder(window, lastOpened)
      if (folder === null) return null
      settings.update({ folders: { ...settings.current.folders, [key]: folder } })
      await engine.calls.setChosenFolder(key, folder)
      return folder
    },
    async exportHistory(key, choice) {
      const path = await chooseFile(key, choice.format)
      return path === null ? null : engine.calls.exportTo(key, choice, path)
    },
    async savePatch(key, scope) {
      const path = await chooseFile(key, 'patch')
      if (path !== null) await engine.calls.savePatchTo(key, scope, path)
      return path
    },
    async saveBundle(key) {
      const path = await chooseFile(key, 'backtrail')
      if (path !== null) await engine.calls.saveBundleTo(key, path)
      return path
    },
    openOtherCopy: async (key, time) => places.open([await engine.calls.otherCopy(key, time)]),
    reveal: async (key) => shell.showItemInFolder((await engine.calls.describe(key)).path),
    async showSaved(how) {
      if (lastChosen === undefined) return
      // The user chose the file's name. With any other extension, opening it might execute text that came from a store.
      if (how === 'reveal' || !OPENABLE_EXTENSIONS.test(lastChosen)) return shell.showItemInFolder(lastChosen)
      const failure = await shell.openPath(lastChosen)
      if (failure) throw new Error(failure)
    },
    async notify(title, body, history) {
      // The body can quote a prompt or a command, and the system shows it on the lock screen and keeps it.
      const { withoutSecrets } = await import('../engine/masking.ts')
      notify(window, emit, title, withoutSecrets(body), history)
    },
    rememberSwitch: async (name, isOn) => settings.update({ switches: { ...settings.current.switches, [name]: isOn } }),
    rememberSeen: async (seen) => settings.updateSoon({ seen }),
    rememberDismissed: async (history, ids) =>
      settings.update({ dismissed: { ...settings.current.dismissed, [history]: ids } }),
    copy: async (text) => clipboard.writeText(text),
    async openLink(url) {
      // A link's text can say anything, so the user sees where it really goes.
      const { href } = new URL(url)
      if (await confirm(window, 'Open this link in your browser?', href, 'Open')) await shell.openExternal(href)
    },
    async setTheme(theme) {
      nativeTheme.themeSource = theme
      settings.update({ theme })
    },
    async zoom(change) {
      const zoom =
        change === 0 ? 0 : Math.max(ZOOM.least, Math.min(ZOOM.most, settings.current.zoom + change * ZOOM.step))
      window.webContents.setZoomLevel(zoom)
      settings.update({ zoom })
    },
    rememberPane: async (name, size) => settings.update({ panes: { ...settings.current.panes, [name]: size } }),
    rememberViewOptions: async (viewOptions) => settings.updateSoon({ viewOptions }),
    rememberView: async (left) => settings.updateSoon({ left }),
  }
}
