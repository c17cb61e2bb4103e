// One folder can have several spellings. VS Code reports `c:\` where a terminal reports `C:\`, and macOS allows both
// composed and decomposed accents.

export const WINDOWS_PATH = /^([a-z]:[\\/]|\\\\)/i

/**
 * Returns the same key for every spelling of a folder, whichever system recorded it. Use it only to compare paths,
 * never to open them.
 */
export function projectKey(path: string): string {
  const composed = path.normalize('NFC')
  if (!WINDOWS_PATH.test(composed)) return composed
  return composed
    .toLowerCase()
    .replaceAll('/', '\\')
    .replace(/^\\\\\?\\(unc(?=\\))?/, (_prefix, network) => (network ? '\\' : ''))
}

export function isSameProject(a: string | null, b: string | null): boolean {
  return a === b || (a !== null && b !== null && projectKey(a) === projectKey(b))
}

/**
 * Returns the possible spellings of a folder, starting with `path`. Some tools store a folder's histories under a name
 * or hash derived from its exact spelling.
 */
export function spellingsOf(path: string): string[] {
  const forms = [path, path.normalize('NFC'), path.normalize('NFD')]
  const drives = /^[a-z]:/i.test(path) ? [path.charAt(0).toLowerCase(), path.charAt(0).toUpperCase()] : []
  return [...new Set([...forms, ...drives.flatMap((drive) => forms.map((form) => drive + form.slice(1)))])]
}

/** Each group is keyed by the project's spelling in the group's first item. */
export function groupByProject<T>(items: Iterable<T>, projectOf: (item: T) => string | null): Map<string | null, T[]> {
  const names = new Map<string, string>()
  return Map.groupBy(items, (item) => {
    const project = projectOf(item)
    if (project === null) return null
    const key = projectKey(project)
    if (!names.has(key)) names.set(key, project)
    return names.get(key) ?? project
  })
}
