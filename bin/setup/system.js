// What Electron needs from a Linux system.
import { spawnSync } from 'node:child_process'
import { hasProgram, isRoot, run, SetupError, say } from './host.js'

/** In the syntax of a Debian package's Depends, since some were renamed in Debian 13 and Ubuntu 24.04. */
export const LIBRARY_PACKAGES = [
  'libgtk-3-0t64 | libgtk-3-0',
  'libasound2t64 | libasound2',
  'libnss3',
  'libgbm1',
  'libudev1',
]

/**
 * @param {string} what
 * @param {string[]} packages
 */
export function installPackages(what, packages) {
  const wanted = packages.join(', ')
  if (!isRoot() || !hasProgram('apt-get')) {
    throw new SetupError(`Missing: ${what}. On Debian or Ubuntu, run:\n  sudo apt-get satisfy '${wanted}'`)
  }
  say(`Missing: ${what}. Installing ${wanted}…`)
  /** @type {import('node:child_process').SpawnSyncOptions} */
  const options = { stdio: ['ignore', 'ignore', 'inherit'], env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' } }
  run('apt-get', ['update'], options)
  run('apt-get', ['satisfy', '-y', '--no-install-recommends', wanted], options)
}

/** @param {string} executable */
function missingLibraries(executable) {
  const linked = spawnSync('ldd', [executable], { encoding: 'utf8' }).stdout ?? ''
  return [...new Set([...linked.matchAll(/(\S+) => not found/g)].map(([, name]) => name))].join(', ')
}

/**
 * @param {string} executable
 * @returns {boolean} whether any had to be installed
 */
export function ensureSystemLibraries(executable) {
  const missing = process.platform === 'linux' && missingLibraries(executable)
  if (!missing) return false
  installPackages(missing, LIBRARY_PACKAGES)
  const left = missingLibraries(executable)
  if (left) throw new SetupError(`Still missing: ${left}.`)
  return true
}

export function ensureXvfb() {
  if (!hasProgram('xvfb-run') || !hasProgram('xauth')) installPackages('Xvfb', ['xvfb', 'xauth'])
}
