// Options and paths that depend on this process's environment. No codec is imported, so Electron's main process can use
// this module too.
import { join } from 'node:path'
import { isPackaged } from '../io/resources.ts'
import { backtrailHome, thisHost } from '../library/home.ts'
import type { LibraryOptions } from '../library/library.ts'
import type { HookProgram } from '../recorder/launcher.ts'

export { resourcePath } from '../io/resources.ts'

/** Whose stores to read, Backtrail's own folder, and the script of the worker threads. */
export function optionsOfThisProcess(): LibraryOptions {
  const host = thisHost()
  return { host, home: backtrailHome(host), workerFile: join(import.meta.dirname, 'worker.js') }
}

/** The arguments with which resources/linux/backtrail starts a command. */
const PACKAGED_COMMAND = ['--command', '--no-sandbox', '--no-zygote', '--ozone-platform=headless', '--log-level=3']

/** The folder of this installation's built code. */
export const bundlesFolder = (): string => import.meta.dirname

const packagedHook = (executable: string): HookProgram => ({
  argv: [executable, ...PACKAGED_COMMAND, '--hook', '--'],
  env: {},
})

function unpackagedHook(runtime: string, isElectron: boolean): HookProgram {
  const env: HookProgram['env'] = isElectron ? { ELECTRON_RUN_AS_NODE: '1' } : {}
  return { argv: [runtime, '--no-warnings', join(import.meta.dirname, 'hook.js')], env }
}

export function hookProgram(): HookProgram {
  // The packaged app's fuses forbid running as Node.
  if (isPackaged()) return packagedHook(packagedExecutable())
  return unpackagedHook(process.execPath, Boolean(process.versions.electron))
}

const ELECTRON_EXECUTABLES: Record<string, string> = {
  win32: 'electron.exe',
  darwin: 'Electron.app/Contents/MacOS/Electron',
}

/**
 * Programs that may work once those that have run here are gone: the app after it was dragged out of its disk image, or
 * the Electron that an unpackaged installation downloads. They need not exist yet.
 */
export function spareHookPrograms(): HookProgram[] {
  if (isPackaged())
    return process.platform === 'darwin' ? [packagedHook('/Applications/Backtrail.app/Contents/MacOS/Backtrail')] : []
  const electron = join(import.meta.dirname, '../../node_modules/electron')
  const executable = ELECTRON_EXECUTABLES[process.platform] ?? 'electron'
  return ['dist', 'dist-conda'].map((folder) => unpackagedHook(join(electron, folder, executable), true))
}

/** On macOS the engine runs in a helper, which cannot be started alone. */
function packagedExecutable(): string {
  return process.execPath.replace(/\/Frameworks\/([^/]+) Helper[^/]*\.app\/.*$/, '/MacOS/$1')
}
