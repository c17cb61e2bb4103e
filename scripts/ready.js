// Brings a fresh clone, or a changed one, to where it can run: dependencies, the Electron runtime and the build.
import { existsSync, readdirSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { run, say } from '../bin/setup/host.js'
import { AS_NODE, ensureRuntime } from '../bin/setup/runtime.js'
import { ensureSystemLibraries } from '../bin/setup/system.js'

const INSTALLED = 'node_modules/.package-lock.json'
const BUILDER = 'node_modules/electron-vite/bin/electron-vite.js'
const BUILT = 'out/.built'
const BUILD_INPUTS = ['package.json', 'package-lock.json', 'electron.vite.config.ts', 'scripts/reading-hash.js']

/**
 * Standard output is left to what the user asked for, such as the name that `npm pack` prints.
 * @type {import('node:child_process').SpawnSyncOptions}
 */
const ASIDE = { stdio: ['ignore', 2, 2] }

/** @param {string} path */
const changedAt = (path) => (existsSync(path) ? statSync(path).mtimeMs : 0)

/**
 * Installs what the folder's lock file says, and runs no package's scripts.
 * @param {string} folder
 * @param {string[]} flags
 */
export function npmInstall(folder, flags) {
  const npm = process.env.npm_execpath
  // An outer `npm install --global` or `npm pack --dry-run` hands its flags down in the environment.
  const here = ['--global=false', `--prefix=${folder}`, '--dry-run=false']
  const quietly = ['--no-audit', '--no-fund', '--loglevel=error']
  const args = ['install', '--ignore-scripts', '--no-save', ...flags, ...here, ...quietly]
  run(npm ? process.execPath : 'npm', npm ? [npm, ...args] : args, ASIDE)
}

function ensureDependencies() {
  if (existsSync(BUILDER) && changedAt(INSTALLED) >= changedAt('package-lock.json')) return
  say('Installing the dependencies…')
  npmInstall('.', ['--include=dev'])
}

export function ensureBuilt() {
  ensureDependencies()
  const sources = ['src', 'resources/skills'].flatMap((folder) =>
    readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((path) => join(folder, path)),
  )
  if ([...BUILD_INPUTS, ...sources].every((path) => changedAt(path) <= changedAt(BUILT))) return
  say('Building…')
  run(process.execPath, [BUILDER, 'build', '--logLevel', 'warn'], ASIDE)
  writeFileSync(BUILT, '')
}

/** @returns {string} the path of the Electron executable */
export function makeReady() {
  ensureBuilt()
  const executable = ensureRuntime()
  ensureSystemLibraries(executable)
  return executable
}

/**
 * Runs a script on Electron's Node, which has node:sqlite and reads TypeScript whatever the host's version.
 * @param {string} executable
 * @param {string[]} args
 */
export function runOnElectronNode(executable, args) {
  run(executable, args, { env: { ...process.env, ...AS_NODE } })
}
