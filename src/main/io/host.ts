// The user's machine, and where its programs keep their data.
import { isAbsolute, join, win32 } from 'node:path'

/** The user whose stores are searched for. Codecs never read `process.env` or the home folder themselves. */
export interface Host {
  env: Readonly<Record<string, string | undefined>>
  home: string
  platform: NodeJS.Platform
}

/** `$XDG_DATA_HOME` when it is absolute, else `~/.local/share`. */
export function xdgDataHome({ env, home }: Host): string {
  return env.XDG_DATA_HOME && isAbsolute(env.XDG_DATA_HOME) ? env.XDG_DATA_HOME : join(home, '.local', 'share')
}

/** Where the OS keeps application data; `windows` picks the roaming or the local folder there. */
export function osDataHome(host: Host, windows: 'Roaming' | 'Local'): string {
  if (host.platform === 'darwin') return join(host.home, 'Library', 'Application Support')
  if (host.platform !== 'win32') return xdgDataHome(host)
  return host.env[windows === 'Roaming' ? 'APPDATA' : 'LOCALAPPDATA'] ?? join(host.home, 'AppData', windows)
}

/** Windows PowerShell by its full path, so that no file in the working folder can stand in for it. */
export const powerShellPath = (env: NodeJS.ProcessEnv): string =>
  win32.join(
    env.SystemRoot ?? env.SYSTEMROOT ?? 'C:\\Windows',
    'System32',
    'WindowsPowerShell',
    'v1.0',
    'powershell.exe',
  )
