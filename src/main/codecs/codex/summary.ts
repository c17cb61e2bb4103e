// Summarises a thread for the library, from the start and end of its active branch.

import type { Fact } from '../../history/facts.ts'
import type { Latest, Summarized } from '../../history/history.ts'
import { labelled, storedTitle } from '../../history/message-labels.ts'
import { type Closing, closingOf } from '../../history/summary.ts'
import { statOf } from '../../io/files.ts'
import { plainSize, recordsFrom } from '../../storage/growing-file.ts'
import { timeOf } from '../../storage/shape.ts'
import { pausesOnlyForApproval } from './calls.ts'
import { openEnvelope } from './envelope.ts'
import { SOURCE } from './layout.ts'
import { activeRanges, type LinkedRollout, lineageOf, startOf } from './lineage.ts'
import { factOf } from './records.ts'
import type { ThreadRef } from './refs.ts'
import { TurnReader } from './turns.ts'

const FIRST_TAIL = 32 * 1024
/** The status of a turn that is longer than this is decided from its end alone. */
const LONGEST_TAIL = 2 * 1024 * 1024

/** Stored with the summary, so that a search need not read the headers again. */
export interface SummaryMemo {
  hasBase: boolean
  /** Null while the file holds only copied lines. */
  copyEnd: number | null
}

interface ByteRange {
  piece: LinkedRollout
  start: number
  end: number
}

function firstPrompt(ranges: readonly ByteRange[], project: string | null): string | undefined {
  for (const { piece, start, end } of ranges) {
    const prompt = recordsFrom(piece.path, start, end)
      .map((record) => factOf(record, project))
      .flatMap((fact) => (fact?.kind === 'prompt' ? [labelled(fact)] : []))
      .find(({ label, isInjected }) => label && !isInjected)
    if (prompt) return prompt.label
  }
  return undefined
}

function lastBytesOf(ranges: readonly ByteRange[], bytes: number): ByteRange[] {
  let left = bytes
  const cut = ranges.toReversed().map((range) => {
    const start = Math.max(range.start, range.end - left)
    left -= range.end - start
    return { ...range, start }
  })
  return cut.filter(({ start, end }) => start < end).reverse()
}

function approvalIn(facts: readonly Fact[]): Latest['approval'] {
  const parts = facts.slice(facts.findLastIndex(({ kind }) => kind === 'prompt') + 1).flatMap(({ parts }) => parts)
  const answered = new Set(parts.flatMap((part) => (part.type === 'result' ? part.id : [])))
  const open = parts.flatMap((part) => (part.type === 'call' && !answered.has(part.block.id) ? part : []))
  return open.length > 0 && open.every(pausesOnlyForApproval) ? 'possible' : undefined
}

function closingIn(ranges: readonly ByteRange[], project: string | null): Closing {
  const size = ranges.reduce((sum, { start, end }) => sum + end - start, 0)
  for (let bytes = FIRST_TAIL; ; bytes *= 8) {
    const facts: Fact[] = []
    const reader = new TurnReader(project, { add: (fact) => facts.push(fact) })
    let ordinal: number = 1
    let updatedAt: number | null = null
    for (const { piece, start, end } of lastBytesOf(ranges, bytes)) {
      reader.begin({ ...piece, copyEnd: 0 })
      for (const record of recordsFrom(piece.path, start, end)) {
        if (ordinal === 1 && bytes < size) reader.assumeTurn(record.ordinal !== undefined)
        reader.take({ record, span: { line: 0, offset: start, length: 0 }, ordinal: ++ordinal })
        updatedAt = piece.header.isBare ? null : (timeOf(record.timestamp) ?? updatedAt)
      }
    }
    const closing = closingOf(facts)
    const isLongEnough = reader.hasTurnStart || (bytes >= LONGEST_TAIL && !reader.hasRolledBack)
    if (bytes >= size || (closing.certainty !== 'none' && isLongEnough)) {
      const approval = closing.openEnded ? (reader.asksUser ? approvalIn(facts) : 'never') : undefined
      return { ...closing, updatedAt, latest: { ...closing.latest, approval } }
    }
  }
}

export function summarize(ref: ThreadRef): Summarized {
  const lineage = lineageOf(ref)
  const { header, copyEnd } = lineage.pieces.find(({ path }) => path === ref.path) as LinkedRollout
  const ranges = activeRanges(lineage).map(({ piece, end = Infinity }): ByteRange => {
    const size = Math.min(end, plainSize(piece.path))
    return { piece, start: Math.min(startOf(piece), size), end: size }
  })
  const { status, openEnded, updatedAt, latest } = closingIn(ranges, header.cwd)
  const title =
    storedTitle(openEnvelope(ref.name ?? '').request) ||
    storedTitle(header.agentPath) ||
    firstPrompt(ranges, header.cwd) ||
    'Thread without a prompt'
  const changedAt = Math.trunc(statOf(ref.path)?.mtimeMs ?? 0)
  const memo: SummaryMemo = {
    hasBase: lineage.pieces.some((piece) => piece.header.base),
    copyEnd: copyEnd < Infinity ? copyEnd : null,
  }
  return {
    summary: {
      source: SOURCE,
      id: ref.id,
      project: header.cwd,
      parent: header.parent ?? null,
      title,
      status,
      startedAt: header.time,
      updatedAt: updatedAt ?? (header.isBare ? changedAt : header.time),
    },
    openEnded,
    latest,
    isFork: header.forkedFrom !== undefined && header.parent === undefined,
    memo,
  }
}
