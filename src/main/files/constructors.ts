// The file events of the operations that several tools have.
import { sha256 } from '../io/files.ts'
import type { FileEvent, PartialRead, Risk } from './events.ts'
import { offsetOfLine } from './hunks.ts'
import { statedFragments } from './stated.ts'
import { encode, placeholderOf, toLf, writtenContent } from './text-form.ts'

const fitsAnyText = (): boolean => true

/** The file exists, and nothing is known of its content. */
export const exists = (path: string): PartialRead => ({ type: 'partial-read', path, fits: fitsAnyText })

/** A read of `text`, which has LF endings, from the line `start` on. */
export function readLines(path: string, start: number, text: string): FileEvent {
  function fits(whole: string): boolean {
    const at = offsetOfLine(whole, start)
    return at >= 0 && whole.startsWith(text, at)
  }
  return { type: 'partial-read', path, fits }
}

/** The file has this SHA-256. A text fits if it does with or without a BOM, and with either line ending. */
export function hasHash(path: string, hash: string): FileEvent {
  const forms = (['none', 'utf8', 'utf16le'] as const).flatMap((bom) =>
    (['lf', 'crlf'] as const).map((endings) => ({ bom, endings })),
  )
  const fits = (text: string): boolean =>
    text === placeholderOf(hash) || forms.some((form) => sha256(encode(text, form)) === hash)
  return { type: 'partial-read', path, fits }
}

/** `text` was written as UTF-8, just as it is. `mayCreate` is set where the tool does not say if the file was new. */
export function write(path: string, text: string, mayCreate?: boolean): FileEvent[] {
  return [
    { type: 'change', path, mayCreate, stated: () => statedFragments([{ from: '', to: toLf(text) }]) },
    { type: 'content', path, content: () => writtenContent(text), keeps: ['mode'] },
  ]
}

export function possibleWrite(path: string, risk: Risk, why?: string): FileEvent {
  return { type: 'possible-write', path, risk, ...(why && { why }) }
}

export const remove = (path: string): FileEvent => ({ type: 'removal', path, isFile: true })

export function move(from: string, to: string): FileEvent[] {
  return [{ type: 'change', path: to, movedFrom: from, keepsContent: true }, remove(from)]
}
