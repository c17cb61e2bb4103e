// Git's glob patterns, as in `.gitignore` and `includeIf`. The `ignore` library cannot test a path apart from its
// parent folders, which a deeper `!lib/` needs, and it matches characters where git matches bytes.

/** A string with one character for each byte of the UTF-8 text. Git matches and sorts bytes. */
export const asBytes = (text: string): string =>
  /[\u0080-\uffff]/.test(text) ? Buffer.from(text).toString('latin1') : text

const CLASSES = new Map([
  ['alnum', '0-9A-Za-z'],
  ['alpha', 'A-Za-z'],
  ['blank', ' \\t'],
  ['cntrl', '\\x00-\\x1f\\x7f'],
  ['digit', '0-9'],
  ['graph', '!-~'],
  ['lower', 'a-z'],
  ['print', ' -~'],
  ['punct', '!-/:-@\\[-`{-~'],
  ['space', ' \\t\\n\\r'],
  ['upper', 'A-Z'],
  ['xdigit', '0-9A-Fa-f'],
])
const TOKEN = /\[[!^]?(?:\[:[^\]]*:\]|\\.|[^\\])(?:\[:[^\]]*:\]|\\.|[^\]\\])*\]|\\.|./gs
const BRACKET_MEMBER = /\[:([^\]]*):\]|(\\.|.)(?:-(\\.|.))?/gs
const NEVER = '(?!)'

const literal = (token: string): string =>
  `\\x${token
    .charCodeAt(token.length - 1)
    .toString(16)
    .padStart(2, '0')}`

function bracketSource(token: string): string {
  const isNegated = /^\[[!^]/.test(token)
  let members = ''
  for (const [, name, from = '', to] of token.slice(isNegated ? 2 : 1, -1).matchAll(BRACKET_MEMBER)) {
    if (name !== undefined && !CLASSES.has(name)) return NEVER
    if (name !== undefined) members += CLASSES.get(name)
    else members += to && literal(from) < literal(to) ? `${literal(from)}-${literal(to)}` : literal(from)
  }
  return `[${isNegated ? '^' : ''}${members}]`
}

function tokenSource(token: string): string {
  if (token === '?') return '.'
  // An unclosed bracket or a trailing backslash makes the pattern match nothing.
  if (token === '[' || token === '\\') return NEVER
  return token.startsWith('[') ? bracketSource(token) : literal(token)
}

/**
 * The pattern for one name. Each part between two stars takes its first match and is never tried again, as in
 * `(?=(.*?a))\1`, so that `*a*a*a*a*b` cannot take exponential time.
 */
function namePattern(tokens: readonly string[], ignoresCase: boolean): RegExp {
  const parts = tokens
    .map((token) => (token === '*' ? '\0' : tokenSource(token)))
    .join('')
    .split(/\0+/)
  const last = parts.length > 1 ? `.*${parts.pop()}` : ''
  const middle = parts.slice(1).map((part, index) => `(?=(.*?${part}))(?:\\${index + 1})`)
  return new RegExp(`^${parts[0]}${middle.join('')}${last}$`, ignoresCase ? 'si' : 's')
}

/** Tests a path, given as its names. Both it and the pattern are in the form of `asBytes`. */
export type Glob = (names: readonly string[]) => boolean

export function compileGlob(pattern: string, ignoresCase: boolean): Glob {
  const segments: string[][] = [[]]
  for (const token of pattern.match(TOKEN) ?? []) {
    if (token === '/' || token === '\\/') segments.push([])
    else segments.at(-1)?.push(token)
  }
  // Null stands for `**`, which matches any number of folders. At the end, it must match at least one name.
  const steps = segments.map((tokens) => (/^\*\*+$/.test(tokens.join('')) ? null : namePattern(tokens, ignoresCase)))
  if (steps.at(-1) === null) steps.push(/^/)
  return (names) => {
    let step = 0
    let at = 0
    let afterStars = -1
    let retryAt = 0
    while (at < names.length) {
      if (steps[step] === null) {
        afterStars = ++step
        retryAt = at
      } else if (steps[step]?.test(names[at] as string)) {
        step++
        at++
      } else if (afterStars < 0) return false
      else {
        step = afterStars
        at = ++retryAt
      }
    }
    return step === steps.length
  }
}
