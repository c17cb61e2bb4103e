// Reads what each agent's settings say of the recorder's hooks.
import { messageOf, Refusal } from '../../../shared/errors.ts'
import { isFolder, readBytes, statOf } from '../../io/files.ts'
import type { Host } from '../../io/host.ts'
import { batchFileOf, LAUNCHER_NAME, launcherPath } from '../../recorder/launcher.ts'
import { TOOLS } from '../../recorder/tools/index.ts'
import type { Installation, Tool } from '../../recorder/tools/tool.ts'

const ELSEWHERE = 'The hooks belong to another installation of Backtrail. `backtrail record on` replaces them.'
const NEEDS_SH =
  'The hooks are from an earlier release, and fail on Windows without sh. `backtrail record on` replaces them.'
const strictUtf8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true })

export interface HookSettings {
  tool: Tool
  installation: Installation
  isPresent: boolean
  /** `elsewhere` means that the hooks run the launcher in another Backtrail folder. */
  hooks: 'on' | 'off' | 'elsewhere' | 'unreadable'
  text: string
  /** Set if `hooks` is `elsewhere` or `unreadable`. */
  error?: string
  /** Set if the hooks are on, in an earlier form that may not run here. */
  outdated?: string
}

/** Returns null if the file does not exist. */
export function settingsText(path: string): string | null {
  const bytes = statOf(path) && readBytes(path)
  try {
    return bytes && strictUtf8.decode(bytes)
  } catch {
    throw new Refusal(`${path} cannot be parsed: it is not UTF-8.`)
  }
}

function hooksOf(installation: Installation): Pick<HookSettings, 'hooks' | 'text' | 'error'> {
  try {
    const text = settingsText(installation.path) ?? ''
    if (!text.includes(LAUNCHER_NAME)) return { hooks: 'off', text }
    return installation.runsLauncher(text) ? { hooks: 'on', text } : { hooks: 'elsewhere', text, error: ELSEWHERE }
  } catch (error) {
    return { hooks: 'unreadable', text: '', error: messageOf(error) }
  }
}

export function hookSettingsOf(host: Host, home: string): Promise<HookSettings[]> {
  return Promise.all(
    TOOLS.map(async (tool) => {
      const installation = await tool.installation(host, launcherPath(home))
      const found = hooksOf(installation)
      const needsSh =
        host.platform === 'win32' && found.hooks === 'on' && !found.text.includes(batchFileOf(LAUNCHER_NAME))
      const isPresent = isFolder(tool.homes(host)[0] ?? '')
      return { tool, installation, isPresent, ...found, outdated: needsSh ? NEEDS_SH : undefined }
    }),
  )
}
