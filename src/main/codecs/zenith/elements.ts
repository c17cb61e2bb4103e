// Finds the elements of a .zen document, which is KDL text. The result is only used for labels, so damaged text gives
// whatever can be read instead of an error.

/** The properties of one element. Values are spelled as in the document, such as `(px)96` or `"Noto Sans"`. */
export interface Element {
  /** The id of the nearest enclosing element. */
  parent: string | undefined
  properties: Map<string, string>
}

const COMMENT = /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|\\[ \t]*\r?\n/
const STRING = /(?<hashes>#+)"[\s\S]*?(?:"\k<hashes>|$)|"""[\s\S]*?(?:"""|$)|"[^"\\]*(?:\\[\s\S][^"\\]*)*"?/
const WORD = /[^\s{};=()"\\]+/
const TYPE = /\([^()\s]*\)/
const TOKEN = new RegExp(
  `(?<comment>${COMMENT.source})|[{};=\\n]|(?:${TYPE.source})?(?:${STRING.source}|${WORD.source})`,
  'g',
)

/** A value without its type and its quotes. */
export function plainValue(value: string): string {
  return value.replace(/^\([^()]*\)/, '').replace(/^#*"(.*)"#*$/s, '$1')
}

/** Splits the tokens after a node's name into `key=value` pairs and plain arguments, whose key is empty. */
function entriesOf(tokens: readonly string[]): [key: string, value: string][] {
  const entries: [string, string][] = []
  for (let at = 0; at < tokens.length; at++) {
    const token = tokens[at] as string
    if (tokens[at + 1] === '=') {
      entries.push([plainValue(token), tokens[at + 2] ?? ''])
      at += 2
    } else entries.push(['', token])
  }
  return entries
}

/**
 * Returns the elements by id, in document order. A node without an id counts as part of the element around it. In
 * `text id="title" { span "Hello" }`, the element `title` has the property `span` with the value `"Hello"`.
 */
export function elementsOf(document: string): Map<string, Element> {
  const elements = new Map<string, Element>()
  const enclosing: (string | undefined)[] = []
  let tokens: string[] = []

  /** Returns the id of the element that the node's children belong to. */
  function endNode(): string | undefined {
    const [name = '', ...rest] = tokens
    tokens = []
    const entries = entriesOf(rest)
    const parent = enclosing.at(-1)
    const ownId = entries.find(([key]) => key === 'id')?.[1]
    const id = ownId === undefined ? parent : plainValue(ownId)
    if (id === undefined) return undefined
    const element = elements.get(id) ?? { parent, properties: new Map<string, string>() }
    elements.set(id, element)
    for (const [key, value] of entries) {
      const property = ownId === undefined ? `${name} ${key}`.trim() : key
      const earlier = element.properties.get(property)
      element.properties.set(property, earlier === undefined ? value : `${earlier} ${value}`)
    }
    return id
  }

  for (const { 0: token, groups } of document.matchAll(TOKEN)) {
    if (groups?.comment !== undefined) continue
    if (!'{};\n'.includes(token)) {
      tokens.push(token)
      continue
    }
    const id = endNode()
    if (token === '{') enclosing.push(id)
    else if (token === '}') enclosing.pop()
  }
  endNode()
  return elements
}
