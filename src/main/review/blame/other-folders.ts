// Histories that wrote a file in another folder: in a worktree of its repository, or before its project was moved.
import { join, resolve, win32 } from 'node:path'
import { isGone } from '../../files/authors/on-disk.ts'
import { lstatOf } from '../../io/files.ts'
import type { Touched } from '../../library/digests/digesting.ts'
import { mainProjectOf } from '../../library/worktrees.ts'
import { keyOfPath } from '../log/matching.ts'

const MOST_CHECKED = 20

/** The history's own name for `file`, if its project may be the one that `file` is in now. `file` has `/` separators. */
export function pathInOtherFolder({ root, paths }: Touched, file: string): string | undefined {
  const key = keyOfPath(file)
  const inProject = paths.filter((path) => !win32.isAbsolute(path))
  const [path] = inProject.filter((each) => key.endsWith(`/${keyOfPath(each)}`)).sort((a, b) => b.length - a.length)
  if (root === null || path === undefined) return undefined
  const folder = resolve(file, ...path.split('/').map(() => '..'))
  const mainOf = (project: string): string => resolve(mainProjectOf(project) ?? project)
  if (mainOf(root) === mainOf(folder)) return path
  if (!isGone(root)) return undefined
  // Many projects have a file of that name, so most of the history's files must be there.
  const checked = inProject.slice(0, MOST_CHECKED)
  return checked.filter((each) => lstatOf(join(folder, each))).length * 2 >= checked.length ? path : undefined
}
