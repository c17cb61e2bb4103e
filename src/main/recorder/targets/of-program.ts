// The targets of one program, given its expanded arguments. `shellEffects` knows what the common programs change. The
// cases here are those in which it names too little, as for `git clean`, or too much, as for a script's arguments.
import { basename, dirname, resolve } from 'node:path'
import { quote } from 'shlex'
import { RISK } from '../../files/events.ts'
import { shellEffects } from '../../files/shell/effects.ts'
import { resolvePath } from '../../history/paths.ts'
import { isFolder } from '../../io/files.ts'
import { findBelow, type Shell } from './expansion.ts'
import type { Target } from './target.ts'

const DELETES_OPERANDS = /^(rimraf|trash|shred|truncate)$/
const OVERWRITES_LAST_OPERAND = /^(rsync|ln)$/
const DELETING_CALL = /\b(?:rmtree|rm|rmSync|remove|unlink|unlinkSync)\(\s*r?["']([^"'\n]+)["']/g
export const CHANGES_WHAT_IS_FOUND = /^(-delete|rm|unlink|mv|shred|truncate|-i)$/

const operandsOf = (args: readonly string[]): string[] => args.filter((word) => !word.startsWith('-'))
const hasOption = (args: readonly string[], option: RegExp): boolean => args.some((word) => option.test(word))

/** Empty for a relative path when the working directory is not known. */
export function pathsAt({ cwd }: Pick<Shell, 'cwd'>, spellings: readonly string[]): string[] {
  const known = spellings.filter((spelling) => spelling !== '' && (cwd !== null || spelling.startsWith('/')))
  return known.map((spelling) => resolve(resolvePath(cwd, spelling)))
}

export const existing = (paths: readonly string[]): Target[] => paths.map((path) => ({ path, needsToExist: true }))

/** What `find` may list. Only `-name` narrows it. */
export function foundBy(args: readonly string[], shell: Shell): string[] {
  const end = args.findIndex((word) => /^[-(!]/.test(word))
  const starts = pathsAt(shell, end === 0 || args.length === 0 ? ['.'] : args.slice(0, end < 0 ? undefined : end))
  const names = args.filter((_, index) => /^-i?name$/.test(args[index - 1] ?? ''))
  const isNarrowed = names.length > 0 && !hasOption(args, /^(!|-not|-prune)$/)
  return isNarrowed ? starts.flatMap((start) => findBelow(start, names, shell)) : starts
}

/** Undefined for the actions that `shellEffects` describes exactly. */
function gitTargets(all: readonly string[], shell: Shell): Target[] | undefined {
  const start = all.findIndex((word, index) => !word.startsWith('-') && !/^-[Cc]$/.test(all[index - 1] ?? ''))
  const [action = '', ...args] = all.slice(start)
  if (action === 'rm' || action === 'mv') return undefined
  const folder = all.slice(0, start).includes('-C') ? (all[all.indexOf('-C') + 1] as string) : '.'
  const at = { cwd: pathsAt(shell, [folder])[0] ?? null }
  if (action === 'clean') {
    if (hasOption(args, /^(-[a-zA-Z]*n|--dry-run)/)) return []
    const paths = operandsOf(args.filter((_, index) => !/^(-e|--exclude)$/.test(args[index - 1] ?? '')))
    const isWhole = paths.length === 0 || hasOption(paths, /^:|[*?[]/)
    const sparesIgnored = !hasOption(args, /^-[a-zA-Z]*[xX]/)
    return pathsAt(at, isWhole ? ['.'] : paths).map((path) => ({ path, sparesIgnored }))
  }
  const discards =
    /^(checkout|restore)$/.test(action) ||
    (action === 'reset' && args.includes('--hard')) ||
    (action === 'stash' && !/^(list|show)$/.test(args[0] ?? ''))
  const sparesIgnored = !(action === 'stash' && hasOption(args, /^(-a|--all)$/))
  return discards ? pathsAt(at, ['.']).map((path) => ({ path, sparesIgnored })) : []
}

function knownTargets(argv: readonly string[], { cwd }: Shell): Target[] {
  const effects = shellEffects({ command: argv.map(quote).join(' '), cwd, output: null })
  const writes = effects.flatMap((effect) => (effect.type === 'possible-write' ? effect : []))
  // A program that `shellEffects` does not know may write anywhere. Most only read their arguments.
  if (writes.some(({ path, risk }) => path === '' && risk === RISK.possible)) return []
  const named = writes.filter(({ path, suffix }) => path !== '' && suffix === undefined)
  // `cp a folder` names both the folder and `folder/a`, and overwrites only the second.
  const parents = new Set(named.map(({ path }) => dirname(path)))
  return named
    .filter(({ path, risk }) => risk === RISK.likely || !(parents.has(path) && isFolder(path)))
    .map(({ path, movedFrom }) => ({ path: resolve(path), needsToExist: movedFrom === undefined }))
}

/** `input` is the text of a here-document. */
export function targetsOfProgram(argv: readonly string[], input: string, shell: Shell): Target[] {
  const [program = '', ...args] = argv
  const name = basename(program)
  const at = (spellings: readonly string[]): Target[] => existing(pathsAt(shell, spellings))
  if (name === 'find') return hasOption(args, CHANGES_WHAT_IS_FOUND) ? existing(foundBy(args, shell)) : []
  if (name === 'dd') return at(args.flatMap((word) => /^of=(.*)/.exec(word)?.[1] ?? []))
  if (DELETES_OPERANDS.test(name) || (name === 'perl' && hasOption(args, /^-\w*i/))) return at(operandsOf(args))
  if (OVERWRITES_LAST_OPERAND.test(name))
    return at([...operandsOf(args).slice(-1), ...(args.includes('--remove-source-files') ? operandsOf(args) : [])])
  if (/^(node|bun|deno|python[\d.]*)$/.test(name))
    return at([...[...args, input].join('\n').matchAll(DELETING_CALL)].map(([, path = '']) => path))
  return (name === 'git' && gitTargets(args, shell)) || knownTargets([name, ...args], shell)
}
