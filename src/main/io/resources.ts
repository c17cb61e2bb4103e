// Locates the files that ship with Backtrail, in a checkout or in the packaged app.

import { join } from 'node:path'

const ARCHIVE = /[\\/]app\.asar[\\/].*/

export const isPackaged = (): boolean => ARCHIVE.test(import.meta.dirname)

/** A file of the project's resources folder. A packaged app keeps it outside its archive, where it can be streamed. */
export function resourcePath(name: string): string {
  const here = import.meta.dirname
  return join(ARCHIVE.test(here) ? here.replace(ARCHIVE, '') : join(here, '../../resources'), name)
}
