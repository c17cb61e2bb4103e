// Which of a history's files the user means.
import { win32 } from 'node:path'
import type { Editing } from '../../history/digest/digest.ts'
import { pathKey, resolvePath } from '../../history/paths.ts'

export type Where = Pick<Editing, 'root' | 'worktrees'>

/** `above`: the history names a folder that the wanted file or folder lies in. */
export type Match = 'within' | 'above' | null

/** Gives the test for one history's paths. */
export type Matcher = (where: Where) => (path: string) => Match

/** The same for every spelling of one path. */
export const keyOfPath = (path: string): string => pathKey(path).normalize()

export const isBelow = (path: string, folder: string): boolean =>
  path.startsWith(folder.endsWith('/') ? folder : `${folder}/`)

function compare(path: string, wanted: readonly string[]): Match {
  if (wanted.some((each) => path === each || isBelow(path, each))) return 'within'
  return wanted.some((each) => isBelow(each, path)) ? 'above' : null
}

/** For a path in any agent's working copy, the same file in the project. */
function outOfWorktree(wanted: string, { root, worktrees }: Where): string[] {
  const folder = worktrees && keyOfPath(resolvePath(null, worktrees))
  if (!folder || !isBelow(wanted, folder)) return []
  return [keyOfPath(resolvePath(root, `./${wanted.slice(folder.length + 1).replace(/^[^/]+/, '')}`))]
}

/** For the spellings of one file or folder: absolute, or else relative to any project. */
export function matcherOf(spellings: readonly string[]): Matcher {
  return (where) => {
    const wanted = spellings.flatMap((spelling) => {
      const key = keyOfPath(resolvePath(win32.isAbsolute(spelling) ? null : where.root, spelling))
      return [key, ...outOfWorktree(key, where)]
    })
    return (path) => compare(keyOfPath(resolvePath(where.root, path)), wanted)
  }
}
