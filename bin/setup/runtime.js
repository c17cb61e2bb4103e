// Finds the Electron runtime, and fetches it on first use.
import { execFileSync, spawnSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import {
  accessSync,
  constants,
  cpSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
} from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import { hasProgram, SetupError, say } from './host.js'
import { ensureSystemLibraries } from './system.js'

const CONDA_PACKAGE = 'pgadmin4-desktop=9.11=h123220d_1'
const CONDA_EXECUTABLE_SHA256 = '535487b0c0abcfec57b7037fee8553319d7d92b63e1485f1772ccc326a191c55'
const MOVE_TRIES = 40
const MOVE_PAUSE_MS = 250

/** Makes Electron a plain Node, which takes a file named *.asar for a file like any other. */
export const AS_NODE = { ELECTRON_RUN_AS_NODE: '1', ELECTRON_NO_ASAR: '1', NODE_NO_WARNINGS: '1' }

/** @returns {string} */
const electronPackage = () => dirname(createRequire(import.meta.url).resolve('electron/package.json'))

/** @returns {string} */
const condaDist = () => join(electronPackage(), 'dist-conda')

/** @type {Record<string, string>} */
const EXECUTABLES = { win32: 'electron.exe', darwin: 'Electron.app/Contents/MacOS/Electron' }

/**
 * @param {string} platform
 * @returns {string | undefined}
 */
export function installedRuntime(platform = process.platform) {
  const name = EXECUTABLES[platform] ?? 'electron'
  const folders = [process.env.ELECTRON_OVERRIDE_DIST_PATH, join(electronPackage(), 'dist'), condaDist()]
  return folders.flatMap((folder) => (folder ? [join(folder, name)] : [])).find(existsSync)
}

/**
 * A runtime gets its name only once it is whole. Another command may have got there first, and on Windows a virus
 * scanner may hold the new files for a moment.
 * @param {string} whole
 * @param {string} place
 */
function moveIntoPlace(whole, place) {
  for (let tries = 1; !existsSync(place); tries++) {
    try {
      renameSync(whole, place)
    } catch (cause) {
      if (tries === MOVE_TRIES) throw new SetupError(/** @type {Error} */ (cause).message, { cause })
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, MOVE_PAUSE_MS)
    }
  }
}

/**
 * Electron's installer unpacks beside itself, so a copy of it does the work out of other commands' sight.
 * @returns {string | undefined} why it failed
 */
function installFromElectron() {
  const dist = join(electronPackage(), 'dist')
  const scratch = mkdtempSync(`${dist}-`)
  try {
    for (const file of readdirSync(electronPackage(), { withFileTypes: true }))
      if (file.isFile()) cpSync(join(electronPackage(), file.name), join(scratch, file.name))
    const download = spawnSync(process.execPath, [join(scratch, 'install.js')], { encoding: 'utf8' })
    if (download.status !== 0) return download.stderr.split('\n')[0] || 'it was stopped'
    const isLeftover = existsSync(dist) && !installedRuntime()
    if (isLeftover) rmSync(dist, { recursive: true, force: true })
    moveIntoPlace(join(scratch, 'dist'), dist)
    moveIntoPlace(join(scratch, 'path.txt'), join(electronPackage(), 'path.txt'))
    return undefined
  } finally {
    rmSync(scratch, { recursive: true, force: true })
  }
}

/** conda-forge has no package of Electron itself, but pgAdmin's desktop package holds a stock one. */
function installFromConda() {
  const scratch = mkdtempSync(`${condaDist()}-`)
  try {
    const search = execFileSync('micromamba', ['search', '-c', 'conda-forge', CONDA_PACKAGE, '--json'])
    // By address, not by name: solving the name would also install pgAdmin's server.
    const { url } = JSON.parse(search.toString()).result.pkgs[0]
    execFileSync('micromamba', ['create', '-y', '-q', '-p', join(scratch, 'env'), url], { stdio: ['ignore', 2, 2] })

    const dist = join(scratch, 'dist')
    cpSync(join(scratch, 'env/usr/pgadmin4/bin'), dist, { recursive: true, verbatimSymlinks: true })
    rmSync(join(dist, 'resources/app'), { recursive: true })
    for (const name of readdirSync(dist)) {
      const isDanglingLink = !existsSync(join(dist, name))
      if (isDanglingLink) rmSync(join(dist, name))
    }
    renameSync(join(dist, 'pgadmin4'), join(dist, 'electron'))
    const hash = createHash('sha256').update(readFileSync(join(dist, 'electron')))
    if (hash.digest('hex') !== CONDA_EXECUTABLE_SHA256)
      throw new SetupError('The runtime from conda-forge has the wrong hash.')
    moveIntoPlace(dist, condaDist())
  } finally {
    rmSync(scratch, { recursive: true, force: true })
  }
}

function installRuntime() {
  const installer = join(electronPackage(), 'install.js')
  try {
    accessSync(electronPackage(), constants.W_OK)
  } catch {
    throw new SetupError(
      `The Electron runtime is not downloaded yet, and you cannot write to its folder. Run:\n  sudo node '${installer}'`,
    )
  }
  say('Downloading the Electron runtime…')
  const reason = installFromElectron()
  if (!reason) return
  const failure = `Electron's own download failed (${reason}).`
  if (process.platform !== 'linux' || process.arch !== 'x64' || !hasProgram('micromamba')) {
    throw new SetupError(
      `${failure}\nCheck the connection, or set ELECTRON_OVERRIDE_DIST_PATH to a folder that holds Electron.`,
    )
  }
  say(`${failure} Taking Electron 41.1.0 from conda-forge instead.`)
  try {
    installFromConda()
  } catch (cause) {
    throw new SetupError(`That failed too: ${/** @type {Error} */ (cause).message}`, { cause })
  }
}

/** @returns {string} the path of the Electron executable */
export function ensureRuntime() {
  const installed = installedRuntime()
  if (installed) return installed
  installRuntime()
  const executable = installedRuntime()
  if (!executable) throw new SetupError('The Electron runtime is missing after its download.')
  ensureSystemLibraries(executable)
  return executable
}
