// pi stores a prompt after expanding its skill and its `@file` arguments. This recovers what was typed.
import { plain } from '../../history/content.ts'
import { attributeOf, type Element, elementsIn } from '../../history/elements.ts'
import type { Part } from '../../history/facts.ts'

const EXPANDED = /^<(?:skill name="[^"]*" location|file name)="/

/** The elements that the text starts with. */
function expansionsIn(text: string): Element[] {
  const elements = EXPANDED.test(text) ? elementsIn(text) : []
  const firstOther = elements.findIndex(
    ({ start, end }, index) =>
      text.slice(elements[index - 1]?.end ?? 0, start).trim() || !EXPANDED.test(text.slice(start, end)),
  )
  return firstOther < 0 ? elements : elements.slice(0, firstOther)
}

/** Returns the typed text, followed by a folded part for each skill or file. */
export function promptPartsOf(text: string): Part[] {
  const expansions = expansionsIn(text)
  const last = expansions.at(-1)
  if (!last) return text ? [{ type: 'text', text }] : []
  const nameOf = ({ attributes }: Element): string => attributeOf(attributes, 'name') ?? ''
  const skills = expansions.filter(({ name }) => name === 'skill').map((skill) => `/skill:${nameOf(skill)}`)
  const files = expansions.filter(({ name }) => name === 'file').map((file) => `@${nameOf(file)}`)
  const typed = [...skills, text.slice(last.end).trim()].filter(Boolean).join(' ') || files.join(' ')
  const folded = expansions.flatMap((each) =>
    plain(`${each.name === 'skill' ? 'Skill' : 'File'} ${nameOf(each)}`, each.content.trim(), true),
  )
  return [{ type: 'text', text: typed }, ...folded]
}
