// Labels and titles made from messages. They hold none of the markup that agents put around a message's words.
import type { Block } from '../../shared/model.ts'
import { withDirectiveTitles } from './directives.ts'
import { elementsIn, replaceElements } from './elements.ts'
import type { Fact, Part } from './facts.ts'
import { splitPrompt, splitReply, startsWithWrapper } from './injected.ts'
import { oneLine, SECRET_NAME, withoutJsonSyntax } from './labels.ts'
import { withoutTags } from './wrappers.ts'

const ANY_TAG = /<\/?[A-Za-z][\w.:-]*(?:\s[^<>]{0,2000})?\/?>/g
const MARKUP = /<|::|^\s*[[{]/
/** Some clients store a message's content blocks as JSON in its text. */
const CONTENT_BLOCKS = /^\s*\[\s*\{\s*"(?:type"\s*:\s*"(?:input_)?text"|text"\s*:)/
/** An app writes the message itself, in such a wrapper, when the user sends only a file, a selection or a review comment. */
const SENT_BY_USER = /instruction|attach|selection|^ide[-_]/i
/** Markup further into a text than this cannot reach its label. */
const LABEL_REACH = 400
const LONGEST_READ = 8000

const hasMarkup = (text: string): boolean => MARKUP.test(text.slice(0, LABEL_REACH))

/** Removes the tags of the elements that stand apart, and keeps what they say. A notice can have a summary for that. */
function contentOfElements(text: string): string {
  const elements = elementsIn(text).filter(({ name }) => !SECRET_NAME.test(name))
  return replaceElements(text, elements, ({ content }) => {
    const start = content.slice(0, LONGEST_READ)
    const said = /^\s*<summary>([^<]+)<\/summary>/m.exec(start)?.[1] ?? start
    return `${withoutJsonSyntax(said.replace(ANY_TAG, (tag) => (SECRET_NAME.test(tag) ? tag : ' ')))} `
  })
}

/** The label of a message that holds nothing typed: what its wrappers say, or else the name of the first. */
function wrapperLabel(text: string): string {
  return contentOfElements(text).trim() || (elementsIn(text)[0]?.name.replace(/[-_]/g, ' ') ?? '')
}

function typedLabel(typed: string): string {
  return CONTENT_BLOCKS.test(typed) ? withoutJsonSyntax(typed) : typed
}

export function promptLabel(text: string): string {
  return oneLine(typedLabel(splitPrompt(text).typed) || wrapperLabel(text))
}

export function replyLabel(text: string): string {
  if (!hasMarkup(text)) return oneLine(text)
  const words = contentOfElements(withDirectiveTitles(splitReply(text).shown))
  return oneLine(withoutJsonSyntax(words)) || oneLine(wrapperLabel(text.replace(/^::|\{.*/gm, '')))
}

/** For an event, such as a notice or a message from another agent. */
export function eventLabel(text: string): string {
  if (!hasMarkup(text) || text.startsWith('! ')) return oneLine(text)
  return oneLine(withoutJsonSyntax(withoutTags(contentOfElements(text).slice(0, LONGEST_READ)))) || replyLabel(text)
}

/** A title that an agent stored. It is often cut from the first message, and is empty if only a wrapper is left. */
export function storedTitle(text = ''): string {
  const { typed } = splitPrompt(text)
  return startsWithWrapper(typed) ? '' : oneLine(typed)
}

const textsIn = (parts: readonly (Part | Block)[]): string[] =>
  parts.flatMap((part) => (part.type === 'text' ? part.text : []))

/** The text that the user typed, without what an editor or the agent added to it. */
export function typedIn(parts: readonly (Part | Block)[]): string {
  return textsIn(parts)
    .map((text) => splitPrompt(text).typed)
    .filter(Boolean)
    .join('\n')
}

interface Labelled extends Pick<Fact, 'kind' | 'label' | 'traits'> {
  /** The message holds only injected text, so its label makes a poor title. */
  isInjected?: boolean
}

function labelledPrompt({ kind, label, parts, traits }: Fact): Labelled {
  const image = parts.some(({ type }) => type === 'image') ? '(image)' : ''
  const texts = textsIn(parts)
  const splits = texts.map(splitPrompt)
  if (splits.every(({ typed }, index) => typed === texts[index]))
    return { kind, traits, label: oneLine(typedLabel(label)) || image }
  const typed = oneLine(splits.map((split) => split.typed).join('\n')) || image
  if (typed) return { kind, traits, label: typed }
  const notice = oneLine(wrapperLabel(texts.join('\n')))
  if (splits.some(({ shown }) => shown.trim())) return { kind, traits, label: notice }
  const last = splits.flatMap(({ injected }) => injected).at(-1)
  if (last && SENT_BY_USER.test(last.name))
    return { kind, traits, label: oneLine(withoutTags(last.content.slice(0, LONGEST_READ))), isInjected: true }
  // Nobody sent this message, so it starts no turn. The model still has to answer it.
  return { kind: 'event', traits: { asks: true, ...traits, midTurn: undefined }, label: notice, isInjected: true }
}

/**
 * Returns the fact's kind, traits and one-line label as they are shown. A prompt that is only a notice becomes an
 * event. Everything that shows a fact's label takes it from here.
 */
export function labelled(fact: Fact): Labelled {
  const { kind, label, traits } = fact
  if (kind === 'prompt') return labelledPrompt(fact)
  const labelOf = kind === 'reply' ? replyLabel : kind === 'event' || kind === 'output' ? eventLabel : oneLine
  return { kind, label: label && labelOf(label), traits }
}
