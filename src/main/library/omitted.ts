// Separates the read errors that the user should see from those caused by probing unrelated folders.
import { dirname } from 'node:path'
import type { Problem } from '../../shared/model.ts'
import { isWithin } from '../io/files.ts'
import { notesFolder } from '../vault/notes.ts'
import type { Library } from './library.ts'
import { DEFAULT_PLACE, defaultPaths } from './places.ts'

/** The places that were opened, and the stores found through them. */
export function searchedPaths(library: Library): string[] {
  const opened = library
    .places()
    .flatMap(({ place }) => (place === DEFAULT_PLACE ? defaultPaths(library.options.host) : place))
  return [
    ...opened,
    library.vault.folder,
    notesFolder(library.options.home),
    ...library.stores().flatMap(({ data }) => data),
  ]
}

/**
 * The omissions within `places` that are not in `reported` yet. An unreadable folder is reported once, without its
 * contents.
 */
export function worthReporting(
  omissions: readonly Problem[],
  places: readonly string[],
  reported: readonly Problem[] = [],
): Problem[] {
  const paths = new Set(omissions.map(({ file }) => file))
  const liesInOmitted = (path: string): boolean =>
    dirname(path) !== path && (paths.has(dirname(path)) || liesInOmitted(dirname(path)))
  return omissions.filter(
    ({ file }) =>
      places.some((place) => isWithin(place, file)) &&
      !liesInOmitted(file) &&
      !reported.some((problem) => problem.file === file || problem.message.includes(file)),
  )
}
