// The lines that one call wrote to a file, in the short form that the catalogue keeps for `blame`: hashes, not text.
import { crc32 } from 'node:zlib'
import { type DiffLine, diffFragments, hunksIn } from '../../../shared/diff.ts'

const SIGNS = { added: '+', removed: '-', context: ' ' } as const
const DIGITS = 6
/** A line of at least this length is unlikely to be written twice by chance. */
const LONG_LINE = 20
const DIFF_MS = 200
/** A longer change is taken for generated code, and is left out of `blame`. */
export const MOST_CHARACTERS = 1 << 20

/** The number of the hunk's first line after the change, or 0. Then a sign and a hash for each of its lines. */
export type PackedHunk = [line: number, lines: string]

export interface Writing {
  hunks: PackedHunk[]
  /** The call wrote the whole file over content that is not known for sure, which may have had the same lines. */
  mayRepeat?: true
  /** The call moved the file here from that path, as snapshots spell it. */
  movedFrom?: string
}

export interface HashedLine {
  sign: string
  hash: number
}

/**
 * Indentation does not count, since tools alter it in the diffs that they record. The lowest two bits say whether the
 * line has words, and whether it is long.
 */
export function hashOfLine(line: string): number {
  const text = line.trim()
  const kind = !/[\p{L}\p{N}]/u.test(text) ? 0 : text.length < LONG_LINE ? 1 : 3
  return (crc32(text) >>> 3) * 4 + kind
}

export const hasWords = (hash: number): boolean => (hash & 1) !== 0
export const isLong = (hash: number): boolean => (hash & 2) !== 0

const packed = (sign: string, text: string): string => sign + hashOfLine(text).toString(36).padStart(DIGITS, '0')

export function unpacked(lines: string): HashedLine[] {
  const all: HashedLine[] = []
  for (let at = 0; at < lines.length; at += DIGITS + 1)
    all.push({ sign: lines.charAt(at), hash: Number.parseInt(lines.slice(at + 1, at + 1 + DIGITS), 36) })
  return all
}

export function linesOfText(text: string): string[] {
  return text === '' ? [] : text.replace(/\n$/, '').split('\n')
}

export function writingOfDiff(diff: readonly DiffLine[]): Writing {
  const hunks = hunksIn(diff).map((hunk): PackedHunk => {
    const lines = hunk.map(({ type, text }) => (type === 'gap' ? '' : packed(SIGNS[type], text)))
    return [hunk.find(({ after }) => after !== undefined)?.after ?? 0, lines.join('')]
  })
  return { hunks }
}

/** `before` is undefined where the content that the call replaced is not known. */
export function writingBetween(before: string | undefined, after: string): Writing {
  if (Math.max(before?.length ?? 0, after.length) > MOST_CHARACTERS) return { hunks: [] }
  const diff = before ? diffFragments(before, after, DIFF_MS) : undefined
  if (diff?.type === 'text') return writingOfDiff(diff.lines)
  const lines = linesOfText(after).map((line) => packed(SIGNS.added, line))
  return { hunks: [[1, lines.join('')]], ...(before !== '' && { mayRepeat: true }) }
}
