// The calls that open a history's file outside Backtrail. The system's own "open" is never used, as it can run a file.

import { type BrowserWindow, shell } from 'electron'
import { Refusal } from '../../../shared/errors.ts'
import type { DesktopCalls } from '../../../shared/ipc.ts'
import { CUSTOM_EDITOR } from '../../../shared/opening-files.ts'
import type { SettingsFile } from '../../engine/settings-file.ts'
import { optionsOfThisProcess } from '../../engine/this-process.ts'
import { confirm } from '../dialogs.ts'
import type { EngineProcess } from '../engine-process.ts'
import { customWords } from './custom-command.ts'
import { installedEditors } from './known-editors.ts'
import { launchEditor } from './launch.ts'

type EditorCalls = Pick<DesktopCalls, 'editors' | 'chooseEditor' | 'openInEditor' | 'revealFile'>

export function editorCalls(window: BrowserWindow, engine: EngineProcess, settings: SettingsFile): EditorCalls {
  const { host } = optionsOfThisProcess()

  /** The page shows untrusted text, so it cannot set a program to run without the user seeing it. */
  const isConfirmed = (words: string[]): Promise<boolean> =>
    confirm(window, 'Open files with this command?', words.join(' '), 'Use this command')

  return {
    editors: async () => ({
      installed: installedEditors(host).map(({ id, name }) => ({ id, name })),
      chosen: settings.current.editor ?? {},
    }),
    async chooseEditor({ id, command = '' }) {
      const isCustom = id === CUSTOM_EDITOR
      if (isCustom && !(await isConfirmed(customWords(command, host)))) return false
      settings.update({ editor: { id, command: isCustom ? command : settings.current.editor?.command } })
      return true
    },
    async openInEditor(target) {
      const found = await engine.calls.locateFile(target)
      if ('needs' in found) return found
      if (found.isFolder) return { needs: 'file', reason: `${found.path} is a folder.` }
      try {
        await launchEditor(settings.current.editor ?? {}, host, found.path, found.line)
        return null
      } catch (error) {
        if (error instanceof Refusal) return { needs: 'editor', reason: error.message }
        throw error
      }
    },
    async revealFile(target) {
      const found = await engine.calls.locateFile(target)
      if ('needs' in found) return found
      shell.showItemInFolder(found.path)
      return null
    },
  }
}
