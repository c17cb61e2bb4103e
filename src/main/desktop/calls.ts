// The calls that need the desktop: dialogs, the clipboard, the shell and the settings.
import { homedir } from 'node:os'
import { type BrowserWindow, clipboard, dialog, nativeTheme, shell } from 'electron'
import type { DesktopCalls } from '../../shared/ipc.ts'
import type { SettingsFile } from '../engine/settings-file.ts'
import type { EngineProcess } from './engine-process.ts'
import { popUpMenu } from './menu.ts'
import type { Places } from './places.ts'
import { resourcePath } from './resources.ts'

const ZOOM = { step: 0.5, least: -3, most: 4 }

/** Not from the title, which may hold a secret that the export masks. */
function fileNameOf({ source, id }: { source: string; id: string }): string {
  return `${source}-${id}`.replace(/[^\w-]+/g, '-').slice(0, 80)
}

export function desktopCalls(
  window: BrowserWindow,
  engine: EngineProcess,
  places: Places,
  settings: SettingsFile,
): DesktopCalls {
  return {
    async start() {
      places.windowIsListening()
      const { theme, panes } = settings.current
      return { places: places.recent, theme, panes, home: homedir() }
    },
    async chooseAndOpen(what) {
      const { filePaths } = await dialog.showOpenDialog(window, {
        properties: [what === 'folder' ? 'openDirectory' : 'openFile', 'multiSelections', 'showHiddenFiles'],
      })
      await places.open(filePaths)
    },
    openExample: () => places.open([resourcePath('example')]),
    forgetPlace: (place) => places.forget(place),
    async chooseFolder() {
      const [folder] = (await dialog.showOpenDialog(window, { properties: ['openDirectory', 'createDirectory'] }))
        .filePaths
      if (folder !== undefined) await engine.calls.setChosenFolder(folder)
      return folder ?? null
    },
    async exportHistory(key, choice) {
      const name = fileNameOf(await engine.calls.describe(key))
      const { filePath } = await dialog.showSaveDialog(window, {
        defaultPath: `${name}.${choice.format}`,
        properties: ['showOverwriteConfirmation'],
      })
      return filePath ? engine.calls.exportTo(key, choice, filePath) : null
    },
    async savePatch(key, scope) {
      const { filePath } = await dialog.showSaveDialog(window, {
        defaultPath: `${fileNameOf(await engine.calls.describe(key))}.patch`,
        properties: ['showOverwriteConfirmation'],
      })
      if (filePath) await engine.calls.savePatchTo(key, scope, filePath)
      return filePath || null
    },
    reveal: async (key) => shell.showItemInFolder((await engine.calls.describe(key)).path),
    copy: async (text) => clipboard.writeText(text),
    async openLink(url) {
      // A link's text can say anything, so the user sees where it really goes.
      const { response } = await dialog.showMessageBox(window, {
        message: 'Open this link in your browser?',
        detail: new URL(url).href,
        buttons: ['Cancel', 'Open'],
        cancelId: 0,
      })
      if (response === 1) await shell.openExternal(new URL(url).href)
    },
    contextMenu: (commands) => popUpMenu(window, commands),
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
  }
}
