// Says in one line what an edit changed in a document, such as `size.title 72 → 90`.
import { listOfSome, oneLine } from '../../history/labels.ts'
import { type Element, plainValue } from './elements.ts'

type Elements = ReadonlyMap<string, Element>

const MOST_WITH_VALUES = 2
const MOST_NAMED = 3
const VALUE_LENGTH = 32
/** The properties that hold an element's own content, and so need no name beside the element's id. */
const CONTENT = new Set(['', 'value', 'span'])

export const listOf = (names: readonly string[]): string => listOfSome(names, MOST_NAMED)

function shownValue(value: string | undefined, other: string | undefined): string {
  if (value === undefined) return 'none'
  const plain = plainValue(value)
  // `(px)12` and `(pt)12` differ only in their types.
  if (other !== undefined && plain === plainValue(other)) return oneLine(value, VALUE_LENGTH)
  return /\s|^$/.test(plain) ? `“${oneLine(plain, VALUE_LENGTH)}”` : oneLine(plain, VALUE_LENGTH)
}

/** Null if the element is unchanged. */
function describeElement(id: string, before: Element, after: Element): string | null {
  const keys = [...new Set([...before.properties.keys(), ...after.properties.keys()])]
  const changed = keys.filter((key) => before.properties.get(key) !== after.properties.get(key))
  if (changed.length === 0) return before.parent === after.parent ? null : `${id} moved to ${after.parent ?? 'the top'}`
  if (changed.length > MOST_WITH_VALUES) return `${id} ${listOf(changed)} changed`
  const values = changed.map((key) => {
    const was = before.properties.get(key)
    const is = after.properties.get(key)
    const name = CONTENT.has(key) && changed.length === 1 ? '' : `${key} `
    return `${name}${shownValue(was, is)} → ${shownValue(is, was)}`
  })
  return `${id} ${values.join(', ')}`
}

/** The elements that only `one` has. Those inside such an element are left out. */
function onlyIn(one: Elements, other: Elements): string[] {
  return [...one].flatMap(([id, { parent }]) =>
    !other.has(id) && (parent === undefined || other.has(parent)) ? id : [],
  )
}

/** The changes to the `affected` ids come first. Returns null if no element differs. */
export function describeChange(before: Elements, after: Elements, affected: readonly string[]): string | null {
  const changes = [
    ...onlyIn(after, before).map((id) => ({ id, text: `${id} added` })),
    ...onlyIn(before, after).map((id) => ({ id, text: `${id} removed` })),
    ...[...after].flatMap(([id, element]) => {
      const earlier = before.get(id)
      const text = earlier && describeElement(id, earlier, element)
      return text ? { id, text } : []
    }),
  ]
  const named = new Set(affected)
  const texts = changes.sort((a, b) => Number(named.has(b.id)) - Number(named.has(a.id))).map(({ text }) => text)
  if (texts.length > MOST_WITH_VALUES) return `${texts[0]} and ${texts.length - 1} more`
  if (texts.length > 0) return texts.join('; ')
  const earlierIds = [...before.keys()]
  const reordered = [...after.keys()].find((id, index) => id !== earlierIds[index])
  return reordered === undefined ? null : `Order changed at ${reordered}`
}
