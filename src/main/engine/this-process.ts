// What the environment of this process decides. It loads no codec, so Electron's main process may ask too.
import { join } from 'node:path'
import { backtrailHome, thisHost } from '../library/home.ts'
import type { LibraryOptions } from '../library/library.ts'

/** Whose stores to read, Backtrail's own folder, and the script of the worker threads. */
export function optionsOfThisProcess(): LibraryOptions {
  const host = thisHost()
  return { host, home: backtrailHome(host), workerFile: join(import.meta.dirname, 'worker.js') }
}
