// Traces the lines of a file back through the calls that wrote to it, newest first.
//
// Each hunk is searched for by its content. Its added lines are credited to its call, and the hunk is then undone, so
// that older hunks find the text that they left. A hunk that is not found was reverted or overwritten, and is skipped.
//
//   the file now      newest: -slow() +fast()      older: +start() +slow()
//   // by hand        // by hand                   // by hand      unknown
//   start()           start()                                      the older call
//   fast()            slow()                                       the newest call
import {
  type HashedLine,
  hashOfLine,
  hasWords,
  type PackedHunk,
  unpacked,
  type Writing,
} from '../../history/digest/writing.ts'
import { locate, occurrencesOf } from './locating.ts'

/** Lines that changed together. The added ones are `start` to before `end` of the hunk's new lines. */
interface ChangedRun {
  start: number
  end: number
  removed: number[]
}

/** Of the lines with words that a call added: how many there were, and how many were found. */
export interface LineCounts {
  written: number
  found: number
}

function runsIn(lines: readonly HashedLine[]): ChangedRun[] {
  const runs: ChangedRun[] = []
  let position = 0
  for (const [index, { sign, hash }] of lines.entries()) {
    if (sign !== ' ' && (lines[index - 1]?.sign ?? ' ') === ' ')
      runs.push({ start: position, end: position, removed: [] })
    const run = runs.at(-1) as ChangedRun
    if (sign === '-') run.removed.push(hash)
    else position++
    if (sign === '+') run.end = position
  }
  return runs
}

const hashesOf = (lines: readonly HashedLine[], leftOut: string): number[] =>
  lines.filter(({ sign }) => sign !== leftOut).map(({ hash }) => hash)

export class LineTracer<Step> {
  /** For each line of the file, the step that wrote it. */
  readonly steps: (Step | undefined)[]
  /** The lines whose step wrote the whole file, and may only have repeated them. An older step takes them over. */
  readonly repeated = new Set<number>()
  /** The text as it was before the calls so far, and for each of its lines the line of the file that it is, or -1. */
  #text: number[]
  #lines: number[]
  /** How many of the file's lines an older step could still be credited with. */
  #unsettled: number

  constructor(lines: readonly string[]) {
    this.#text = lines.map(hashOfLine)
    this.#lines = [...lines.keys()]
    this.steps = lines.map(() => undefined)
    this.#unsettled = lines.length
  }

  get isDone(): boolean {
    return this.#unsettled === 0
  }

  take(writing: Writing, step: Step, counts: LineCounts): void {
    // The last hunk comes first, so that undoing it leaves the line numbers of the others as they are.
    for (const hunk of writing.hunks.toReversed()) this.#takeHunk(hunk, writing, step, counts)
  }

  #takeHunk([line, packed]: PackedHunk, { mayRepeat }: Writing, step: Step, counts: LineCounts): void {
    const lines = unpacked(packed)
    const after = hashesOf(lines, '-')
    counts.written += lines.filter(({ sign, hash }) => sign === '+' && hasWords(hash)).length
    if (after.length === 0 || this.#isUndone(lines, after)) return
    const hasContext = lines.some(({ sign, hash }) => sign === ' ' && hasWords(hash))
    const positions = locate(after, this.#text, line - 1, hasContext)
    const dropped = new Set<number>()
    const restored = new Map<number, number[]>()
    for (const { start, end, removed } of runsIn(lines)) {
      const found = positions.slice(start, end).filter((position) => position !== undefined)
      const withWords = found.filter((position) => hasWords(this.#text[position] as number)).length
      // A blank line or a brace beside the context says nothing once the rest of the run is gone.
      if (withWords === 0 && found.length < end - start) continue
      counts.found += withWords
      for (const position of found) this.#credit(this.#lines[position] as number, step, mayRepeat === true)
      if (mayRepeat) continue
      for (const position of found) dropped.add(position)
      const above = positions[start - 1]
      const place = found[0] ?? (above === undefined ? positions[end] : above + 1)
      if (place !== undefined && removed.length > 0) restored.set(place, removed)
    }
    if (dropped.size + restored.size > 0) this.#undo(dropped, restored)
  }

  /** The text has the hunk's old lines and not its new ones. An addition at one end of a hunk leaves no such sign. */
  #isUndone(lines: readonly HashedLine[], after: readonly number[]): boolean {
    const isEnclosed = lines[0]?.sign === ' ' && lines.at(-1)?.sign === ' '
    if (!isEnclosed && !lines.some(({ sign, hash }) => sign === '-' && hasWords(hash))) return false
    return occurrencesOf(hashesOf(lines, '+'), this.#text).length > 0 && occurrencesOf(after, this.#text).length === 0
  }

  #credit(line: number, step: Step, mayRepeat: boolean): void {
    if (line < 0) return
    this.steps[line] = step
    if (mayRepeat) this.repeated.add(line)
    else {
      this.repeated.delete(line)
      this.#unsettled--
    }
  }

  #undo(dropped: ReadonlySet<number>, restored: ReadonlyMap<number, number[]>): void {
    const text: number[] = []
    const lines: number[] = []
    for (let position = 0; position <= this.#text.length; position++) {
      for (const hash of restored.get(position) ?? []) {
        text.push(hash)
        lines.push(-1)
      }
      if (position === this.#text.length || dropped.has(position)) continue
      text.push(this.#text[position] as number)
      lines.push(this.#lines[position] as number)
    }
    this.#text = text
    this.#lines = lines
  }
}
