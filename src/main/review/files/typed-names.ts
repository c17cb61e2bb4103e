import { existsSync } from 'node:fs'
import { isAbsolute, join, resolve } from 'node:path'
import { isWithin } from '../../io/files.ts'

/**
 * A FILE argument is relative to the project. Typed in a folder of it, one that starts with `.` or `..`, or exists
 * only there, is relative to that folder, as the shell completed it.
 */
export function fromProject(root: string | null, name: string): string {
  if (root === null || !isAbsolute(root) || !isWithin(root, process.cwd())) return name
  const isFromHere = /^\.\.?([\\/]|$)/.test(name) || (existsSync(name) && !existsSync(join(root, name)))
  return isFromHere ? resolve(name) : name
}
