// What the Read tool, or a file mentioned with @, shows of a file.
import type { FileEvent } from '../../../files/events.ts'
import { offsetOfLine } from '../../../files/hunks.ts'
import { type Content, toLf, withoutBom } from '../../../files/text-form.ts'
import { type LineSpan, recordsAt } from '../../../storage/json-lines.ts'
import { type Json, num, obj, str } from '../../../storage/shape.ts'
import { CURRENT_VERSION, type Exchange, isOlder, type Reload } from './exchange.ts'

/** Older versions truncate a file at this many lines, and each line at this many characters. */
const OLD_LIMIT = 2000
const NUMBERED = /^ *(\d+)[\t→]/
const REMINDERS = /(\n+<system-reminder>(?:(?!<\/system-reminder>).)*<\/system-reminder>)+\n*$/s

interface Excerpt {
  text: string
  /** The number of the first line, counted from 1. */
  start: number
  totalLines?: number
  isWhole: boolean
}

function numberedExcerpt({ input, output, version }: Exchange): Excerpt | null {
  const lines = output.replace(REMINDERS, '').split('\n')
  const start = Number(NUMBERED.exec(lines[0] ?? '')?.[1])
  if (!lines.every((line, index) => Number(NUMBERED.exec(line)?.[1]) === start + index)) return null
  const mayBeCut = isOlder(version, CURRENT_VERSION) && lines.length >= OLD_LIMIT
  const isWhole = start === 1 && !mayBeCut && input.offset === undefined && input.limit === undefined
  return { text: lines.map((line) => line.replace(NUMBERED, '')).join('\n'), start, isWhole }
}

function statedExcerpt({ detail }: Exchange): Excerpt | null {
  const file = obj(detail.file)
  const text = str(file.content)
  const start = num(file.startLine)
  const totalLines = num(file.totalLines)
  if (detail.type !== 'text' || text === undefined || start === undefined || file.notText) return null
  const isWhole = start === 1 && file.numLines === totalLines && !file.truncatedByTokenCap
  return { text, start: Math.max(1, start), totalLines, isWhole }
}

function excerptOf(exchange: Exchange): Excerpt | null {
  const excerpt = exchange.detail.type === undefined ? numberedExcerpt(exchange) : statedExcerpt(exchange)
  // U+FFFD replaces bytes that are not UTF-8, so the text is not the file's.
  if (!excerpt || excerpt.text.includes('\ufffd')) return null
  const mayCutLines = isOlder(exchange.version, CURRENT_VERSION)
  return mayCutLines && excerpt.text.split('\n').some(({ length }) => length >= OLD_LIMIT) ? null : excerpt
}

function contentIn({ text }: Excerpt): Content {
  return { text: toLf(withoutBom(text)), bom: text === withoutBom(text) ? undefined : 'some' }
}

function liesIn(whole: string, excerpt: Excerpt): boolean {
  const { start, totalLines } = excerpt
  const { text } = contentIn(excerpt)
  if (text === '') return true
  const at = offsetOfLine(whole, start)
  if (at < 0 || !whole.startsWith(text, at)) return false
  return totalLines === undefined || (offsetOfLine(whole, totalLines) >= 0 && offsetOfLine(whole, totalLines + 1) < 0)
}

/** `isCut` returns whether a later record says that the read was truncated. */
export function readEvents(path: string, exchange: Exchange, reload: Reload, isCut: () => boolean): FileEvent[] {
  const isWhole = excerptOf(exchange)?.isWhole
  if (isWhole === undefined) return []
  const content = (): Content | null => {
    const excerpt = isCut() ? null : excerptOf(reload())
    return excerpt && contentIn(excerpt)
  }
  const fits = (text: string): boolean => {
    const excerpt = excerptOf(reload())
    return !excerpt || liesIn(text, excerpt)
  }
  return [isWhole ? { type: 'content', path, content } : { type: 'partial-read', path, fits }]
}

/** A file that the user mentioned is recorded as a Read's result would be. */
function mentionIn(record: Json): Exchange {
  const { content, truncated } = obj(record.attachment)
  const detail = truncated ? { type: 'cut' } : obj(content)
  return { input: {}, detail, output: '', isError: false, version: str(record.version) }
}

export function mentionEvents(path: string, record: Json, file: string, span: LineSpan): FileEvent[] {
  const reload = (): Exchange => mentionIn(obj(recordsAt(file, [span])[0]))
  return readEvents(path, mentionIn(record), reload, () => false)
}
