// A file as its text, which is what agents' tools show, and the form that turns that text back into its bytes.
import { isUtf8 } from 'node:buffer'
import { diffArrays } from 'diff'
import { sha256 } from '../io/files.ts'

const BOM = '\ufeff'
const DIFF_MS = 2000

/** `some`: there is a BOM, of an unknown encoding. */
export type Bom = 'none' | 'utf8' | 'utf16le' | 'some'
/** Mixed endings are those of an example: each line keeps the ending that it has there. */
export type Endings = 'lf' | 'crlf' | { like: string }

export interface Form {
  bom: Bom
  endings: Endings
}

/** A field that is absent is unknown. */
export interface Content extends Partial<Form> {
  /** With LF endings and no BOM. */
  text: string
  bytes?: Buffer
}

export const toLf = (text: string): string => (text.includes('\r') ? text.replaceAll('\r\n', '\n') : text)
export const withoutBom = (text: string): string => (text.startsWith(BOM) ? text.slice(1) : text)
export const bomOf = (text: string): Bom => (text.startsWith(BOM) ? 'some' : 'none')

export function endingsOf(text: string): Endings {
  if (!text.includes('\r\n')) return 'lf'
  return /(?<!\r)\n/.test(text) ? { like: withoutBom(text) } : 'crlf'
}

/** The content of a file to which `raw` was written unchanged, as UTF-8. */
export function writtenContent(raw: string): Content {
  return { text: toLf(withoutBom(raw)), bom: raw.startsWith(BOM) ? 'utf8' : 'none', endings: endingsOf(raw) }
}

export const isUtf16 = (bytes: Buffer): boolean => bytes[0] === 0xff && bytes[1] === 0xfe && bytes.length % 2 === 0

export const placeholderOf = (hash: string): string => Buffer.from(hash, 'hex').toString('utf16le')

/**
 * Binary content gets a placeholder text made from its hash, which equals only that of the same bytes and matches no
 * edit.
 */
export function decode(bytes: Buffer): Content {
  if (isUtf16(bytes)) return { ...writtenContent(bytes.toString('utf16le')), bom: 'utf16le', bytes }
  if (isUtf8(bytes)) return { ...writtenContent(bytes.toString()), bytes }
  return { text: placeholderOf(sha256(bytes)), bytes }
}

/** A new line ends in CRLF only if the line that it replaces or follows did, and most lines do. */
function withEndingsLike(example: string, text: string): string {
  const exampleLines = example.split('\n')
  const hasCr = exampleLines.map((line, index) => index < exampleLines.length - 1 && line.endsWith('\r'))
  const isUsual = hasCr.filter(Boolean).length * 2 > exampleLines.length - 1
  const lines = text.split('\n')
  const parts = diffArrays(toLf(example).split('\n'), lines, { timeout: DIFF_MS })
  let at = 0
  const wanted = parts?.flatMap(({ added, removed, count }) => {
    if (added)
      return new Array<boolean>(count).fill(isUsual && (hasCr[Math.min(at, exampleLines.length - 1) - 1] ?? true))
    at += count
    return removed ? [] : hasCr.slice(at - count, at)
  })
  return lines
    .map((line, index) => (index < lines.length - 1 && (wanted?.[index] ?? isUsual) ? `${line}\r` : line))
    .join('\n')
}

export function encode(text: string, { bom, endings }: Form): Buffer {
  const ended =
    endings === 'lf' ? text : endings === 'crlf' ? text.replaceAll('\n', '\r\n') : withEndingsLike(endings.like, text)
  return Buffer.from(bom === 'none' ? ended : BOM + ended, bom === 'utf16le' ? 'utf16le' : 'utf8')
}

/** The text with LF endings, in which bytes that are not UTF-8 are replaced. Null for a binary file. */
export function lossyText(bytes: Buffer): string | null {
  const { text, bom } = decode(bytes)
  const lossy = bom ? text : toLf(bytes.toString())
  return lossy.includes('\0') ? null : lossy
}
