// A git worktree is filed under the project that it was made from.
import { isAbsolute, join, resolve } from 'node:path'
import { LRUCache } from 'lru-cache'
import { firstBytes, lstatOf, toText } from '../io/files.ts'

const IN_PROJECT = /^(.+?)[\\/]\.(?:claude|gemini)[\\/]worktrees[\\/][^\\/]/
const LINK = /^gitdir: (.+?)[\\/]\.git[\\/]worktrees[\\/][^\\/]+$/m
const LONGEST_LINK = 4096

function linkedFrom(project: string): string {
  // A store can name any folder, and accessing a network path would connect to its host.
  if (!isAbsolute(project) || /^[\\/]{2}/.test(project) || !lstatOf(join(project, '.git'))?.isFile()) return ''
  const main = LINK.exec(toText(firstBytes(join(project, '.git'), LONGEST_LINK)).trim())?.[1]
  return main ? resolve(project, main) : ''
}

const linked = new LRUCache<string, string>({ max: 1000, ttl: 10_000, memoMethod: linkedFrom })

/**
 * Returns undefined if the folder is not a worktree, or if it was deleted and its path does not show that it was one.
 */
export function mainProjectOf(project: string | null): string | undefined {
  return project === null ? undefined : (IN_PROJECT.exec(project)?.[1] ?? (linked.memo(project) || undefined))
}
