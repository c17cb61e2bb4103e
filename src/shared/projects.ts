// One folder has several spellings. VS Code gives `c:\` where a terminal gives `C:\`, and macOS keeps accents either way.

export const WINDOWS_PATH = /^([a-z]:[\\/]|\\\\)/i

/** Equal for the spellings of one folder, whichever system recorded them. For comparing, never for opening. */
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

/** `path` first. For tools that file a folder's histories under a name or a hash of its exact spelling. */
export function spellingsOf(path: string): string[] {
  const forms = [path, path.normalize('NFC'), path.normalize('NFD')]
  const drives = /^[a-z]:/i.test(path) ? [path.charAt(0).toLowerCase(), path.charAt(0).toUpperCase()] : []
  return [...new Set([...forms, ...drives.flatMap((drive) => forms.map((form) => drive + form.slice(1)))])]
}

/** Each project goes by the spelling of its first item. */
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
