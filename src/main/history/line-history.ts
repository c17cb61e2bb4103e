// Reads a history that is one JSON Lines file, or several in a row: opens it, follows it as it grows, and summarises it
// from its start and end.
import { bisect } from '../../shared/bisect.ts'
import { Refusal } from '../../shared/errors.ts'
import type { HistoryGraph, NodeBody, RawRecord } from '../../shared/model.ts'
import { GrowingFile, type RecordVisitor, readTailUntil, recordsFrom, SpanList } from '../storage/growing-file.ts'
import { type LineSpan, rawAt, recordsAt, UNFINISHED_LINE_NOTICE } from '../storage/json-lines.ts'
import { isObject, type Json } from '../storage/shape.ts'
import { Builder } from './builder/builder.ts'
import type { GraphOptions } from './builder/node-cache.ts'
import type { Fact } from './facts.ts'
import type { OpenHistory, OpenOptions } from './history.ts'
import { type Closing, closingOf, type Opening, openingOf } from './summary.ts'

const LONGEST_DOUBTFUL_TAIL = 4 * 1024 * 1024

/**
 * Returns null for a record that is not part of the conversation. `ordinal` is the line's number, not counting
 * blank lines. Records are also read out of order, for a body or a summary; the fact's id is then not used, and
 * `ordinal` means nothing.
 */
export type FactReader = (record: Json, ordinal: number) => Fact | null

/** What has been read so far. */
export interface ReadState {
  /** The history's last file, and the only one that is followed as it grows. */
  file: GrowingFile
  builder: Builder
  /** Where each fact's line lies. */
  spans: SpanList
  /** Adds a fact of the file that is being read. Returns false for a duplicate. */
  add(fact: Fact, span: LineSpan): boolean
  /** Records a line that gave no fact, to be shown in the raw view of the node before it. */
  pass(span: LineSpan): void
  /** Returns the index of the last fact that starts before `offset` in a file that has been read. */
  placeBefore(path: string, offset: number): number
}

/** What a codec provides to open one history. */
export interface LineSource {
  factOf: FactReader
  /** The files that come before the history's own, each up to the line that starts at its `end`. */
  earlier?: readonly { path: string; end?: number }[]
  /**
   * Handles a file's records in order, for a source whose facts depend on earlier ones. `factOf` is then
   * used only for bodies.
   */
  visitorOf?(path: string, reading: ReadState): RecordVisitor
  /** Receives each record once and in order, to collect information that facts do not carry. */
  observe?(record: Json, fact: Fact | null, line: number): void
  /** A record that gave no fact is shown in the raw view of the node before it, unless this returns true. */
  isHidden?(record: Json): boolean
  /** Hides the secrets in a line that is shown raw. */
  mask?(line: string): string
  /** Called before the first read, and before each read of appended lines. */
  prepare?(): void
  graphOptions(): GraphOptions
  /** Adds what only the source knows, such as the command to resume. */
  complete(history: OpenHistory, reading: ReadState): OpenHistory
}

type FileLine = LineSpan & { path: string }

/** A file whose reading has begun. */
interface ReadFile {
  file: GrowingFile
  /** The index of the file's first fact. */
  first: number
}

class LineHistory implements ReadState {
  readonly file: GrowingFile
  readonly builder = new Builder()
  readonly #source: LineSource
  readonly spans = new SpanList()
  readonly #files: ReadFile[] = []
  #visit: RecordVisitor = (record, span, ordinal) => this.#take(record, span, ordinal)
  /** The lines that gave no fact, by the index of the fact before them. */
  readonly #trailing = new Map<number, FileLine[]>()

  constructor(path: string, source: LineSource) {
    this.file = new GrowingFile(path)
    this.#source = source
  }

  async open({ signal, onProgress }: OpenOptions = {}): Promise<OpenHistory> {
    const files = [...(this.#source.earlier ?? []).map(({ path, end }) => new GrowingFile(path, [], end)), this.file]
    this.#source.prepare?.()
    for (const [index, file] of files.entries()) {
      this.#files.push({ file, first: this.builder.size })
      this.#visit = this.#source.visitorOf?.(file.path, this) ?? this.#visit
      const reading = file.readOn(this.#visit, (fraction) => {
        signal?.throwIfAborted()
        const whole = (index + fraction) / files.length
        if (whole < 1) onProgress?.(whole, () => this.#view())
      })
      await reading.catch((error: unknown) => {
        if (file === this.file || !(error instanceof Refusal)) throw error
        file.problems.push({ file: file.path, line: null, message: error.message })
      })
    }
    return this.#view()
  }

  async #readOn(): Promise<OpenHistory> {
    this.#source.prepare?.()
    await this.file.readOn(this.#visit)
    return this.#view()
  }

  add(fact: Fact, span: LineSpan): boolean {
    const isNew = this.builder.add(fact)
    if (isNew) this.spans.push(span)
    return isNew
  }

  pass({ line, offset, length }: LineSpan): void {
    const spans = this.#trailing.get(this.builder.size - 1) ?? []
    spans.push({ line, offset, length, path: this.#pathOf(this.builder.size) })
    this.#trailing.set(this.builder.size - 1, spans)
  }

  placeBefore(path: string, offset: number): number {
    const index = this.#files.findIndex(({ file }) => file.path === path)
    const first = this.#files[index]?.first ?? this.builder.size
    const next = this.#files[index + 1]?.first ?? this.builder.size
    return first + bisect(next - first, (at) => this.spans.at(first + at).offset >= offset) - 1
  }

  #pathOf(place: number): string {
    return (this.#files.findLast(({ first }) => first <= place) ?? this).file.path
  }

  #take(record: Json, span: LineSpan, ordinal: number): void {
    const fact = this.#source.factOf(record, ordinal)
    if (fact && !this.add(fact, span)) return
    this.#source.observe?.(record, fact, span.line)
    if (!fact && !this.#source.isHidden?.(record)) this.pass(span)
  }

  /** Reads lines again, opening each file only once. */
  #inFiles<T>(lines: readonly FileLine[], read: (path: string, spans: LineSpan[]) => T[]): T[] {
    const byFile = new Map(
      Map.groupBy(lines, ({ path }) => path)
        .entries()
        .map(([path, spans]) => [path, read(path, spans).values()]),
    )
    return lines.map(({ path }) => byFile.get(path)?.next().value as T)
  }

  #lineOf(place: number): FileLine {
    return { ...this.spans.at(place), path: this.#pathOf(place) }
  }

  #view(): OpenHistory {
    const { file, builder } = this
    const graphOptions = this.#source.graphOptions()
    const built = builder.graph(graphOptions)
    const damage = builder
      .damage()
      .map(({ fact, ...rest }) => ({ file: this.#pathOf(fact), line: this.spans.at(fact).line, ...rest }))
    const graph: HistoryGraph = {
      ...built,
      resume: null,
      problems: [...this.#files.flatMap(({ file }) => file.problems), ...damage],
      notices: file.isTorn ? [UNFINISHED_LINE_NOTICE] : [],
    }
    const history: OpenHistory = {
      graph,
      body: async (node) => this.#body(node, graphOptions),
      raw: async (node) => this.#raw(node, node === built.nodes[0]?.id),
      update: async () => (file.canReadOn() ? this.#readOn() : null),
    }
    return this.#source.complete(history, this)
  }

  #body(node: string, graphOptions: GraphOptions): NodeBody {
    const read = (places: number[]): (Fact | null)[] => {
      const lines = places.map((place) => this.#lineOf(place))
      return this.#inFiles(lines, recordsAt).map((record) => (isObject(record) ? this.#source.factOf(record, 0) : null))
    }
    try {
      return this.builder.body(node, read, graphOptions)
    } catch (error) {
      if (!(error instanceof Refusal)) throw error
      return { blocks: [{ type: 'note', severity: 'info', text: error.message }], fields: [] }
    }
  }

  #raw(node: string, isFirst: boolean): RawRecord[] {
    const own = this.builder
      .factsOf(node)
      .flatMap((place) => [this.#lineOf(place), ...(this.#trailing.get(place) ?? [])])
    const records = this.#inFiles([...((isFirst && this.#trailing.get(-1)) || []), ...own], rawAt)
    return records.map((raw) => ({ ...raw, text: this.#source.mask?.(raw.text) ?? raw.text }))
  }
}

export function openLines(path: string, source: LineSource, options?: OpenOptions): Promise<OpenHistory> {
  return new LineHistory(path, source).open(options)
}

export function* factsIn(records: Iterable<Json>, factOf: FactReader): Generator<Fact> {
  let ordinal = 0
  for (const record of records) {
    const fact = factOf(record, ++ordinal)
    if (fact) yield fact
  }
}

export function readOpening(path: string, factOf: FactReader): Opening {
  return openingOf(factsIn(recordsFrom(path), factOf))
}

export function readClosing(path: string, factOf: FactReader): Closing {
  return readTailUntil(
    path,
    (records) => closingOf(factsIn(records, factOf)),
    ({ certainty }, bytes) => certainty === 'sure' || (certainty === 'doubtful' && bytes >= LONGEST_DOUBTFUL_TAIL),
  )
}
