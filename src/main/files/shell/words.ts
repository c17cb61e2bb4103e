// A shell word as a path, or as the pattern of the paths that it may stand for.
import type { Word, WordPart } from 'unbash'
import { resolvePath } from '../../history/paths.ts'
import type { PossibleWrite } from '../events.ts'

/** Placeholders for what the shell expands: part of a name, or anything at all. Two `GLOB`s in a row may span folders.
 * Neither character occurs in a path. */
export const GLOB = '\u0001'
export const ANYTHING = '\u0000'

function spell(part: WordPart): string {
  if (part.type === 'DoubleQuoted' || part.type === 'LocaleString') return part.parts.map(spell).join('')
  if (part.type === 'Glob' || part.type === 'ExtendedGlob') return part.text === '**' ? GLOB + GLOB : GLOB
  if (part.type === 'BraceExpansion') return /[/$`]|\*\*/.test(part.text) ? GLOB + GLOB : GLOB
  return 'value' in part ? part.value : ANYTHING
}

export function spellingOf(word: Word): string {
  const spelling = word.parts ? word.parts.map(spell).join('') : word.value
  // A quoted tilde is a plain name.
  return spelling.startsWith('~') && !word.text.startsWith('~') ? `./${spelling}` : spelling
}

export function isLiteral(spelling: string): boolean {
  return !spelling.includes(GLOB) && !spelling.includes(ANYTHING)
}

/** What all the paths that the word can expand to have in common. */
export function scopeOf(
  cwd: string | null,
  spelling: string,
): Pick<PossibleWrite, 'path' | 'prefix' | 'suffix' | 'depth'> {
  const parts = spelling.replace(/\/+/g, '/').replaceAll(ANYTHING, GLOB).split(GLOB)
  const start = parts[0] ?? ''
  const end = parts.at(-1) ?? ''
  const suffix = (parts.length > 1 ? end : `/${end}`).replace(/^.*\/\.\.?(?=\/|$)|\/$/g, '')
  const isAnywhere = spelling.startsWith(ANYTHING) || (cwd === null && !/^[/~]/.test(start))
  const nameStart = start.lastIndexOf('/') + 1
  const below = parts.join(GLOB).slice(nameStart).split('/').filter(Boolean)
  if (isAnywhere || below.includes('..')) return { path: '', suffix }
  const spansFolders = spelling.includes(ANYTHING) || spelling.includes(GLOB + GLOB) || below.includes('.')
  return {
    path: resolvePath(cwd, start.slice(0, nameStart) || '.'),
    prefix: start.slice(nameStart) || undefined,
    suffix,
    depth: spansFolders ? undefined : below.length,
  }
}

/** The words that may be paths, in a text of any language. */
export function pathsIn(text: string): string[] {
  return [...new Set(text.match(/[\p{L}\p{N}_.~@+/-]+/gu))].filter(
    (word) => /[./]/.test(word) && /[\p{L}\p{N}]/u.test(word),
  )
}
