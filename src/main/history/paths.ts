// Paths as a history records them, by the rules of the system that wrote it.
import { type PlatformPath, posix, win32 } from 'node:path'

const WINDOWS_PATH = /^([A-Za-z]:|\\\\)/
/** No record names the writer's home, but the working folder usually lies in it. */
const HOME = /^(\/(home|Users)\/[^/]+|\/root|[A-Za-z]:\\Users\\[^\\]+)(?=[\\/]|$)/

function rulesFor(path: string): PlatformPath {
  return WINDOWS_PATH.test(path) ? win32 : posix
}

/** A path that starts with `~` stays as it is where `folder` does not tell the home. */
export function resolvedIn(folder: string | null, path: string): string {
  if (folder === null) return path
  const rules = rulesFor(folder)
  if (!/^~[\\/]/.test(path)) return rules.isAbsolute(path) ? path : rules.join(folder, path)
  const home = HOME.exec(folder)?.[0]
  return home ? rules.join(home, path.slice(2)) : path
}

/** Relative with `/` when inside the project, else absolute. A relative `path` starts from the project. */
export function projectPath(project: string | null, path: string): string {
  const whole = resolvedIn(project, path)
  const rules = rulesFor(project ?? whole)
  if (!rules.isAbsolute(whole)) return posix.normalize(whole.replaceAll(rules.sep, '/'))
  const route =
    project !== null && rules.isAbsolute(project) ? rules.relative(project, whole).replaceAll(rules.sep, '/') : '..'
  return /^\.\.(\/|$)/.test(route) || rules.isAbsolute(route) ? rules.normalize(whole) : route
}
