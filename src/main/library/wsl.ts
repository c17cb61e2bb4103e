// On Windows, many agents run inside WSL and keep their stores there.
import { execFile } from 'node:child_process'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { namesIn } from '../io/files.ts'
import type { Host } from '../io/host.ts'

const SHARE = String.raw`\\wsl.localhost`
const DEADLINE_MS = 3000

/** The users of the running WSL distributions. Accessing the files of a stopped distribution would start it. */
export async function hostsInWsl({ platform, env }: Host, share = SHARE): Promise<Host[]> {
  if (platform !== 'win32' || !env.SystemRoot) return []
  // wsl.exe fails if WSL is not installed, or if no distribution is running.
  const { stdout } = await promisify(execFile)(
    join(env.SystemRoot, 'System32', 'wsl.exe'),
    ['--list', '--running', '--quiet'],
    {
      encoding: 'utf16le',
      env: { ...env, WSL_UTF8: '0' },
      timeout: DEADLINE_MS,
      windowsHide: true,
    },
  ).catch(() => ({ stdout: '' }))
  const distributions = stdout
    .split('\n')
    .map((line) => line.trim())
    .filter((name) => /^\w[\w.-]*$/.test(name) && !name.startsWith('docker-desktop'))
  return distributions
    .map((name) => join(share, name))
    .flatMap((root) => [...namesIn(join(root, 'home')).map((user) => join(root, 'home', user)), join(root, 'root')])
    .map((home) => ({ env: {}, home, platform: 'linux' }))
}
