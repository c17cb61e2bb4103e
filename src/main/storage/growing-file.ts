// A JSON Lines file that is only appended to: read once and then followed, or glanced at from either end.
import type { Problem } from '../../shared/model.ts'
import { type Bookmark, bookmark, hasOnlyGrown, readAt, stampOf, toText } from '../io/files.ts'
import { badLine, chunksOf, isStray, type LineSpan, linesIn, type ReadPosition, readJsonLines } from './json-lines.ts'
import { isObject, type Json } from './shape.ts'
import { withPlain } from './zstd.ts'

const GLANCE_BYTES = 8 * 1024
const TORN_BYTES = 64 * 1024

/** `ordinal` is the line's number when blank lines and a stray heading are not counted, so that adding some does not change it. */
export type RecordVisitor = (record: Json, span: LineSpan, ordinal: number) => void

export class GrowingFile {
  readonly path: string
  /** The lines that are no records. */
  readonly problems: Problem[]

  readonly #end: number | undefined
  readonly #position: ReadPosition = { offset: 0, line: 1 }
  #ordinal = 0
  #problemsTaken = 0
  #torn: LineSpan | null = null
  #bookmark: Bookmark | null = null
  #stamp = ''

  /** With `end`, the start of a line, it reads no further than that. */
  constructor(path: string, problems: Problem[] = [], end?: number) {
    this.#end = end
    this.problems = problems
    this.path = path
  }

  /** The last line is unterminated and does not parse. It may be a write in progress, so it is no damage. */
  get isTorn(): boolean {
    return this.#torn !== null
  }

  /** The start of that line. */
  tornText(): string {
    return this.#torn ? toText(this.#startOf(this.#torn)) : ''
  }

  #startOf({ offset, length }: LineSpan): Buffer {
    return withPlain(this.path, (file) => readAt(file, offset, Math.min(length, TORN_BYTES)))
  }

  /** Visits the records that are new since the last call. `afterChunk` is told how much of the file has been read. */
  async readOn(visit: RecordVisitor, afterChunk?: (fraction: number) => void): Promise<void> {
    const { stats, damage } = withPlain(this.path, (file) => file)
    const size = Math.min(stats.size, this.#end ?? stats.size) || 1
    if (damage && !this.#bookmark) this.problems.push({ file: this.path, line: null, message: damage })
    this.#torn = null
    this.#stamp = stampOf(this.path)
    await readJsonLines(
      this.path,
      (line) => {
        if (line.error !== undefined && !line.terminated) {
          this.#torn = line
          return
        }
        if (this.#ordinal > 0 || isObject(line.value) || !isStray(this.#startOf(line))) this.#ordinal++
        if (isObject(line.value)) visit(line.value, line, this.#ordinal)
        else this.problems.push(badLine(this.path, line))
        if (!line.recovered) return
        const { start, value } = line.recovered
        visit(value, { line: line.line, offset: line.offset + start, length: line.length - start }, this.#ordinal)
      },
      this.#position,
      () => afterChunk?.(this.#position.offset / size),
      this.#end,
    )
    this.#bookmark = bookmark(this.path, this.#position.offset)
  }

  /** Whether a problem has been found since the last call of `takeNewDamage`. */
  get hasNewDamage(): boolean {
    return this.problems.length > this.#problemsTaken
  }

  /** Returns `hasNewDamage` and resets it, for a reader that marks each damaged place once. */
  takeNewDamage(): boolean {
    const { hasNewDamage } = this
    this.#problemsTaken = this.problems.length
    return hasNewDamage
  }

  /** False for a file that was cut or rewritten. The change that prompts the question may have been read already. */
  canReadOn(): boolean {
    return this.#bookmark !== null && (stampOf(this.path) === this.#stamp || hasOnlyGrown(this.path, this.#bookmark))
  }
}

/** Reads little at a time, for a caller that stops early. Passes over damage, and the rest of a line that `start` cuts. */
export function* recordsFrom(path: string, start = 0, end?: number): Generator<Json> {
  for (const { bytes } of chunksOf(path, { start, end, chunkBytes: GLANCE_BYTES })) {
    for (const { value, recovered } of bytes ? linesIn(bytes) : []) {
      const record = value ?? recovered?.value
      if (isObject(record)) yield record
    }
  }
}

export function plainSize(path: string): number {
  return withPlain(path, ({ stats }) => stats.size)
}

/** Gives `read` ever longer ends of the file, until its answer `suffices` or it has seen the whole. */
export function readTailUntil<T>(
  path: string,
  read: (records: Iterable<Json>) => T,
  suffices: (answer: T, bytes: number) => boolean,
): T {
  const size = plainSize(path)
  for (let bytes = GLANCE_BYTES; ; bytes *= 8) {
    const answer = read(recordsFrom(path, Math.max(0, size - bytes)))
    if (bytes >= size || suffices(answer, bytes)) return answer
  }
}

/** Where many lines lie, without an object for each. */
export class SpanList {
  readonly #numbers: number[] = []

  push({ line, offset, length }: LineSpan): void {
    this.#numbers.push(line, offset, length)
  }

  at(index: number): LineSpan {
    const [line = 0, offset = 0, length = 0] = this.#numbers.slice(3 * index, 3 * index + 3)
    return { line, offset, length }
  }
}
