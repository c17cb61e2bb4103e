// The calls that need the desktop: dialogs, the clipboard, the shell and the settings.
import { homedir } from 'node:os'
import { type BrowserWindow, clipboard, dialog, nativeTheme, shell } from 'electron'
import type { DesktopCalls } from '../../shared/ipc.ts'
import type { SettingsFile } from '../engine/settings-file.ts'
import { resourcePath } from '../engine/this-process.ts'
import type { EngineProcess } from './engine-process.ts'
import { popUpMenu } from './menu.ts'
import type { Places } from './places.ts'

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
  /** Null when the user cancels. */
  async function chooseFile(key: string, extension: string): Promise<string | null> {
    const { filePath } = await dialog.showSaveDialog(window, {
      defaultPath: `${fileNameOf(await engine.calls.describe(key))}.${extension}`,
      properties: ['showOverwriteConfirmation'],
    })
    return filePath || null
  }

  return {
    async start() {
      const { theme, panes, left } = settings.current
      return { places: places.recent, theme, panes, home: homedir(), left: places.windowIsListening() ? {} : left }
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
    rememberView: async (left) => settings.updateSoon({ left }),
  }
}
