// What Electron needs from a Linux system.
import { spawnSync } from 'node:child_process'
import { hasProgram, isRoot, run, SetupError, say } from './host.js'

const LIBRARY_PACKAGES = ['libgtk-3-0', 'libnss3', 'libgbm1', 'libasound2', 'libxss1', 'libxtst6', 'fonts-dejavu-core']

/**
 * @param {string} what
 * @param {string[]} packages
 */
export function installPackages(what, packages) {
  if (!isRoot() || !hasProgram('apt-get')) {
    throw new SetupError(`Missing: ${what}. On Debian or Ubuntu, run:\n  sudo apt-get install ${packages.join(' ')}`)
  }
  say(`Missing: ${what}. Installing ${packages.join(' ')}…`)
  /** @type {import('node:child_process').SpawnSyncOptions} */
  const options = { stdio: ['ignore', 'ignore', 'inherit'], env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' } }
  run('apt-get', ['update'], options)
  run('apt-get', ['install', '-y', '--no-install-recommends', ...packages], options)
}

/** @param {string} executable */
export function ensureSystemLibraries(executable) {
  if (process.platform !== 'linux') return
  const linked = spawnSync('ldd', [executable], { encoding: 'utf8' }).stdout ?? ''
  const missing = [...linked.matchAll(/(\S+) => not found/g)].map(([, name]) => name)
  if (missing.length > 0) installPackages(missing.join(', '), LIBRARY_PACKAGES)
}

export function ensureXvfb() {
  if (!hasProgram('xvfb-run') || !hasProgram('xauth')) installPackages('Xvfb', ['xvfb', 'xauth'])
}
