// A history that is one JSON Lines file: opened, followed as it grows, and summed up from its ends.
import { Refusal } from '../../shared/errors.ts'
import type { HistoryGraph, NodeBody, RawRecord } from '../../shared/model.ts'
import { GrowingFile, readTailUntil, recordsFrom, SpanList } from '../storage/growing-file.ts'
import { type LineSpan, rawAt, recordsAt, UNFINISHED_LINE_NOTICE } from '../storage/json-lines.ts'
import { isObject, type Json } from '../storage/shape.ts'
import { Builder } from './builder/builder.ts'
import type { Setting } from './builder/made-nodes.ts'
import type { Fact } from './facts.ts'
import type { OpenHistory, OpenOptions } from './history.ts'
import { type Closing, closingOf, type Opening, openingOf } from './summary.ts'

const LONGEST_DOUBTFUL_TAIL = 4 * 1024 * 1024

/**
 * Null for a record that is no part of the conversation. `ordinal` is the line's number, blank lines aside. Records are
 * also read out of order, for a body or a summary; the fact's id is then not used, and `ordinal` means nothing.
 */
export type FactReader = (record: Json, ordinal: number) => Fact | null

/** What has been read so far. */
export interface Reading {
  file: GrowingFile
  builder: Builder
  /** Where each fact's line lies. */
  spans: SpanList
}

/** A codec's part in one open history. */
export interface LineSource {
  factOf: FactReader
  /** Sees each record once and in order, for what is no fact. */
  observe?(record: Json, fact: Fact | null, line: number): void
  /** A record that gave no fact shows in its neighbour's Raw, unless this says so. */
  isHidden?(record: Json): boolean
  /** Hides the secrets in a line that is shown raw. */
  mask?(line: string): string
  /** Asked before each stretch is read. */
  prepare?(): void
  setting(): Setting
  /** Adds what only the source knows, such as the command to resume. */
  complete(history: OpenHistory, reading: Reading): OpenHistory
}

class LineHistory implements Reading {
  readonly file: GrowingFile
  readonly builder = new Builder()
  readonly #source: LineSource
  readonly spans = new SpanList()
  /** The lines that gave no fact, by the place of the fact before them. */
  readonly #trailing = new Map<number, LineSpan[]>()

  constructor(path: string, source: LineSource) {
    this.file = new GrowingFile(path)
    this.#source = source
  }

  async readOn({ signal, onProgress }: OpenOptions = {}): Promise<OpenHistory> {
    this.#source.prepare?.()
    await this.file.readOn(
      (record, span, ordinal) => this.#take(record, span, ordinal),
      (fraction) => {
        signal?.throwIfAborted()
        if (fraction < 1) onProgress?.(fraction, () => this.#view())
      },
    )
    return this.#view()
  }

  #take(record: Json, span: LineSpan, ordinal: number): void {
    const fact = this.#source.factOf(record, ordinal)
    if (fact && !this.builder.add(fact)) return
    this.#source.observe?.(record, fact, span.line)
    if (fact) this.spans.push(span)
    else if (!this.#source.isHidden?.(record)) {
      const spans = this.#trailing.get(this.builder.size - 1) ?? []
      spans.push({ line: span.line, offset: span.offset, length: span.length })
      this.#trailing.set(this.builder.size - 1, spans)
    }
  }

  #view(): OpenHistory {
    const { file, builder } = this
    const setting = this.#source.setting()
    const built = builder.graph(setting)
    const damage = builder
      .damage()
      .map(({ fact, ...rest }) => ({ file: file.path, line: this.spans.at(fact).line, ...rest }))
    const graph: HistoryGraph = {
      ...built,
      resume: null,
      problems: [...file.problems, ...damage],
      notices: file.isTorn ? [UNFINISHED_LINE_NOTICE] : [],
    }
    const history: OpenHistory = {
      graph,
      body: async (node) => this.#body(node, setting),
      raw: async (node) => this.#raw(node, node === built.nodes[0]?.id),
      update: async () => (file.canReadOn() ? this.readOn() : null),
    }
    return this.#source.complete(history, this)
  }

  #body(node: string, setting: Setting): NodeBody {
    const read = (places: number[]): (Fact | null)[] => {
      const spans = places.map((place) => this.spans.at(place))
      return recordsAt(this.file.path, spans).map((record) =>
        isObject(record) ? this.#source.factOf(record, 0) : null,
      )
    }
    try {
      return this.builder.body(node, read, setting)
    } catch (error) {
      if (!(error instanceof Refusal)) throw error
      return { blocks: [{ type: 'note', severity: 'info', text: error.message }], fields: [] }
    }
  }

  #raw(node: string, isFirst: boolean): RawRecord[] {
    const own = this.builder
      .factsOf(node)
      .flatMap((place) => [this.spans.at(place), ...(this.#trailing.get(place) ?? [])])
    const records = rawAt(this.file.path, [...((isFirst && this.#trailing.get(-1)) || []), ...own])
    return records.map((raw) => ({ ...raw, text: this.#source.mask?.(raw.text) ?? raw.text }))
  }
}

export function openLines(path: string, source: LineSource, options?: OpenOptions): Promise<OpenHistory> {
  return new LineHistory(path, source).readOn(options)
}

function* factsIn(records: Iterable<Json>, factOf: FactReader): Generator<Fact> {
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
