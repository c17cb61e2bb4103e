// `question`: the last reply asks the user something.
import type { Finding } from '../../shared/findings.ts'
import { askedIn } from '../history/call-details.ts'
import { kindOfName } from '../history/call-kinds.ts'
import { oneLine } from '../history/labels.ts'
import type { HistoryTree } from '../history/tree.ts'
import { obj, str } from '../storage/shape.ts'

const LONGEST_QUESTION = 200
const CODE_BLOCK = /^ *(```|~~~)[\s\S]*?^ *\1/gm
const LIST_ITEM = /^\s*(?:(?:[-*•]|\d+[.)]|\(?[A-Za-z]\))\s|(?=\*\*(?:Option )?\w[.):]))/
/** Headings, quotations, tables and JSON hold questions that the reply answers or cites. */
const NOT_PROSE = /^\s*[#>|"{]/
const SENTENCE_END = /(?<=[.!?。？][*_)]*)\s+/
const ASKS = /[?？][*_)]*$/
/** Code keeps its text, and a word its underscores. A secret that lost characters would no longer be masked. */
const CODE_OR_BOLD = /`+([^`]*)`*|\*\*|(?<![\w-])__|__(?![\w-])/g
/** A closing courtesy needs no answer. */
const COURTESY =
  /\b(anything|something|what) else\b|\b(how|what) can I help\b|\bwhat(?: would|'d| do) you (like|want)( me)? to (do|work on|tackle)( next| today)?\?|\bwhat's next\?|\bany (other|further|more) /i

function questionIn(paragraph: string): string | undefined {
  const lines = paragraph.split('\n').filter((line) => !NOT_PROSE.test(line))
  const sentences = lines.flatMap((line) => line.replace(LIST_ITEM, '').trim().split(SENTENCE_END))
  const isAnswered = (index: number): boolean => /^[*_]*(yes|no|because)\b/i.test(sentences[index + 1] ?? '')
  return sentences.find((sentence, index) => ASKS.test(sentence) && !COURTESY.test(sentence) && !isAnswered(index))
}

/** Looks at the last paragraph, and at the one before it if the last is a list of choices. */
export function closingQuestion(reply: string): string | undefined {
  const paragraphs = reply
    .replaceAll('\r\n', '\n')
    .replace(CODE_BLOCK, '')
    .trim()
    .split(/\n\s*\n/)
  const lastProse = paragraphs.findLastIndex((paragraph) => !LIST_ITEM.test(paragraph))
  const question = paragraphs.slice(Math.max(0, lastProse)).map(questionIn).find(Boolean)
  return question?.replace(CODE_OR_BOLD, '$1')
}

export async function questionFinding(tree: HistoryTree): Promise<Finding[]> {
  const branch = tree.branchTo(tree.history.graph.head)
  const last = branch.findLast(({ kind }) => kind === 'step' || kind === 'prompt')
  if (last?.kind !== 'step') return []
  const { blocks } = await tree.history.body(last.id)
  const calls = blocks.filter((block) => block.type === 'tool')
  const asking = calls.find(({ name, output }) => kindOfName(name) === 'question' && output === null)
  const reply = calls.length === 0 ? blocks.findLast((block) => block.type === 'text') : undefined
  const question = asking ? str(askedIn(obj(asking.input))[0]?.question) : reply && closingQuestion(reply.text)
  if (!question) return []
  const text = oneLine(question, LONGEST_QUESTION)
  return [{ id: `question ${last.id}`, kind: 'question', node: last.id, text, paths: [], action: 'show' }]
}
