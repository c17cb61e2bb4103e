// Paths of the machine that wrote a history, whatever machine reads it. All have `/` separators here.
import { posix } from 'node:path'

const ON_WINDOWS = /^([A-Za-z]:|[\\/]{2}[^\\/])/
const FROM_HOME = /^~([\\/]|$)/
/** Most paths are normal already, and this test is much quicker than normalizing them. */
const MAY_BE_UNNORMALIZED = /^\.|\/[./]|\/$|^$/

function normalize(path: string): string {
  if (!MAY_BE_UNNORMALIZED.test(path)) return path
  const isShare = /^\/\/[^/]/.test(path)
  return `${isShare ? '/' : ''}${posix.normalize(path).replace(/(.)\/$/, '$1')}`
}

/** Returns an absolute path, unless `path` starts with `~` or there is no `cwd` to resolve it against. */
export function resolvePath(cwd: string | null, path: string): string {
  const isWindows = cwd === null ? ON_WINDOWS.test(path) : ON_WINDOWS.test(cwd)
  const slashed = (text: string): string => (isWindows ? text.replaceAll('\\', '/') : text)
  // Git Bash spells C:\work as /c/work.
  const own = isWindows ? slashed(path).replace(/^\/([a-z])\//i, '$1:/') : path.replace(/^\/+/, '/')
  if (FROM_HOME.test(own)) return own
  return normalize(
    cwd === null || own.startsWith('/') || ON_WINDOWS.test(own) ? own : `${slashed(cwd).replace(/\/$/, '')}/${own}`,
  )
}

export function isFromHome(path: string): boolean {
  return FROM_HOME.test(path)
}

export function withHome(home: string | null, path: string): string {
  return home !== null && isFromHome(path) ? normalize(home + path.slice(1)) : path
}

/** Returns a key that is the same for every spelling of one path. */
export function pathKey(path: string): string {
  return ON_WINDOWS.test(path) ? path.toLowerCase() : path
}

/** Returns the path itself, each folder above it, and finally '', which stands for any folder. */
export function selfAndFolders(path: string): string[] {
  const all = [path]
  for (let end = path.lastIndexOf('/'); end > 0; end = path.lastIndexOf('/', end - 1)) all.push(path.slice(0, end))
  return [...all, '']
}

/** Formats a path as snapshots do: relative if it is inside `root`, and otherwise with its own system's separators. */
export function shownPath(root: string | null, path: string): string {
  const folder = root === null ? null : `${resolvePath(null, root).replace(/\/$/, '')}/`
  if (folder !== null && pathKey(path).startsWith(pathKey(folder))) return path.slice(folder.length)
  return ON_WINDOWS.test(path) ? path.replaceAll('/', '\\') : path
}

/** The home folder that `folder` lies in, by the usual names of such folders. */
export function homeOf(folder: string): string | null {
  return /^(\/(home|Users)\/[^/]+|\/root|[A-Za-z]:\/Users\/[^/]+)(?=\/|$)/.exec(resolvePath(null, folder))?.[0] ?? null
}

/** As `resolvePath`, with `~` taken for the home that `folder` lies in. */
export function resolvedIn(folder: string | null, path: string): string {
  const whole = resolvePath(folder, path)
  return folder !== null && isFromHome(whole) ? withHome(homeOf(folder), whole) : whole
}

/** Relative when inside the project, else absolute. A relative `path` starts from the project. */
export function projectPath(project: string | null, path: string): string {
  return shownPath(project, resolvedIn(project, path))
}
