// Tells the text that a person typed from the text that an agent, an editor or a hook injected into the same message.
// Most stores do not mark the difference, and new wrappers appear all the time. So an element is judged by its name,
// its place and the words around it. Of the closed elements that start a line outside a code fence:
//
//   <user_query>          wraps the person's own words                       unwrapped
//   <system-reminder>     is a known wrapper                                 injected
//   <div>, <task>         has a name of one word, or looks like HTML         typed
//   <workspace_snapshot>  has an agent's term in its name                    injected
//   <error_log>           is named like a section of a prompt                typed
//   <weather_feed>        is anything else                                   probably injected
import { type Element, elementsIn, replaceElements } from './elements.ts'

const anyOf = (words: string): string => `(?:${words.trim().split(/\s+/).join('|')})`

/** The wrappers that agents are known to use. */
const KNOWN = new RegExp(
  `^${anyOf(`system[-_](?:reminder|instructions?|notification) ide_\\w+ user-prompt-submit-hook local-command-\\w+
    command-(?:name|message|args) (?:session|hook|environment|codex_internal|in-app-browser)[-_]context hook_prompt
    (?:task|subagent)[-_]notification turn_aborted user_(?:instructions|info) current_datetime recommended_plugins
    oai-mem-citation heartbeat`)}$`,
)
/** Wrappers around the person's own words. */
const AROUND_TYPED = /^(?:user[-_](?:query|message|request|prompt|input)|pasted[-_](?:content|text))$/
/** Agents name their tags in several words, all in one case. No HTML element has such a name. */
const SEVERAL_WORDS = /^(?:[a-z][a-z\d]*(?:[-_][a-z\d]+)+|[A-Z][A-Z\d]*(?:[-_][A-Z\d]+)+)$/
const AGENT_WORD = new RegExp(
  `(?:^|[-_])${anyOf(`system reminder notification notice hook ide editor agent subagent session workspace plugin skill
    internal injected environment harness runtime mcp automation scheduled`)}s?(?:$|[-_])`,
  'i',
)
/** People use tags too, to mark the sections of a prompt and the things that they paste. */
const SECTION_WORD = new RegExp(
  `[-_]${anyOf(`task description goal question request spec requirement criteria constraint example format story plan
    log error trace code snippet diff doc document data input output text report`)}s?$`,
  'i',
)
/** Custom HTML elements and XML documents also have names of several words. */
const WEB_ATTRIBUTE = /\s(?:class|className|style|slot|href|src|xmlns|[\w-]*[:@#*[(][\w.:)\]-]+|(?:v|aria)-[\w-]+)=/
const HTML_CHILD = /<\/(?:div|span|p|a|li|h[1-6]|button|template|slot|label|td|svg)>/
const POINTS_AT_MARKUP = /\b(?:this|these|here|above|below|following|xml|html|markup|tags?|elements?)\b/i

/** `guess`: probably injected, which is enough to keep it out of a label, but not to hide it. */
type Verdict = 'injected' | 'guess' | 'unwrap' | 'typed'

export interface SplitPrompt {
  /** The message without the elements in `injected`. */
  shown: string
  /** What the person typed: `shown` without the elements that are only guessed to be injected. */
  typed: string
  injected: Element[]
}

/** `words` is the text outside all elements. `isAtEdge`: none of it comes before the element, or none after. */
function judgeUnknown({ name, attributes, content }: Element, words: string, isAtEdge: boolean): Verdict {
  if (!isAtEdge || !SEVERAL_WORDS.test(name) || words.includes(name)) return 'typed'
  if (WEB_ATTRIBUTE.test(attributes) || (name.includes('-') && HTML_CHILD.test(content))) return 'typed'
  if (AGENT_WORD.test(name)) return 'injected'
  return SECTION_WORD.test(name) || POINTS_AT_MARKUP.test(words) ? 'typed' : 'guess'
}

function judge(text: string, elements: readonly Element[]): Map<Element, Verdict> {
  const gaps = [...elements, undefined].map((each, index) => text.slice(elements[index - 1]?.end ?? 0, each?.start))
  const firstWords = gaps.findIndex((gap) => gap.trim())
  const lastWords = gaps.findLastIndex((gap) => gap.trim())
  const words = gaps.join(' ').slice(0, 10_000)

  function verdictOf(element: Element, index: number): Verdict {
    if (AROUND_TYPED.test(element.name)) return 'unwrap'
    // "Why do I get this:" introduces something that the person pasted.
    if (gaps[index]?.trimEnd().endsWith(':')) return 'typed'
    if (KNOWN.test(element.name)) return 'injected'
    // An agent ends the line after its wrapper. "<my-button>Save</my-button> is too wide" is a sentence.
    if (/^[^\S\n]*\S/.test(gaps[index + 1] ?? '') && !AGENT_WORD.test(element.name)) return 'typed'
    return judgeUnknown(element, words, index < firstWords || index >= lastWords)
  }
  return new Map(elements.map((element, index) => [element, verdictOf(element, index)]))
}

/** A message without injected text comes back unchanged. */
export function splitPrompt(text: string): SplitPrompt {
  const elements = text.includes('<') ? elementsIn(text) : []
  if (elements.length === 0) return { shown: text, typed: text, injected: [] }
  const verdicts = judge(text, elements)
  const judged = (...wanted: Verdict[]): Element[] =>
    elements.filter((element) => wanted.includes(verdicts.get(element) ?? 'typed'))
  const without = (...removed: Verdict[]): string => {
    const replaced = judged('unwrap', ...removed)
    const contentOf = (element: Element): string => (verdicts.get(element) === 'unwrap' ? element.content.trim() : '')
    return replaced.length === 0 ? text : replaceElements(text, replaced, contentOf).trim()
  }
  return { shown: without('injected'), typed: without('injected', 'guess'), injected: judged('injected') }
}

/** Splits a model's reply. It loses only the known wrappers, because a model writes tags of its own. */
export function splitReply(text: string): Omit<SplitPrompt, 'typed'> {
  const injected = text.includes('<') ? elementsIn(text).filter(({ name }) => KNOWN.test(name)) : []
  return { shown: injected.length === 0 ? text : replaceElements(text, injected, () => '').trim(), injected }
}

/** Whether the text starts with a wrapper's tag, closed or not, as a title that was cut from a message can. */
export function startsWithWrapper(text: string): boolean {
  const name = /^\s*<([\w-]+)[\s>]/.exec(text)?.[1] ?? ''
  return KNOWN.test(name) || AROUND_TYPED.test(name) || (SEVERAL_WORDS.test(name) && AGENT_WORD.test(name))
}
