// Finds the words of a text that look like file paths.

export interface PathInText {
  path: string
  line?: number
  /** Offsets in the text. */
  start: number
  end: number
}

const WORD = /[\p{L}\p{N}_~@./\\:+-]+/gu
const LONGEST_PATH = 1000

/** A name without a folder counts only with one of these endings, so that `item.price` is not taken for a file. */
const KNOWN_NAME =
  /\.([cm]?[jt]sx?|jsonl?|py|rb|go|rs|java|kt|swift|c|cc|cpp|h|hpp|cs|php|sh|sql|html|s?css|vue|svelte|mdx?|txt|ya?ml|toml|xml|ini|lock|csv|zen)$|^\.(env|gitignore)\b|^(Makefile|Dockerfile)$/

function isPath(word: string): boolean {
  if (word.replace(/^[a-z]:[\\/]/i, '').includes(':') || /^[\\/]{2}|^-/.test(word)) return false
  const name = word.split(/[\\/]/).at(-1) ?? ''
  if (KNOWN_NAME.test(name)) return true
  return name !== word && (/\.[a-z]\w{0,9}$/i.test(name) || /^(\.\.?\/|~\/|\/[^/]+\/|[a-z]:[\\/])./i.test(word))
}

export function pathsIn(text: string): PathInText[] {
  return [...text.matchAll(WORD)].flatMap(({ 0: whole, index: start }) => {
    if (whole.length > LONGEST_PATH) return []
    const word = whole.replace(/[.:]+$/, '')
    const [, path = '', line] = /^(?:file:\/\/)?(.*?)(?::([1-9]\d{0,8})(?:[:-]\d+)?)?$/.exec(word) ?? []
    return isPath(path) ? { path, line: line ? Number(line) : undefined, start, end: start + word.length } : []
  })
}

/** Returns the path if it is the whole text. */
export function asPath(text: string): Pick<PathInText, 'path' | 'line'> | undefined {
  const [found] = text.length > LONGEST_PATH ? [] : pathsIn(text)
  return found?.start === 0 && found.end === text.length ? { path: found.path, line: found.line } : undefined
}
