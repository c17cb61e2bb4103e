import { join } from 'node:path'
import { afterEach, expect, test, vi } from 'vitest'
import { installedRuntime } from '../../../bin/setup/runtime.js'
import { put } from '../codecs/claude-code/testing/transcripts.ts'
import { scratchFolder } from '../testing/environment.ts'

afterEach(() => vi.unstubAllEnvs())

test.each([
  ['linux', 'electron'],
  ['win32', 'electron.exe'],
  ['darwin', 'Electron.app/Contents/MacOS/Electron'],
])('on %s, the runtime in a folder that the user names is %s', (platform, name) => {
  const folder = scratchFolder()
  vi.stubEnv('ELECTRON_OVERRIDE_DIST_PATH', folder)
  const executable = put(join(folder, name), '')
  expect(installedRuntime(platform)).toBe(executable)
})
