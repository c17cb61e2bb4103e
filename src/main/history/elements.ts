// Finds the XML-like elements that stand apart in a message, as the wrappers of agents and editors do. Their content is
// free text, so an XML parser would reject them.

export interface Element {
  name: string
  /** The opening tag's attributes, as written. */
  attributes: string
  content: string
  /** The element's range in the text, with its tags. */
  start: number
  end: number
}

const FENCE_OR_TAG = /^ {0,3}(`{3,}|~{3,})|^<(?=[A-Za-z])/gm
const OPENING_TAG = /<([A-Za-z][\w.:-]{0,80})((?:\s(?:[^<>"]|"[^"]{0,2000}"){0,2000})?)>/y
const SPACE_BEFORE_TAG = /\s*(?=<[A-Za-z])/y
/** Limits the search for closing tags, which reads the rest of the text for each element that is never closed. */
const MOST_UNCLOSED = 20

/** Returns where the element's closing tag starts, or -1. Elements of the same name may be nested in it. */
function closingTagOf(text: string, name: string, from: number): number {
  const tags = new RegExp(`\\n[ \\t]*<${name.replaceAll('.', '\\.')}[\\s>]|</${name.replaceAll('.', '\\.')}>`, 'g')
  tags.lastIndex = from
  let depth = 1
  let last = -1
  for (let tag = tags.exec(text); tag && depth > 0; tag = tags.exec(text)) {
    const isClosing = tag[0].startsWith('</')
    depth += isClosing ? -1 : 1
    if (isClosing) last = tag.index
  }
  return last
}

/** `unclosed` if there is an opening tag at `start` that is never closed. */
function elementAt(text: string, start: number): Element | 'unclosed' | null {
  OPENING_TAG.lastIndex = start
  const [tag, name, attributes = ''] = OPENING_TAG.exec(text) ?? []
  if (!tag || !name) return null
  const from = start + tag.length
  if (attributes.endsWith('/')) return { name, attributes: attributes.slice(0, -1), content: '', start, end: from }
  const to = closingTagOf(text, name, from)
  return to < 0 ? 'unclosed' : { name, attributes, content: text.slice(from, to), start, end: to + name.length + 3 }
}

function endOfFence(text: string, fence: string, from: number): number {
  const closing = new RegExp(`^ {0,3}${fence}+[ \\t]*$`, 'gm')
  closing.lastIndex = from
  return closing.test(text) ? closing.lastIndex : text.length
}

/** The outermost elements that start the text or a line, or follow another such element. Code fences are skipped. */
export function elementsIn(text: string): Element[] {
  const elements: Element[] = []
  let unclosed = 0
  let at = 0
  while (at < text.length && unclosed < MOST_UNCLOSED) {
    SPACE_BEFORE_TAG.lastIndex = at
    FENCE_OR_TAG.lastIndex = at
    const isAdjacent = at === (elements.at(-1)?.end ?? 0) && SPACE_BEFORE_TAG.test(text)
    const next = isAdjacent ? null : FENCE_OR_TAG.exec(text)
    if (!isAdjacent && !next) break
    if (next?.[1]) {
      at = endOfFence(text, next[1], FENCE_OR_TAG.lastIndex)
      continue
    }
    const start = next?.index ?? SPACE_BEFORE_TAG.lastIndex
    const element = elementAt(text, start)
    if (element === 'unclosed') unclosed++
    else if (element) elements.push(element)
    at = Math.max(start + 1, elements.at(-1)?.end ?? 0)
  }
  return elements
}

/** Replaces each of `elements`, which are in order, with what `replacement` gives for it. */
export function replaceElements(
  text: string,
  elements: readonly Element[],
  replacement: (element: Element) => string,
): string {
  const pieces = elements.map(
    (each, index) => text.slice(elements[index - 1]?.end ?? 0, each.start) + replacement(each),
  )
  return pieces.join('') + text.slice(elements.at(-1)?.end ?? 0)
}

/** Reads `name="value"` from the attributes of a tag or a Markdown directive. */
export function attributeOf(attributes: string, name: string): string | undefined {
  return new RegExp(`(?:^|[\\s,])${name}="((?:[^"\\\\]|\\\\.)*)"`).exec(attributes)?.[1]?.replaceAll('\\"', '"')
}
