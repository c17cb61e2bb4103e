// What well-known programs do to the files that they are given. Any other may change whatever it names.
import { posix } from 'node:path'
import { RISK } from '../events.ts'
import { hasFlag, isFlag, operandsOf, type ProgramEffects, setOf } from './arguments.ts'
import { chmod } from './chmod.ts'
import { remove, transfer } from './file-programs.ts'
import { git } from './git.ts'
import { ANYTHING, isLiteral, pathsIn } from './words.ts'

const READERS =
  setOf(`ls cat head tail wc grep egrep fgrep rg echo printf pwd which type file stat du df diff cmp cut tr
  jq basename dirname realpath readlink date sleep true false test [ : printenv whoami id uname hostname ps pgrep lsof
  nl od hexdump md5sum sha1sum sha256sum shasum column comm seq export unset set mkdir chown wait kill read`)
const WRAPPERS = setOf('sudo env time timeout nice nohup setsid command npx bunx')
const INTERPRETERS = /^(node|deno|bun|tsx|python[\d.]*|ruby|perl|php|bash|sh|zsh|source|\.)$/
const CHECKING = /^(test|pytest|jest|vitest|mocha|tsc|mypy|--check)$/
const REWRITING = /^(--fix|--write|-w|-u|--update.*|(.*:)?(fix|format|fmt)(:.*)?|prettier|black|gofmt|rustfmt)$/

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
  const folders = starts.length > 0 ? starts : ['.']
  const action = run < 0 ? args.indexOf('-delete') : run
  const tests = args.slice(0, action)
  const isNarrowed = tests.includes('-name') && !args.some((word) => /^(-o|-or|-not|!|,)$/.test(word))
  const ending = isNarrowed && /^\*(\.[\w.]+)$/.exec(tests[tests.indexOf('-name') + 1] ?? '')?.[1]
  const found = folders.map((folder) =>
    ending && !folder.endsWith(ending) ? `${folder}/${ANYTHING}${ending}` : folder,
  )
  return effects.modes ? { modes: found } : { runsCode: effects.runsCode, names: found }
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

/** The command that wrappers such as `env`, `timeout` or `xargs` run. */
export function unwrapped(argv: readonly string[]): readonly string[] {
  const [program = '', ...args] = argv
  const name = posix.basename(program)
  if (!WRAPPERS.has(name) && name !== 'xargs') return argv
  const start = args.findIndex((word) => !/^(-|\w+=|[\d.]+[smh]?$|\{\}$)/.test(word))
  return start < 0 ? [] : unwrapped([...args.slice(start), ...(name === 'xargs' ? [ANYTHING] : [])])
}

/** `argv` holds spellings, and `input` the text of a here-document. */
export function effectsOfProgram(argv: readonly string[], input: string): ProgramEffects {
  const command = unwrapped(argv)
  if (command.length === 0 && argv.length > 0) return {}
  const [program = '', ...args] = command
  const name = posix.basename(program)
  if (READERS.has(program)) return {}
  if (/^(ba|z)?sh$/.test(name) && /^-\w*c$/.test(args[0] ?? '') && isLiteral(args[1] ?? ''))
    return { scripts: args.slice(1, 2) }
  switch (program) {
    case 'rm':
    case 'unlink':
      return remove(args)
    case 'mv':
    case 'cp':
      return transfer(args, program === 'mv')
    case 'chmod':
      return chmod(args)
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
