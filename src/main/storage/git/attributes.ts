// What a `.gitattributes` file makes git do to a file's bytes before it stores them.
import picomatch from 'picomatch'

const AS_GIT = { dot: true, nobrace: true, noextglob: true, nonegate: true, windows: false }
const LINE = /^\s*(?:"((?:[^"\\]|\\.)+)"|([^\s#]\S*))\s+(.+)/
const REWRITING = ['filter', 'ident', 'working-tree-encoding'] as const

/** True is set and false is unset. */
export type Attributes = Record<string, string | boolean | undefined>

export interface AttributeRule {
  /** `route` starts from the folder of the `.gitattributes`. */
  matches(route: string): boolean
  attributes: Attributes
}

function attributeOf(word: string): [string, Attributes[string]] {
  if (word === 'binary') return ['text', false]
  const [, sign, name = '', value] = /^([-!]?)([^=]*)(?:=(.*))?/.exec(word) ?? []
  return [name === 'crlf' ? 'text' : name, sign === '!' ? undefined : sign === '-' ? false : (value ?? true)]
}

export function attributeRules(text: string): AttributeRule[] {
  return text.split('\n').flatMap((line) => {
    const [, quoted, bare, words] = LINE.exec(line) ?? []
    const pattern = quoted ?? bare
    if (!pattern || !words || pattern === '/') return []
    const glob = pattern.includes('/') ? pattern.replace(/^\//, '') : `**/${pattern}`
    return {
      matches: picomatch(glob, AS_GIT),
      attributes: Object.fromEntries(words.trim().split(/\s+/).map(attributeOf)),
    }
  })
}

/** `endings`: CRLF is stored as LF. `crlf`: the same, and a checkout brings CRLF back. `content`: anything may differ. */
export type Conversion = 'endings' | 'crlf' | 'content'

export function conversionBy(attributes: Attributes): Conversion | undefined {
  const { text, eol } = attributes
  if (REWRITING.some((name) => attributes[name])) return 'content'
  if (text === false || (!text && !eol)) return undefined
  return eol === 'crlf' ? 'crlf' : 'endings'
}
