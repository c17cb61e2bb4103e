// Whether a commit took a file whole from the disk, as the commands that led up to it show.
import { posix } from 'node:path'
import { pathKey, resolvePath } from '../../history/paths.ts'
import { hasFlag, isFlag, setOf } from '../shell/arguments.ts'
import { splitGitArguments } from '../shell/git.ts'
import { effectsOfProgram } from '../shell/programs.ts'
import type { SimpleCommand } from '../shell/simple-commands.ts'
import { isLiteral } from '../shell/words.ts'
import type { ShellCall } from './calls.ts'

/** Commands that change neither the index nor a file. */
const HARMLESS = setOf('status log diff show branch rev-parse ls-files remote config tag fetch push')
const TAKES_VALUE =
  /^(-[a-z]*[mFCct]|--(message|file|author|date|reuse-message|reedit-message|fixup|squash|trailer|cleanup))$/
const STAGES_PART =
  /^(-[a-zA-Z]*[pienN][a-zA-Z]*|--(patch|interactive|edit|dry-run|intent-to-add|refresh|pathspec-from-file.*))$/

/** The files and folders, as absolute paths, that a call staged as they were on disk. '' is every tracked file. */
export interface Staged {
  call: ShellCall
  paths: string[]
}

export interface Staging {
  /** Nothing in the calls changed a file or the index between one of these and the end of the commit's call. */
  staged: Staged[]
  /** The commit's call may have changed files before it staged them. */
  writesFirst: boolean
}

function operandsIn(args: readonly string[]): string[] {
  const end = args.indexOf('--')
  const before = end < 0 ? args : args.slice(0, end)
  return [
    ...before.filter((word, index) => !isFlag(word) && !TAKES_VALUE.test(before[index - 1] ?? '')),
    ...(end < 0 ? [] : args.slice(end + 1)),
  ]
}

function pathsStagedBy(action: string, args: readonly string[], cwd: string | null): string[] | null {
  const flags = args
    .filter((word, index) => isFlag(word) && !TAKES_VALUE.test(args[index - 1] ?? ''))
    .map((word) => word.replace(/^(-[a-z]*?[mF]).+/s, '$1'))
  const isPartial =
    action === 'add'
      ? flags.some((word) => STAGES_PART.test(word))
      : hasFlag(flags, 'p', 'patch') || flags.includes('--interactive')
  const operands = operandsIn(args)
  if (isPartial || operands.some((word) => word.startsWith(':'))) return null
  if (operands.length > 0) return cwd === null ? [] : operands.filter(isLiteral).map((word) => resolvePath(cwd, word))
  const isAll =
    action === 'add'
      ? hasFlag(flags, 'A', 'all') || hasFlag(flags, 'u', 'update')
      : flags.some((word) => /^(-[a-z]*a[a-zA-Z]*|--all)$/.test(word))
  return isAll ? [''] : []
}

const folderAfter = (cwd: string | null, word: string | undefined): string | null =>
  word !== undefined && isLiteral(word) && !isFlag(word) && (cwd !== null || posix.isAbsolute(word))
    ? resolvePath(cwd, word)
    : null

/** `calls` end with the one that made the commit, with its last `git commit`. Null where they show no whole staging. */
export function stagingOf(calls: readonly ShellCall[], root: string): Staging | null {
  let staged: Staged[] = []
  let committed: Staged[] | null = null
  let writesFirst = false
  for (const call of calls) {
    let cwd: string | null = resolvePath(root, call.folder ?? '.')
    const take = ({ argv, input, writes, isRepeated }: SimpleCommand): void => {
      const git = argv[0] === 'git' ? splitGitArguments(argv.slice(1)) : null
      const folder = git?.options.includes('-C') ? folderAfter(cwd, git.options[git.options.indexOf('-C') + 1]) : cwd
      const isPlain = git?.options.every(
        (word, index) =>
          word === '-C' || word === '--no-pager' || /^-[Cc]$/.test(git.options[index - 1] ?? '') || word === '-c',
      )
      const stages = git && isPlain && !isRepeated && (git.action === 'add' || git.action === 'commit')
      const paths =
        stages && !git.options.some((word) => /^(core|filter)\./i.test(word))
          ? pathsStagedBy(git.action, git.args, folder)
          : null
      if (argv[0] === 'cd' || argv[0] === 'pushd' || argv[0] === 'popd') cwd = folderAfter(cwd, argv[1])
      else if (paths && !writes) {
        staged.push({ call, paths })
        if (git?.action === 'commit') committed = staged.splice(0)
      } else if (writes || (git ? !HARMLESS.has(git.action) : Object.keys(effectsOfProgram(argv, input)).length > 0)) {
        staged = []
        committed = null
        writesFirst = true
      }
    }
    committed = null
    writesFirst = false
    call.commands.forEach(take)
    if (call.hasFailed && call !== calls.at(-1)) staged = []
  }
  return committed && { staged: committed, writesFirst }
}

export function covers({ paths }: Staged, path: string): boolean {
  return paths.some((each) => each === '' || `${pathKey(path)}/`.startsWith(`${pathKey(each).replace(/\/$/, '')}/`))
}
