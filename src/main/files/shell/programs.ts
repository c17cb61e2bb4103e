// What well-known programs do to the files that they are given. Any other may change whatever it names.
import { posix } from 'node:path'
import { RISK, type Risk } from '../events.ts'
import { ANYTHING, isLiteral, pathsIn } from './words.ts'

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
  /** Shell code that it runs. */
  scripts?: string[]
}

const setOf = (names: string): ReadonlySet<string> => new Set(names.trim().split(/\s+/))

const READERS =
  setOf(`ls cat head tail wc grep egrep fgrep rg echo printf pwd which type file stat du df diff cmp cut tr
  jq basename dirname realpath readlink date sleep true false test [ : printenv whoami id uname hostname ps pgrep lsof
  nl od hexdump md5sum sha1sum sha256sum shasum column comm seq export unset set mkdir chmod chown wait kill read`)
const WRAPPERS = setOf('sudo env time timeout nice nohup command npx bunx')
const INTERPRETERS = /^(node|deno|bun|tsx|python[\d.]*|ruby|perl|php|bash|sh|zsh|source|\.)$/
const GIT_READERS = setOf(`status log diff show add branch blame ls-files ls-tree rev-parse rev-list remote fetch config
  grep tag describe shortlog reflog cat-file check-ignore merge-base init`)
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

function copy(args: readonly string[], moves: boolean): ProgramEffects {
  const sources = operandsOf(args)
  if (args.some((word) => isFlag(word) && !/^(-[rRfvpa]+|--)$/.test(word))) return { names: sources }
  const target = sources.pop() ?? ''
  const inside = sources.map((source) => `${target}/${posix.basename(source)}`)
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

function git(all: readonly string[]): ProgramEffects {
  const start = all.findIndex((word, index) => !isFlag(word) && !/^-[Cc]$/.test(all[index - 1] ?? ''))
  const [action = '', ...args] = start < 0 ? [] : all.slice(start)
  const paths = operandsOf(args)
  const staysInIndex = args.includes('--cached') || (args.includes('--staged') && !args.includes('--worktree'))
  if (start < 0 || GIT_READERS.has(action) || staysInIndex || args[0] === 'list' || args[0] === 'show') return {}
  if (action === 'reset' && !args.some((word) => /^--(hard|merge|keep)$/.test(word))) return {}
  const makesBranch = /^(checkout|switch)$/.test(action) && /^-[bcBC]$/.test(args[0] ?? '') && paths.length === 1
  if (makesBranch || action === 'commit' || action === 'push') return { runsCode: true }
  if (start > 0) return { everywhere: RISK.named }
  if (action === 'rm') return remove(args)
  if (action === 'mv') return copy(args, true)
  if (action === 'restore') return { changes: paths }
  if (action === 'checkout' && args.includes('--')) return { changes: args.slice(args.indexOf('--') + 1) }
  if (action === 'checkout') return { everywhere: RISK.named, changes: paths }
  return { everywhere: action === 'reset' || action === 'stash' ? RISK.likely : RISK.named }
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
    case 'cp':
      return copy(args, program === 'mv')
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
