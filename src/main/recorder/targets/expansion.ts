// Expands a shell word as the shell is about to: variables, `~`, braces and globs. Nothing is run.
import { join, resolve } from 'node:path'
import type { Word, WordPart } from 'unbash'
import { resolvePath } from '../../history/paths.ts'
import { lstatOf } from '../../io/files.ts'
import { asBytes, compileGlob } from '../../storage/git/worktree/wildmatch.ts'
import { namesOf } from '../scan/survey.ts'
import { isRebuildable, TARGET_LIMITS } from './target.ts'

export interface Shell {
  /** Null once the working directory is no longer known. */
  cwd: string | null
  /** Every value that each variable may have. An empty list means that it is not known. */
  variables: Map<string, string[]>
  /** On the clock of `performance.now`. */
  deadline: number
}

const WILDCARD = /(?<!\\)(\\\\)*[*?[]/
const escaped = (text: string): string => text.replace(/[\\*?[]/g, '\\$&')
const unescaped = (pattern: string): string => pattern.replace(/\\(.)/gs, '$1')

function bracesExpanded(text: string): string[] {
  const [, start, list, end] = /^(.*?)\{([^{}]*)\}(.*)$/s.exec(text) ?? []
  if (list === undefined) return [text]
  // A range such as {1..9} is taken for any text.
  const choices = list.includes(',') ? list.split(',') : ['*']
  return combined([[start ?? ''], choices]).flatMap((head) => bracesExpanded(head + end))
}

const combined = (lists: string[][]): string[] =>
  lists.reduce(
    (heads, tails) => heads.flatMap((head) => tails.map((tail) => head + tail)).slice(0, TARGET_LIMITS.entries),
    [''],
  )

/** The glob patterns that the part may stand for. None if it is not known. */
function patternsOf(part: WordPart, shell: Shell): string[] {
  const variable = (name: string): string[] => (shell.variables.get(name) ?? []).map(escaped)
  switch (part.type) {
    case 'DoubleQuoted':
      return combined(part.parts.map((inner) => patternsOf(inner, shell)))
    case 'Glob':
      return [part.text]
    case 'ExtendedGlob':
      return ['*']
    case 'BraceExpansion':
      return part.text.split('{').length > 4 ? ['*'] : bracesExpanded(part.text)
    case 'SimpleExpansion':
      return variable(part.text.slice(1))
    case 'ParameterExpansion':
      return /^\$\{\w+(:?\?.*)?\}$/.test(part.text) ? variable(part.parameter) : []
    case 'CommandExpansion':
      return part.text === '$(pwd)' ? variable('PWD') : []
    default:
      return 'value' in part ? [escaped(part.value)] : []
  }
}

const nameTest = (pattern: string, ignoresCase = false): ((name: string) => boolean) => {
  const glob = compileGlob(asBytes(pattern), ignoresCase)
  return (name) => glob([asBytes(name)])
}

/** The paths below `folder` whose names match, without entering `.git` or a folder that can be rebuilt. */
export function findBelow(folder: string, patterns: readonly string[], { deadline }: Shell): string[] {
  const tests = patterns.map((pattern) => nameTest(pattern, true))
  const found: string[] = []
  const folders = [folder]
  for (const each of folders) {
    if (performance.now() > deadline) return [folder]
    for (const name of namesOf(each) ?? []) {
      const path = join(each, name)
      if (tests.some((test) => test(name))) found.push(path)
      else if (name !== '.git' && lstatOf(path)?.isDirectory() && !isRebuildable(path)) folders.push(path)
    }
  }
  return found
}

/** A pattern that matches nothing stands for itself, as in bash. */
function globbed(pattern: string, shell: Shell): string[] {
  const literal = [unescaped(pattern)]
  if (!WILDCARD.test(pattern) || (shell.cwd === null && !pattern.startsWith('/'))) return literal
  const onDisk = (path: string): string => resolve(resolvePath(shell.cwd, path || '.'))
  const segments = pattern.split('/')
  let paths = ['']
  for (const [index, segment] of segments.entries()) {
    const end = index < segments.length - 1 ? '/' : ''
    // Whether `**` descends depends on the shell, so the last name is looked for at any depth.
    if (segment === '**' && end)
      return paths.flatMap((path) => findBelow(onDisk(path), [segments.at(-1) || '*'], shell))
    const matches = nameTest(segment)
    const namesIn = (path: string): string[] => {
      if (!WILDCARD.test(segment)) return [unescaped(segment)]
      const names = performance.now() > shell.deadline ? [] : (namesOf(onDisk(path)) ?? [])
      return names.filter((name) => matches(name) && (segment.startsWith('.') || !name.startsWith('.')))
    }
    paths = paths.flatMap((path) => namesIn(path).map((name) => path + name + end))
  }
  // One more than the limit, so that the recorder can tell that some were skipped.
  const existing = paths.values().filter((path) => lstatOf(onDisk(path)))
  const some = [...existing.take(TARGET_LIMITS.entries + 1)]
  return some.length > 0 ? some : literal
}

/** Empty if the word depends on something that is not known, such as a command's output. */
export function expand(word: Word, shell: Shell): string[] {
  const patterns = word.parts ? combined(word.parts.map((part) => patternsOf(part, shell))) : [escaped(word.value)]
  const home = escaped(shell.variables.get('HOME')?.[0] ?? '~')
  const withHome = (pattern: string): string =>
    word.text.startsWith('~') ? pattern.replace(/^~(?=\/|$)/, () => home) : pattern
  return patterns.flatMap((pattern) => globbed(withHome(pattern), shell))
}
