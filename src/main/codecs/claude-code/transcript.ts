// One pass over a transcript, kept as light entries and byte offsets; it resumes after an append.
import type { Problem } from '../../../shared/model.ts'
import { type Bookmark, bookmark, hasOnlyGrown, stampOf } from '../../io/files.ts'
import { badLine, type JsonLine, type LineSpan, type ReadPosition, readJsonLines } from '../../storage/json-lines.ts'
import { isObject, type Json, obj, str } from '../../storage/shape.ts'
import { type Entry, entryOf } from './entry.ts'
import { BOOKKEEPING } from './record.ts'

/** Backup file names by tracked path; null for a file that did not exist. */
export type Checkpoint = Map<string, string | null>

export class Transcript {
  readonly path: string
  readonly entries: Entry[] = []
  /** Each id's place in `entries`. */
  readonly indexOf = new Map<string, number>()
  /** By the id of the prompt that each was taken before. */
  readonly checkpoints = new Map<string, Checkpoint>()
  /** The line that first names each backup. */
  readonly backupLines = new Map<string, number>()
  /** Checkpoints and unknown records, by the id of the entry that they follow. They show raw. */
  readonly trailing = new Map<string, LineSpan[]>()
  /** The files that hold large results, each with the entry that names it. */
  readonly spills: [path: string, entry: Entry][] = []
  readonly problems: Problem[] = []
  readonly position: ReadPosition = { offset: 0, line: 1 }
  cwd: string | null = null
  sessionId: string | null = null
  endsUnfinished = false

  readonly #isAgent: boolean
  #bookmark: Bookmark | null = null
  #stamp = ''

  constructor(path: string, isAgent: boolean) {
    this.path = path
    this.#isAgent = isAgent
  }

  async readOn(afterChunk?: () => void): Promise<void> {
    this.endsUnfinished = false
    this.#stamp = stampOf(this.path)
    await readJsonLines(this.path, (line) => this.#take(line), this.position, afterChunk)
    this.#bookmark = bookmark(this.path, this.position.offset)
  }

  /** The change that prompts the question may have been read already, along with the one before it. */
  canReadOn(): boolean {
    return this.#bookmark !== null && (stampOf(this.path) === this.#stamp || hasOnlyGrown(this.path, this.#bookmark))
  }

  #take(line: JsonLine): void {
    const record = line.value
    if (!isObject(record)) {
      if (line.terminated || line.error === undefined) this.problems.push(badLine(this.path, line))
      else this.endsUnfinished = true
      return
    }
    this.cwd ??= str(record.cwd) ?? null
    const previous = this.entries.at(-1)?.id ?? null
    const entry = entryOf(record, line, previous, this.#isAgent)
    if (entry) {
      this.sessionId ??= str(record.sessionId) ?? null
      if (this.indexOf.has(entry.id)) return
      this.indexOf.set(entry.id, this.entries.push(entry) - 1)
      for (const { spill } of entry.results ?? []) if (spill) this.spills.push([spill, entry])
    } else if (!BOOKKEEPING.test(str(record.type) ?? '')) {
      this.#takeCheckpoint(record, line.line)
      const spans = this.trailing.get(previous ?? '') ?? []
      spans.push({ line: line.line, offset: line.offset, length: line.length })
      this.trailing.set(previous ?? '', spans)
    }
  }

  #takeCheckpoint(record: Json, line: number): void {
    const snapshot = obj(record.snapshot)
    const isDelta = record.type === 'file-history-delta'
    const prompt = str(isDelta ? record.snapshotMessageId : snapshot.messageId)
    if (!prompt || !(isDelta || record.type === 'file-history-snapshot')) return
    const backups = isDelta ? { [str(record.trackingPath) ?? '']: record.backup } : obj(snapshot.trackedFileBackups)
    const checkpoint: Checkpoint = this.checkpoints.get(prompt) ?? new Map()
    this.checkpoints.set(prompt, checkpoint)
    for (const [path, backup] of Object.entries(backups)) {
      const name = obj(backup).backupFileName
      // Only an explicit null says "did not exist": anything else must never turn into a delete.
      if (!path || checkpoint.has(path) || (name !== null && typeof name !== 'string')) continue
      checkpoint.set(path, name)
      if (name !== null && !this.backupLines.has(name)) this.backupLines.set(name, line)
    }
  }
}
