// The log of a file as the user typed its name.
import { basename, dirname, isAbsolute, join, resolve, win32 } from 'node:path'
import type { FileLog } from '../../../shared/file-log.ts'
import { realPathSoFar, statOf } from '../../io/files.ts'
import { placeAt } from '../../library/discover.ts'
import type { Warn } from '../../library/finding.ts'
import type { Library } from '../../library/library.ts'
import { keyOf, refsOf } from '../../library/places.ts'
import { logOf } from './log.ts'
import { matcherOf } from './matching.ts'

/** A tool may identify a document by its content, so this points the document's histories at its current path. */
export async function pointAtDocument(library: Library, path: string): Promise<void> {
  const working = statOf(path)?.isFile() && placeAt(path)
  if (!working) return
  for (const store of library.stores()) {
    for (const ref of await refsOf({ store, working }, library.options.host, library.catalogue.memosOf)) {
      const history = library.get(keyOf(ref))
      if (history) history.ref = ref
    }
  }
}

/** The path with its symbolic links resolved. */
export function otherSpellings(path: string): string[] {
  const real = isAbsolute(path) ? [join(realPathSoFar(dirname(path)), basename(path)), realPathSoFar(path)] : []
  return [...new Set(real)].filter((each) => each !== path)
}

export async function logOfName(library: Library, name: string, warn: Warn): Promise<FileLog> {
  // A path of another system is taken as it is.
  const path = win32.isAbsolute(name) && !isAbsolute(name) ? name : resolve(name)
  await pointAtDocument(library, path)
  const histories = library.counted()
  const failures = await library.digests.update(histories, { withEdits: true })
  const entries = logOf(library, histories, matcherOf([path, ...otherSpellings(path)]))
  if (entries.length > 0 || win32.isAbsolute(name) || /^\.\.?([\\/]|$)/.test(name) || statOf(path))
    return { path, entries, failures }

  const elsewhere = logOf(library, histories, matcherOf([name]))
  if (elsewhere.length > 0) warn(`No history changed ${path}. These are the changes to ${name} in any project.`)
  return { path: elsewhere.length > 0 ? name : path, entries: elsewhere, failures }
}
