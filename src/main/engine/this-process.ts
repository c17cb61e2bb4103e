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

export function hookProgram(): HookProgram {
  // The packaged app's fuses forbid running as Node.
  if (isPackaged()) return { argv: [packagedExecutable(), ...PACKAGED_COMMAND, '--hook', '--'], env: {} }
  const env: HookProgram['env'] = process.versions.electron ? { ELECTRON_RUN_AS_NODE: '1' } : {}
  return { argv: [process.execPath, '--no-warnings', join(import.meta.dirname, 'hook.js')], env }
}

/** On macOS the engine runs in a helper, which cannot be started alone. */
function packagedExecutable(): string {
  return process.execPath.replace(/\/Frameworks\/([^/]+) Helper[^/]*\.app\/.*$/, '/MacOS/$1')
}
