// The calls for forks and bisect that need the desktop.
import { homedir } from 'node:os'
import { type BrowserWindow, dialog } from 'electron'
import type { DesktopCalls } from '../../shared/ipc.ts'
import { escapeControls } from '../engine/text.ts'
import { optionsOfThisProcess } from '../engine/this-process.ts'
import { launchDetached } from './editor/launch.ts'
import type { EngineProcess } from './engine-process.ts'
import { terminalWords } from './terminal.ts'

type RetryCalls = Pick<DesktopCalls, 'chooseForkFolder' | 'openForkInTerminal' | 'bisect'>

export function retryCalls(window: BrowserWindow, engine: EngineProcess): RetryCalls {
  const { host } = optionsOfThisProcess()
  return {
    async chooseForkFolder(key) {
      const { filePaths } = await dialog.showOpenDialog(window, {
        defaultPath: homedir(),
        properties: ['openDirectory', 'createDirectory'],
      })
      if (filePaths[0] !== undefined) await engine.calls.setForkFolder(key, filePaths[0])
      return filePaths[0] ?? null
    },
    async openForkInTerminal(id, prompt) {
      const { command } = await engine.calls.forkCommand(id, prompt)
      await launchDetached(terminalWords(command, host), host)
    },
    async bisect(key, range, command) {
      // The command comes from a store, by way of a page that shows untrusted text. Here none of it can be out of view.
      const { response } = await dialog.showMessageBox(window, {
        message: 'Run this command?',
        detail: `${escapeControls(command)
          .replace(/\s*\n\s*/g, ' ↵ ')
          .replace(/\s+/g, ' ')}\n\nIt also runs the code that the agent wrote, with your permissions.`,
        buttons: ['Cancel', 'Run'],
        cancelId: 0,
      })
      return response === 1 ? engine.calls.runBisect(key, range, command) : null
    },
  }
}
