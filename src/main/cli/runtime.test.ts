import { execFile } from 'node:child_process'
import { cpSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { afterEach, expect, test, vi } from 'vitest'
import { installedRuntime } from '../../../bin/setup/runtime.js'
import { put } from '../codecs/claude-code/testing/transcripts.ts'
import { isolatedEnv, scratchFolder } from '../testing/environment.ts'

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

/** An install with no runtime yet. Its installer unpacks in place as Electron's does, and runs `halfway` in between. */
function firstUse(halfway) {
  const root = scratchFolder()
  const electron = join(root, 'node_modules/electron')
  cpSync(join(import.meta.dirname, '../../../bin/setup'), join(root, 'setup'), { recursive: true })
  put(join(root, 'package.json'), '{"type":"module"}')
  put(join(electron, 'package.json'), '{}')
  put(
    join(electron, 'install.js'),
    `const fs = require('node:fs')
    fs.mkdirSync(__dirname + '/dist', { recursive: true })
    fs.appendFileSync(__dirname + '/dist/electron', 'first half, ')
    ${halfway}
    fs.appendFileSync(__dirname + '/dist/electron', 'second half')
    fs.writeFileSync(__dirname + '/path.txt', 'electron')`,
  )
  put(
    join(root, 'use.js'),
    `import { readFileSync } from 'node:fs'
    import { ensureRuntime } from './setup/runtime.js'
    process.stdout.write(readFileSync(ensureRuntime()))`,
  )
  // Without a PATH, the launcher cannot fall back to conda-forge.
  const env = { ...isolatedEnv(root), ELECTRON_RUN_AS_NODE: '1', ELECTRON_OVERRIDE_DIST_PATH: '', PATH: root }
  const use = async () => (await promisify(execFile)(process.execPath, ['use.js'], { cwd: root, env })).stdout
  return { electron, use }
}

test('two first commands at once both get a whole runtime, and leave one', async () => {
  const { electron, use } = firstUse(`fs.appendFileSync('started', 'x'); while (fs.statSync('started').size < 2);`)
  const first = use()
  await vi.waitFor(() => expect(readdirSync(join(electron, '../..'))).toContain('started'), { timeout: 30_000 })
  try {
    expect(await use()).toBe('first half, second half')
  } finally {
    put(join(electron, '../../started'), 'xx')
  }
  expect(await first).toBe('first half, second half')
  expect(readdirSync(electron).sort()).toEqual(['dist', 'install.js', 'package.json', 'path.txt'])
})

test('a download that died halfway is made again', async () => {
  const { use } = firstUse(`if (!fs.existsSync('died')) { fs.writeFileSync('died', ''); process.kill(process.pid) }`)
  await expect(use()).rejects.toThrow("Electron's own download failed")
  expect(await use()).toBe('first half, second half')
})

test('what an earlier download left without its executable is replaced', async () => {
  const { electron, use } = firstUse('')
  put(join(electron, 'dist/LICENSE'), '')
  expect(await use()).toBe('first half, second half')
})
