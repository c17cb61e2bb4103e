// Brings a fresh clone, or a changed one, to where it can run: dependencies, the Electron runtime and the build.
import { existsSync, readdirSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { run } from '../bin/setup/host.js'
import { ensureRuntime } from '../bin/setup/runtime.js'
import { ensureSystemLibraries } from '../bin/setup/system.js'

const INSTALLED = 'node_modules/.package-lock.json'
const BUILT = 'out/.built'
const BUILD_INPUTS = ['package.json', 'package-lock.json', 'electron.vite.config.ts']

/** @param {string} path */
const changedAt = (path) => (existsSync(path) ? statSync(path).mtimeMs : 0)

/** @returns {string} the path of the Electron executable */
export function makeReady() {
  if (changedAt(INSTALLED) < changedAt('package-lock.json')) {
    const npm = process.env.npm_execpath
    const args = [
      'install',
      '--include=dev',
      '--ignore-scripts',
      '--no-audit',
      '--no-fund',
      '--no-save',
      '--loglevel=error',
    ]
    run(npm ? process.execPath : 'npm', npm ? [npm, ...args] : args)
  }
  const executable = ensureRuntime()
  ensureSystemLibraries(executable)

  const sources = readdirSync('src', { recursive: true, encoding: 'utf8' }).map((path) => join('src', path))
  if ([...BUILD_INPUTS, ...sources].some((path) => changedAt(path) > changedAt(BUILT))) {
    run(process.execPath, ['node_modules/electron-vite/bin/electron-vite.js', 'build', '--logLevel', 'warn'])
    writeFileSync(BUILT, '')
  }
  return executable
}

/**
 * Runs a script on Electron's Node, which has node:sqlite and reads TypeScript whatever the host's version.
 * @param {string} executable
 * @param {string[]} args
 */
export function runOnElectronNode(executable, args) {
  run(executable, args, { env: { ...process.env, ELECTRON_RUN_AS_NODE: '1', NODE_NO_WARNINGS: '1' } })
}
