// What well-known programs do to the files that they are given. Any other may change whatever it names.
import { posix } from 'node:path'
import { type PossibleWrite, RISK, type Risk } from '../events.ts'
import { ANYTHING, GLOB, isLiteral, pathsIn } from './words.ts'

export interface ProgramEffects {
  /** The program may change any file. */
  runsCode?: boolean
  /** The risk to every file, for a program whose purpose is to change files that it does not name. */
  everywhere?: Risk
  /** Files or folders that it may change. */
  names?: string[]
  /** Files or folders that it is meant to change. */
  changes?: string[]
  /** As `changes`, and none is a folder. */
  files?: string[]
  /** Paths that are deleted if the program succeeds. */
  removes?: string[]
  /** The source and the destination of a single moved file. */
  moves?: [string, string]
  /** The source for each path at which a move may put something. */
  sources?: ReadonlyMap<string, string>
  /** Applies to `everywhere` if that is set, and otherwise to `changes`. */
  git?: PossibleWrite['git']
  /** The folder that it runs in, if that is not the shell's. */
  folder?: string
  /** Shell code that it runs. */
  scripts?: string[]
}

const setOf = (names: string): ReadonlySet<string> => new Set(names.trim().split(/\s+/))

const READERS =
  setOf(`ls cat head tail wc grep egrep fgrep rg echo printf pwd which type file stat du df diff cmp cut tr
  jq basename dirname realpath readlink date sleep true false test [ : printenv whoami id uname hostname ps pgrep lsof
  nl od hexdump md5sum sha1sum sha256sum shasum column comm seq export unset set mkdir chmod chown wait kill read`)
const WRAPPERS = setOf('sudo env time timeout nice nohup setsid command npx bunx')
const INTERPRETERS = /^(node|deno|bun|tsx|python[\d.]*|ruby|perl|php|bash|sh|zsh|source|\.)$/
const GIT_READERS = setOf(`status log diff show add branch blame ls-files ls-tree rev-parse rev-list remote fetch config
  grep tag describe shortlog reflog cat-file check-ignore merge-base init`)
const GIT_MERGERS = setOf('merge pull switch rebase cherry-pick revert')
const CHECKING = /^(test|pytest|jest|vitest|mocha|tsc|mypy|--check)$/
const REWRITING = /^(--fix|--write|-w|-u|--update.*|(.*:)?(fix|format|fmt)(:.*)?|prettier|black|gofmt|rustfmt)$/

const isFlag = (word: string): boolean => word.startsWith('-')
const hasFlag = (args: readonly string[], letter: string, long: string): boolean =>
  args.some((word) => word.startsWith(`--${long}`) || (/^-[^-]/.test(word) && word.includes(letter)))

function operandsOf(args: readonly string[]): string[] {
  const end = args.indexOf('--')
  return end < 0 ? args.filter((word) => !isFlag(word)) : [...operandsOf(args.slice(0, end)), ...args.slice(end + 1)]
}

function remove(args: readonly string[]): ProgramEffects {
  const paths = operandsOf(args)
  const isPlain = args.every((word) => !isFlag(word) || /^(-[rRfvq]+|--(recursive|force|verbose|quiet)?)$/.test(word))
  const mayBeOther = args.some((word) => /^-.*[rRf]/.test(word))
  const removes = isPlain ? paths.filter((path) => !/(^|\/)\.\.?$/.test(path)) : []
  return mayBeOther ? { changes: paths, removes } : { files: paths, removes }
}

/** The sources and the target of `cp` or `mv`. */
function transferOf(args: readonly string[]): { sources: string[]; target: string } {
  const flag = args.findIndex((word) => /^(-[a-zA-Z]*t|--target-directory)$/.test(word))
  const attached = args.map((word) => /^(?:--target-directory=|-t)(.+)/.exec(word)?.[1]).find(Boolean)
  const folder = flag < 0 ? attached : args[flag + 1]
  const sources = operandsOf(flag < 0 ? args : args.toSpliced(flag, 2))
  return { sources, target: folder === undefined ? (sources.pop() ?? '') : `${folder}/` }
}

function copy(args: readonly string[], moves: boolean): ProgramEffects {
  const { sources, target } = transferOf(args)
  const inside = sources.map((source) => `${target}/${posix.basename(source)}`)
  if (args.some((word) => isFlag(word) && !/^(-[rRfvpa]+|--)$/.test(word)))
    return { names: [...sources, target, ...inside] }
  // The target is a file or a folder; only a name with an extension is taken for a file.
  const isFile = sources.length === 1 && /[^/]\.\w+$|(^|\/)\.\w+$/.test(target) && !hasFlag(args, 'r', 'recursive')
  const written = isFile ? { files: [target], changes: inside } : { names: [target], changes: inside }
  if (!moves) return written
  const [source = ''] = sources
  const to = isFile
    ? target
    : sources.length === 1 && target.endsWith('/') && /[^/]\.\w+$/.test(source)
      ? inside[0]
      : undefined
  if (to === undefined) return { ...written, changes: [...inside, ...sources], removes: sources }
  return { files: [to, source], changes: isFile ? inside : [], removes: sources, moves: [source, to] }
}

function move(args: readonly string[]): ProgramEffects {
  const { sources, target } = transferOf(args)
  const byDestination = new Map(sources.map((source) => [`${target}/${posix.basename(source)}`, source]))
  if (sources.length === 1) byDestination.set(target, sources[0] as string)
  return { ...copy(args, true), sources: byDestination }
}

function sed(args: readonly string[]): ProgramEffects {
  if (!hasFlag(args, 'i', 'in-place')) return {}
  const takesValue = (word: string | undefined): boolean => /^(-[a-zE]*[ef]|--expression|--file)$/.test(word ?? '')
  const rest = operandsOf(args.filter((word, index) => word !== '' && !takesValue(args[index - 1])))
  const hasScript = args.some((word) => takesValue(word) || word.startsWith('--expression='))
  return { files: hasScript ? rest : rest.slice(1) }
}

function find(args: readonly string[]): ProgramEffects {
  const run = args.findIndex((word) => /^-(exec|ok)(dir)?$/.test(word))
  const effects = run < 0 ? {} : effectsOfProgram([...args.slice(run + 1), ANYTHING], '')
  if (Object.keys(effects).length === 0 && !args.includes('-delete')) return {}
  const starts = args.slice(
    0,
    args.findIndex((word) => /^[-(!]/.test(word)),
  )
  return { runsCode: effects.runsCode, names: starts.length > 0 ? starts : ['.'] }
}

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
  if ((makesBranch && !isForced) || action === 'commit' || action === 'push') return { runsCode: true }
  if (action === 'rm') return remove(args)
  if (action === 'mv') return move(args)
  if (action === 'restore') return restore(args)
  if (action === 'checkout') return checkout(args, git)
  if (action === 'reset') return { everywhere: RISK.likely, git: isOtherCommit(paths[0]) ? git : undefined }
  if (action === 'stash') return { everywhere: RISK.likely }
  return { everywhere: RISK.named, git: GIT_MERGERS.has(action) ? git : undefined }
}

function git(all: readonly string[]): ProgramEffects {
  const takesValue = (word = ''): boolean => /^(-[Cc]|--git-dir|--work-tree)$/.test(word)
  const start = all.findIndex((word, index) => !isFlag(word) && !takesValue(all[index - 1]))
  if (start < 0) return {}
  const effects = gitAction(all[start] as string, all.slice(start + 1))
  const options = all.slice(0, start)
  const folders = options.filter((_, index) => options[index - 1] === '-C')
  const isElsewhere = folders.length > 1 || options.some((word) => word.startsWith('--work-tree'))
  const folder = isElsewhere ? ANYTHING : folders[0]
  return folder === undefined || Object.keys(effects).length === 0 ? effects : { ...effects, folder }
}

function unknownProgram(name: string, args: readonly string[], input: string): ProgramEffects {
  const words = [name, ...args]
  const rewrites = words.some((word) => REWRITING.test(word)) && !words.includes('--check')
  if (!rewrites && words.some((word) => CHECKING.test(word))) return { runsCode: true }
  // The script that an interpreter runs is read, not changed.
  const given = INTERPRETERS.test(name) && !isFlag(args[0] ?? '') ? args.slice(1) : args
  const names = [...operandsOf(given), ...pathsIn([...given.filter(isLiteral), input].join('\n'))]
  const namesNoPath = !operandsOf(given).some((word) => /[./]/.test(word))
  return { runsCode: true, names: rewrites && namesNoPath ? ['.'] : names.filter((word) => !word.includes('\n')) }
}

/** `argv` holds spellings, and `input` the text of a here-document. */
export function effectsOfProgram(argv: readonly string[], input: string): ProgramEffects {
  const [program = '', ...args] = argv
  const name = posix.basename(program)
  if (WRAPPERS.has(name) || name === 'xargs') {
    const start = args.findIndex((word) => !/^(-|\w+=|[\d.]+[smh]?$|\{\}$)/.test(word))
    return start < 0 ? {} : effectsOfProgram([...args.slice(start), ...(name === 'xargs' ? [ANYTHING] : [])], input)
  }
  if (READERS.has(program)) return {}
  if (/^(ba|z)?sh$/.test(name) && /^-\w*c$/.test(args[0] ?? '') && isLiteral(args[1] ?? ''))
    return { scripts: args.slice(1, 2) }
  switch (program) {
    case 'rm':
    case 'unlink':
      return remove(args)
    case 'mv':
      return move(args)
    case 'cp':
      return copy(args, false)
    case 'sed':
      return sed(args)
    case 'tee':
      return { files: operandsOf(args).filter((path) => !path.startsWith('/dev/')) }
    case 'sort':
    case 'tree':
      return hasFlag(args, 'o', 'output') ? { names: operandsOf(args) } : {}
    case 'awk':
      return hasFlag(args, 'i', 'include') ? { changes: operandsOf(args) } : { runsCode: true }
    case 'patch':
      return { everywhere: RISK.named }
    case 'find':
      return find(args)
    case 'git':
      return git(args)
    default:
      return unknownProgram(name, args, input)
  }
}
