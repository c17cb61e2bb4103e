// Opens a thread as a history, and adds what the shared graph builder cannot know.

import { basename, dirname } from 'node:path'
import type { Resume } from '../../../shared/model.ts'
import { type EventSource, eventSource, type SourceHistory } from '../../files/source.ts'
import type { HistoryRef, OpenHistory, OpenOptions } from '../../history/history.ts'
import { type LineSource, openLines, type ReadState } from '../../history/line-history.ts'
import { sumTokens } from '../../history/tools.ts'
import { maskCredentials } from '../../history/urls.ts'
import { stampOf } from '../../io/files.ts'
import type { RecordVisitor } from '../../storage/growing-file.ts'
import { type Header, headerOf } from './header.ts'
import { ARCHIVE } from './layout.ts'
import { type Lineage, type LinkedRollout, lineageOf } from './lineage.ts'
import { factOf } from './records.ts'
import type { ThreadRef } from './refs.ts'
import { TurnReader } from './turns.ts'

const CAVEAT =
  'Codex records only its patches. A file’s content is known if a patch created or deleted it. For a file that was only edited, only the diffs are known.'
const BARE_NOTICE = 'This early file format records no times, model or tokens, and Codex can no longer resume it.'

/** Codex resumes a named subagent only through the thread that its work began in. */
function resumeOf({ id, path }: ThreadRef, { isBare, isIntact, agentPath, root, parent, cwd }: Header): Resume | null {
  const thread = (agentPath && (root ?? parent)) || id
  if (isBare || !isIntact || thread.startsWith('-')) return null
  const isArchived = basename(dirname(path)) === ARCHIVE
  return { cwd, argv: ['codex', 'resume', thread], ...(isArchived && { first: ['codex', 'unarchive', thread] }) }
}

/** A stamp that changes whenever reading only the new end of the live file would miss something. */
function layoutStampOf({ files }: ThreadRef): string {
  const paths = files.map(({ path }) => path)
  return `${paths.join()} ${stampOf(...paths.slice(0, -1))}`
}

class Thread implements LineSource {
  readonly earlier: readonly LinkedRollout[]
  readonly live: LinkedRollout
  readonly #ref: ThreadRef
  readonly #layoutStamp: string
  readonly #header: Header
  readonly #lineage: Lineage
  #reader: TurnReader | undefined

  constructor(ref: ThreadRef) {
    this.#ref = ref
    this.#layoutStamp = layoutStampOf(ref)
    this.#header = headerOf(ref.path)
    this.#lineage = lineageOf(ref)
    this.earlier = this.#lineage.pieces.slice(0, -1)
    this.live = this.#lineage.pieces.at(-1) as LinkedRollout
  }

  readonly factOf: LineSource['factOf'] = (record) => factOf(record, this.#header.cwd)

  visitorOf(path: string, reading: ReadState): RecordVisitor {
    const piece = this.#lineage.pieces.find((each) => each.path === path) as LinkedRollout
    const reader =
      this.#reader ??
      new TurnReader(this.#header.cwd, {
        add: (fact, { span }) => reading.add(fact, span),
        pass: ({ span }) => reading.pass(span),
      })
    this.#reader = reader
    reader.begin(piece, piece.from && reading.placeBefore(piece.from.piece.path, piece.from.offset))
    return (record, span, ordinal) => reader.take({ record, span, ordinal })
  }

  mask(line: string): string {
    return line.replace(/"repository_url"\s*:\s*"[^"]*"/g, maskCredentials)
  }

  graphOptions(): ReturnType<LineSource['graphOptions']> {
    return { project: this.#header.cwd, branchMark: 'rewound' }
  }

  complete(history: OpenHistory): SourceHistory {
    const { graph } = history
    const header = this.#header
    const { copyEnd, header: last } = this.live
    graph.resume = resumeOf(this.#ref, header)
    graph.problems.push(...this.#lineage.problems)
    if (header.isBare) graph.notices.push(BARE_NOTICE)
    else graph.tokens ??= sumTokens([])
    const load: EventSource['load'] = async () => (await import('./files/source.ts')).loadEvents(this.#ref)
    const canContinue = (ref: HistoryRef): boolean =>
      last.isIntact && last.cwd !== null && copyEnd < Infinity && layoutStampOf(ref as ThreadRef) === this.#layoutStamp
    return {
      ...history,
      fileSource: eventSource({ caveat: CAVEAT, root: header.cwd, load }),
      update: async (ref) => (canContinue(ref) && (await history.update?.(ref))) || null,
    }
  }
}

export async function open(ref: ThreadRef, options?: OpenOptions): Promise<OpenHistory> {
  const thread = new Thread(ref)
  return openLines(thread.live.path, thread, options)
}
