// Which files a possible write can concern.
import { pathKey } from '../history/paths.ts'
import type { PossibleWrite } from './events.ts'

type Scope = Pick<PossibleWrite, 'path' | 'prefix' | 'suffix' | 'depth'>

/** Whether `path` is `folder` or lies below it. The folder '' holds every path. */
export function isAtOrBelow(path: string, folder: string): boolean {
  const key = pathKey(path)
  const start = pathKey(folder)
  return (
    folder === '' ||
    (key.startsWith(start) && (key.length === start.length || key[start.length] === '/' || start.endsWith('/')))
  )
}

/** Whether the write may change the file at `path`. */
export function mayReach(write: Scope, path: string): boolean {
  if (!isAtOrBelow(path, write.path)) return false
  if (!write.prefix && !write.suffix && !write.depth) return true
  const key = pathKey(path)
  // Windows paths are compared in lower case.
  const folded = (text = ''): string => (/^([a-z]:|\/\/)/.test(key) ? text.toLowerCase() : text)
  const below = key.slice(write.path.length).replace(/^\//, '')
  if (!below.startsWith(folded(write.prefix))) return false
  const ending = `${folded(write.suffix)}/`
  if (!write.depth) return `${key}/`.includes(ending)
  const names = below.split('/')
  return below !== '' && names.length >= write.depth && `/${names.slice(0, write.depth).join('/')}/`.endsWith(ending)
}

/** Whether the write may change the file at `path` or, if that is a folder, something in it. */
export function mayReachInto(write: Scope, path: string): boolean {
  if (mayReach(write, path) || isAtOrBelow(write.path, path)) return true
  // A name with an extension is taken for a file, in which a glob finds nothing.
  const levels = path.slice(write.path.length).split('/').length - 1
  return isAtOrBelow(path, write.path) && !hasExtension(path) && levels < (write.depth ?? Infinity)
}

/** `.d` marks a folder, as in `conf.d`. */
export const hasExtension = (path: string): boolean => /\.(?!d$)[a-z]\w*$/i.test(path)

/** Equal for writes that reach the same files. */
export const scopeKey = ({ path, prefix, suffix, depth }: Scope): string => [path, prefix, suffix, depth].join('\0')
