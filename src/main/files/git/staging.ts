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
const ADDS_PART =
  /^(-[a-zA-Z]*[pienN][a-zA-Z]*|--(patch|interactive|edit|dry-run|intent-to-add|refresh|pathspec-from-file.*))$/
const COMMITS_PART = /^(-[a-zA-Z]*p[a-zA-Z]*|--(patch|interactive|pathspec-from-file.*|fixup=reword:.*))$/

/** Among a staging's paths, this stands for every tracked file. */
export const ALL_TRACKED = ''

/** The files and folders, as absolute paths, that a call staged as they were on disk. */
export interface Staged {
  call: ShellCall
  paths: string[]
  /** The folder in which git ran. Null where that is not known. */
  folder: string | null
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

interface StagingCommand {
  paths: string[]
  /** `git commit PATH` commits only that path, and leaves out whatever else is staged. */
  ignoresIndex: boolean
}

/** What `git add` or `git commit` stages whole. Null if it may stage a file in part. */
function parseStaging(action: string, args: readonly string[], cwd: string | null): StagingCommand | null {
  const flags = args
    .filter((word, index) => isFlag(word) && !TAKES_VALUE.test(args[index - 1] ?? ''))
    .map((word) => word.replace(/^(-[a-z]*?[mF]).+/s, '$1'))
  const operands = operandsIn(args)
  const isAdd = action === 'add'
  const isPartial = flags.some((word) => (isAdd ? ADDS_PART : COMMITS_PART).test(word))
  if (isPartial || operands.some((word) => word.startsWith(':'))) return null

  const ignoresIndex = !isAdd && (operands.length > 0 || hasFlag(flags, 'o', 'only')) && !hasFlag(flags, 'i', 'include')
  if (operands.length > 0)
    return { paths: cwd === null ? [] : operands.filter(isLiteral).map((word) => resolvePath(cwd, word)), ignoresIndex }
  const isAll = isAdd
    ? hasFlag(flags, 'A', 'all') || hasFlag(flags, 'u', 'update')
    : flags.some((word) => /^(-[a-z]*a[a-zA-Z]*|--all)$/.test(word))
  return { paths: isAll ? [ALL_TRACKED] : [], ignoresIndex }
}

const folderAfter = (cwd: string | null, word: string | undefined): string | null =>
  word !== undefined && isLiteral(word) && !isFlag(word) && (cwd !== null || posix.isAbsolute(word))
    ? resolvePath(cwd, word)
    : null

/** Whether git's own options, before its command, leave the repository and the conversion of files as they are. */
function arePlainOptions(options: readonly string[]): boolean {
  const isPlain = (word: string, index: number): boolean =>
    /^(-[Cc]|--no-pager)$/.test(word) || /^-[Cc]$/.test(options[index - 1] ?? '')
  return options.every(isPlain) && !options.some((word) => /^(core|filter)\./i.test(word))
}

/** What one command does to the files and the index. `unknown` is any change but the staging of whole files. */
function effectOf(
  { argv, input, writes, hidesErrors, isRepeated }: SimpleCommand,
  cwd: string | null,
): (StagingCommand & { commits: boolean; folder: string | null }) | 'none' | 'unknown' {
  if (writes) return 'unknown'
  const git = argv[0] === 'git' ? splitGitArguments(argv.slice(1)) : null
  if (!git) return Object.keys(effectsOfProgram(argv, input)).length > 0 ? 'unknown' : 'none'
  const { action, args, options } = git
  if (HARMLESS.has(action)) return 'none'
  if ((action !== 'add' && action !== 'commit') || isRepeated || !arePlainOptions(options)) return 'unknown'
  const folder = options.includes('-C') ? folderAfter(cwd, options[options.indexOf('-C') + 1]) : cwd
  const staging = parseStaging(action, args, folder)
  if (!staging) return 'unknown'
  // One missing path makes `git add` stage none of the others.
  const mayHaveFailed = action === 'add' && hidesErrors && operandsIn(args).length > 1
  return mayHaveFailed ? 'none' : { ...staging, commits: action === 'commit', folder }
}

/** `calls` end with the one that made the commit, with its last `git commit`. Null where they show no whole staging. */
export function stagingOf(calls: readonly ShellCall[], root: string): Staging | null {
  let staged: Staged[] = []
  let committed: Staged[] | null = null
  let writesFirst = false
  for (const call of calls) {
    let cwd: string | null = resolvePath(root, call.folder ?? '.')
    committed = null
    writesFirst = false
    for (const command of call.commands) {
      const [program = '', operand] = command.argv
      if (/^(cd|pushd|popd)$/.test(program)) {
        cwd = folderAfter(cwd, operand)
        continue
      }
      const effect = effectOf(command, cwd)
      if (effect === 'none') continue
      if (effect === 'unknown') {
        staged = []
        committed = null
        writesFirst = true
      } else if (effect.commits) {
        // A `git add -A` in another folder may have been another repository's.
        const own = staged.filter(({ paths, folder }) => folder === effect.folder || !paths.includes(ALL_TRACKED))
        committed = [...(effect.ignoresIndex ? [] : own), { call, ...effect }]
        staged = []
      } else {
        // A `git add` that fails stages nothing, and the index may then hold an older version.
        staged = call.hasFailedAdd ? [] : [...staged, { call, ...effect }]
      }
    }
    if (call.hasFailed) staged = []
  }
  return committed && { staged: committed, writesFirst }
}

export function covers({ paths }: Staged, path: string): boolean {
  const isAtOrAbove = (each: string): boolean => `${pathKey(path)}/`.startsWith(`${pathKey(each).replace(/\/$/, '')}/`)
  return paths.some((each) => each === ALL_TRACKED || isAtOrAbove(each))
}
