// What git's commands do to the working tree.
import { type PossibleWrite, RISK } from '../events.ts'
import { isFlag, operandsOf, type ProgramEffects, setOf } from './arguments.ts'
import { remove, transfer } from './file-programs.ts'
import { ANYTHING, GLOB } from './words.ts'

const GIT_READERS = setOf(`status log diff show add branch blame ls-files ls-tree rev-parse rev-list remote fetch config
  grep tag describe shortlog reflog cat-file check-ignore merge-base init`)
const GIT_MERGERS = setOf('merge pull switch rebase cherry-pick revert')

/** Git expands a quoted glob itself, and its `*` also matches a slash. */
const expandedByGit = (word: string): string => (word.includes('*') ? `./${word.replaceAll('*', ANYTHING)}` : word)

/** Whether an operand of `git checkout` is surely no branch or commit. */
const isPathspec = (word: string): boolean => /^\.|\/$/.test(word) || word.includes(GLOB)
const isOtherCommit = (word: string | undefined): boolean => word !== undefined && word !== 'HEAD' && word !== '@'

function checkout(args: readonly string[], git: PossibleWrite['git']): ProgramEffects {
  const end = args.indexOf('--')
  const operands = operandsOf(end < 0 ? args : args.slice(0, end))
  const [first = ''] = operands
  if (end >= 0 && end < args.length - 1)
    return { changes: args.slice(end + 1), git: isOtherCommit(operands[0]) ? 'forced' : undefined }
  if (isPathspec(first)) return { changes: operands }
  if (args.some((word) => /^(-[bB]|--orphan)$/.test(word))) return { everywhere: RISK.named, git }
  if (operands.length > 1)
    return { changes: operands, git: isOtherCommit(first) && !/\.[a-z]+$/i.test(first) ? 'forced' : undefined }
  // A lone operand is a branch or a path.
  return { everywhere: RISK.named, changes: operands, git }
}

function restore(args: readonly string[]): ProgramEffects {
  const flag = args.findIndex((word) => word === '-s' || word === '--source')
  const attached = args.map((word) => /^(?:--source=|-s)(.+)/.exec(word)?.[1]).find(Boolean)
  const changes = operandsOf(flag < 0 ? args : args.toSpliced(flag, 2))
  return { changes, git: isOtherCommit(flag < 0 ? attached : args[flag + 1]) ? 'forced' : undefined }
}

function gitAction(action: string, args: readonly string[]): ProgramEffects {
  const paths = operandsOf(args)
  const staysInIndex = args.includes('--cached') || (args.includes('--staged') && !args.includes('--worktree'))
  const onlyLists = /^(stash|worktree|notes)$/.test(action) && /^(list|show)$/.test(args[0] ?? '')
  if (GIT_READERS.has(action) || staysInIndex || onlyLists) return {}
  if (action === 'reset' && !args.some((word) => /^--(hard|merge|keep)$/.test(word))) return {}
  const isForced = args.some((word) => /^(-[a-z]*f[a-z]*|--force|--discard-changes|--hard)$/.test(word))
  const git = isForced ? 'forced' : 'safe'
  const makesBranch = /^(checkout|switch)$/.test(action) && /^-[bcBC]$/.test(args[0] ?? '') && paths.length === 1
  if ((makesBranch && !isForced) || action === 'commit' || action === 'push') return { runsHooks: true }
  if (action === 'rm') return remove(args)
  if (action === 'mv') return transfer(args, true)
  if (action === 'restore') return restore(args)
  if (action === 'checkout') return checkout(args, git)
  if (action === 'reset') return { everywhere: RISK.likely, git: isOtherCommit(paths[0]) ? git : undefined }
  if (action === 'stash') return { everywhere: RISK.likely }
  return { everywhere: RISK.named, git: GIT_MERGERS.has(action) ? git : undefined }
}

/** The subcommand, with git's own options before it and its arguments after it. Null where there is none. */
export function splitGitArguments(
  all: readonly string[],
): { options: string[]; action: string; args: string[] } | null {
  const takesValue = (word = ''): boolean => /^(-[Cc]|--git-dir|--work-tree)$/.test(word)
  const start = all.findIndex((word, index) => !isFlag(word) && !takesValue(all[index - 1]))
  return start < 0 ? null : { options: all.slice(0, start), action: all[start] as string, args: all.slice(start + 1) }
}

export function git(all: readonly string[]): ProgramEffects {
  const split = splitGitArguments(all)
  if (!split) return {}
  const { options, action, args } = split
  const effects = gitAction(action, args.map(expandedByGit))
  const folders = options.filter((_, index) => options[index - 1] === '-C')
  const isElsewhere = folders.length > 1 || options.some((word) => word.startsWith('--work-tree'))
  const folder = isElsewhere ? ANYTHING : folders[0]
  return folder === undefined || Object.keys(effects).length === 0 ? effects : { ...effects, folder }
}
