// Streams JSON Lines. Splits on byte 0x0A alone, since U+2028 occurs raw in strings.
import { setImmediate } from 'node:timers/promises'
import type { Problem, RawRecord } from '../../shared/model.ts'
import { type OpenFile, readAt, toText } from '../io/files.ts'
import { inMib, LIMITS } from '../io/limits.ts'
import { type Parsed, parseJson } from './json.ts'
import { type RecoveredRecord, recordAfterTear } from './torn-line.ts'
import { openPlain, withPlain } from './zstd.ts'

export const NEWLINE = 0x0a
/** Fits a processor's cache. */
const CHUNK_BYTES = 256 * 1024
/** Holds all but the rarest lines. */
const BUFFER_BYTES = 4 * 1024 * 1024
const TURN_MS = 8
const JOINED_BY_CR = '}\r{'
const JOINED_ERROR = 'several records joined by CR alone; convert the line endings to LF'

/** Kept between files: fresh memory for each costs as much as reading them. */
let spareBuffer: Buffer | undefined
const lineBuffer = Buffer.allocUnsafeSlow(CHUNK_BYTES)

/** Where a line lies in its file. `length` excludes the newline. */
export interface LineSpan {
  line: number
  offset: number
  length: number
}

/** `recovered` is set for a damaged line that ends with a whole record. */
export type JsonLine = LineSpan & Parsed & { terminated: boolean; recovered?: RecoveredRecord }

/** Whole lines, or the file's unterminated end. `bytes` is null for one line over the limit, and is valid only until the next chunk. */
export interface Chunk {
  offset: number
  length: number
  bytes: Buffer | null
  terminated: boolean
}

/** Where reading goes on: the byte offset, and the number of the line there. */
export interface ReadPosition {
  offset: number
  line: number
}

export const UNFINISHED_LINE_NOTICE =
  'The last line is unfinished: it is still being written, or the writer was cut off.'

function endOfLine(file: OpenFile, buffer: Buffer, from: number): { end: number; terminated: boolean } {
  for (let at = from; ; ) {
    const read = file.read(buffer, 0, buffer.length, at)
    const newline = buffer.subarray(0, read).indexOf(NEWLINE)
    if (newline >= 0) return { end: at + newline + 1, terminated: true }
    if (read === 0) return { end: at, terminated: false }
    at += read
  }
}

/** Reads `step` bytes at a time until a line ends. Gives the length of the whole lines; 0 where none fits. */
function readWholeLines(file: OpenFile, buffer: Buffer, offset: number, step: number): number {
  for (let filled = 0; filled < buffer.length; ) {
    const read = file.read(buffer, filled, Math.min(step, buffer.length - filled), offset + filled)
    if (read === 0) break
    const newline = buffer.subarray(filled, filled + read).lastIndexOf(NEWLINE)
    if (newline >= 0) return filled + newline + 1
    filled += read
  }
  return 0
}

export interface ChunkOptions {
  start?: number
  end?: number
  chunkBytes?: number
}

/** Covers the file, or the content of a `.zst`, from `start` to `end` or its present size. */
export function* chunksOf(path: string, options: ChunkOptions = {}): Generator<Chunk> {
  const { start = 0, end = Number.POSITIVE_INFINITY, chunkBytes = CHUNK_BYTES } = options
  const file = openPlain(path)
  const buffer = spareBuffer ?? Buffer.allocUnsafeSlow(BUFFER_BYTES)
  spareBuffer = undefined
  try {
    const last = Math.min(end, file.stats.size)
    for (let offset = start; offset < last; ) {
      let length = readWholeLines(file, buffer.subarray(0, last - offset), offset, chunkBytes)
      if (length > 0) {
        yield { offset, length, bytes: buffer.subarray(0, length), terminated: true }
      } else {
        const line = endOfLine(file, buffer, offset)
        length = line.end - offset
        if (length === 0) return
        const bytes = length > LIMITS.lineBytes ? null : readAt(file, offset, length)
        yield { offset, length, bytes, terminated: line.terminated }
      }
      offset += length
    }
  } finally {
    spareBuffer = buffer
    file.close()
  }
}

/** The lines of `bytes`, blank ones aside. `position` is where they start, and is moved past them. */
export function* linesIn(bytes: Buffer, position: ReadPosition = { offset: 0, line: 1 }): Generator<JsonLine> {
  for (let start = 0; start < bytes.length; ) {
    const newline = bytes.indexOf(NEWLINE, start)
    const terminated = newline >= 0
    const content = bytes.subarray(start, terminated ? newline : bytes.length)
    const { line, offset } = position
    const parsed = content.length > 0 ? parseJson(content) : null
    const isJoined = parsed?.error !== undefined && content.includes(JOINED_BY_CR)
    start += content.length + 1
    // An unterminated line that does not parse may be a write in progress: stay before it.
    if (terminated || parsed?.error === undefined) position.offset += content.length + Number(terminated)
    if (terminated) position.line++
    if (!parsed || (parsed.error !== undefined && toText(content).trim() === '')) continue
    const { length } = content
    // No write in progress looks like that, so it is damage even at the file's end.
    if (isJoined) yield { line, offset, length, terminated: true, error: JOINED_ERROR }
    else if (parsed.error === undefined) yield { line, offset, length, terminated, value: parsed.value }
    else {
      const recovered = terminated ? recordAfterTear(content) : undefined
      yield { line, offset, length, terminated, error: parsed.error, recovered }
    }
  }
}

/**
 * Visits each line from `position` and moves it on, so the same object resumes after an append.
 * Other work gets a turn between chunks. Throws a `Refusal` if the file cannot be opened.
 */
export async function readJsonLines(
  path: string,
  visit: (line: JsonLine) => void,
  position: ReadPosition = { offset: 0, line: 1 },
  afterChunk?: () => void,
  end?: number,
): Promise<void> {
  let turnEnds = performance.now() + TURN_MS
  for (const { bytes, offset, length, terminated } of chunksOf(path, { start: position.offset, end })) {
    if (bytes) {
      for (const line of linesIn(bytes, position)) visit(line)
    } else {
      const error = `longer than the limit of ${inMib(LIMITS.lineBytes)}`
      visit({ line: position.line, offset, length, terminated: true, error })
      position.offset += length
      if (terminated) position.line++
    }
    afterChunk?.()
    if (performance.now() < turnEnds) continue
    await setImmediate()
    turnEnds = performance.now() + TURN_MS
  }
}

/** The whole line that holds the byte at `index`. */
export function lineAround(bytes: Buffer, index: number): { start: number; end: number } {
  const end = bytes.indexOf(NEWLINE, index)
  return { start: bytes.lastIndexOf(NEWLINE, index) + 1, end: end < 0 ? bytes.length : end }
}

/** Each line of `bytes` that holds `needle`, once. */
export function* linesAround(bytes: Buffer, needle: string): Generator<Buffer> {
  for (let index = bytes.indexOf(needle); index >= 0; index = bytes.indexOf(needle, index + 1)) {
    const { start, end } = lineAround(bytes, index)
    yield bytes.subarray(start, end)
    index = end
  }
}

export function badLine(file: string, line: JsonLine): Problem {
  return { file, line: line.line, message: `The line is ${line.error ?? 'not a record'}.` }
}

/** Reads lines again by their place. One that no longer parses gives undefined. */
export function recordsAt(path: string, spans: readonly LineSpan[]): unknown[] {
  const bytesAt = (file: OpenFile, { offset, length }: LineSpan): Buffer =>
    length > lineBuffer.length
      ? readAt(file, offset, length)
      : lineBuffer.subarray(0, file.read(lineBuffer, 0, length, offset))
  return withPlain(path, (file) => spans.map((span) => parseJson(bytesAt(file, span)).value))
}

export function rawAt(path: string, spans: readonly LineSpan[]): RawRecord[] {
  return withPlain(path, (file) =>
    spans.map(({ line, offset, length }) => ({
      file: path,
      line,
      text: toText(readAt(file, offset, length)).trimEnd(),
    })),
  )
}

const STRAY_LINES = 10

/** Such as a pasted heading. A damaged record is no stray line. */
export function isStray(line: Buffer): boolean {
  return !line.includes('":') && !toText(line).trimStart().startsWith('{')
}

export function pastStrayLines(bytes: Buffer): Buffer {
  let rest = bytes
  for (let count = 0; count < STRAY_LINES; count++) {
    const end = rest.indexOf(NEWLINE)
    if (end < 0 || !isStray(rest.subarray(0, end))) break
    rest = rest.subarray(end + 1)
  }
  return rest
}
