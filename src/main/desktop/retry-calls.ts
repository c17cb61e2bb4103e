// The calls for forks and bisect that need the desktop.

import { homedir } from 'node:os'
import type { BrowserWindow } from 'electron'
import type { DesktopCalls } from '../../shared/ipc.ts'
import { escapeControls } from '../engine/for-desktop.ts'
import { optionsOfThisProcess } from '../engine/this-process.ts'
import { confirm, pickFolder } from './dialogs.ts'
import { launchDetached } from './editor/launch.ts'
import type { EngineProcess } from './engine-process.ts'
import { terminalWords } from './terminal.ts'

type RetryCalls = Pick<DesktopCalls, 'chooseForkFolder' | 'openForkInTerminal' | 'bisect'>

export function retryCalls(window: BrowserWindow, engine: EngineProcess): RetryCalls {
  const { host } = optionsOfThisProcess()
  return {
    async chooseForkFolder(key) {
      const folder = await pickFolder(window, homedir())
      if (folder !== null) await engine.calls.setForkFolder(key, folder)
      return folder
    },
    async openForkInTerminal(id, prompt) {
      const { command } = await engine.calls.forkCommand(id, prompt)
      await launchDetached(terminalWords(command, host), host)
    },
    async bisect(key, range, command) {
      // The command comes from a store, by way of a page that shows untrusted text. Here none of it can be out of view.
      const line = escapeControls(command)
        .replace(/\s*\n\s*/g, ' ↵ ')
        .replace(/\s+/g, ' ')
      const detail = `${line}\n\nIt also runs the code that the agent wrote, with your permissions.`
      return (await confirm(window, 'Run this command?', detail, 'Run'))
        ? engine.calls.runBisect(key, range, command)
        : null
    },
  }
}
