// Reads what the first records of a transcript say about the session.
import { Refusal } from '../../../shared/errors.ts'
import { readOpening } from '../../history/line-history.ts'
import type { Opening } from '../../history/summary.ts'
import { recordsFrom } from '../../storage/growing-file.ts'
import { str, timeOf } from '../../storage/shape.ts'
import { factOf } from './facts.ts'

export interface TranscriptHead extends Opening {
  cwd: string | null
  sessionId: string | null
  /** The id of the first record. A fork has the same one as its source. */
  firstId: string | null
  /** The time of the first line, which in a fork may be newer than the copied records. */
  openedAt: number | null
  /** True if `/branch` made this session. It sets `forkedFrom` on the records that it copies. */
  isBranched: boolean
}

/** Reads until `cwd` and a prompt are found. An unreadable file gives all nulls. */
export function readHead(path: string, isAgent = true): TranscriptHead {
  const head: TranscriptHead = {
    cwd: null,
    sessionId: null,
    firstId: null,
    openedAt: null,
    isBranched: false,
    startedAt: null,
    request: null,
    firstLabel: null,
  }
  try {
    const opening = readOpening(path, (record) => {
      const fact = factOf(record, isAgent)
      head.cwd ??= str(record.cwd) ?? null
      head.openedAt ??= timeOf(record.timestamp)
      if (fact) head.sessionId ??= str(record.sessionId) ?? null
      head.firstId ??= str(record.uuid) ?? null
      head.isBranched ||= record.forkedFrom !== undefined
      return fact
    })
    if (opening.request) head.cwd ??= str(recordsFrom(path).find(({ cwd }) => str(cwd))?.cwd) ?? null
    return { ...head, ...opening }
  } catch (error) {
    if (!(error instanceof Refusal)) throw error
    return head
  }
}
