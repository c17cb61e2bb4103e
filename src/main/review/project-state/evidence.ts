// Chooses one file's content at a moment from what the history, the disk and the commit say of it.
import { unlessRefused } from '../../../shared/errors.ts'
import { isExecutable, type SnapshotFile, type UnknownFile } from '../../files/snapshot.ts'
import { decode } from '../../files/text-form.ts'

const AS_COMMITTED = 'The committed version is used.'
const MAYBE_UNCOMMITTED = `The file changed later, and may have had uncommitted changes at that moment. ${AS_COMMITTED}`
const NEWER = 'The file was created or changed after that moment, and its earlier content is not recorded.'
const MODE = 'Whether it was executable is not recorded, so that is as committed.'
const REPLAYED = 'Its content is replayed from edits, and the file may have been changed between them.'

export interface Evidence {
  inHistory?: SnapshotFile | UnknownFile
  committed?: SnapshotFile
  /** The file as it is now. */
  now?: SnapshotFile
  /** The disk shows that the file, or its absence, is as it was at that moment. */
  isUnchanged: boolean
  /** A later call wrote the whole file, and the disk shows that it was made only then. */
  isMadeLater: boolean
}

/**
 * `assumed`: the content is probably right. `unknown`: the agent had changed the file, and the result is not recorded.
 * `newer`: only a later state of the file is known, and it may not have existed.
 */
export type Uncertainty = 'assumed' | 'unknown' | 'newer'

export interface Choice {
  /** Undefined for a file that did not exist, or is left out. */
  file?: SnapshotFile
  uncertain?: { kind: Uncertainty; reason: string }
}

async function bytesOf(file: SnapshotFile | undefined): Promise<Buffer | null> {
  return file ? unlessRefused(file.read()) : null
}

/** Line endings, an encoding or a mode that the history does not know follow the disk or the commit. */
async function fromHistory(inHistory: SnapshotFile, { committed, now }: Evidence): Promise<Choice> {
  const { doubt, readLike, isReplayConfirmedBy } = inHistory
  const like = readLike || isReplayConfirmedBy ? await bytesOf(now ?? committed) : null
  const isUnconfirmed = isReplayConfirmedBy && !(like && isReplayConfirmedBy(like))
  const reason = doubt?.reason ?? (isUnconfirmed ? REPLAYED : undefined)
  const uncertain = reason === undefined ? undefined : ({ kind: 'assumed', reason } as const)
  if (inHistory.kind === 'absent') return { uncertain: doubt?.isGuess ? uncertain : undefined }
  const mode = inHistory.mode ?? (committed ?? now)?.mode ?? null
  const file = { ...inHistory, mode, read: async () => readLike?.(like).bytes ?? inHistory.read() }
  if (inHistory.mode === null && now && committed && isExecutable(now) !== isExecutable(committed))
    return { file, uncertain: uncertain ?? { kind: 'assumed', reason: MODE } }
  const stored = uncertain && !doubt?.isGuess ? await bytesOf(committed) : null
  const isAsCommitted = stored && (await bytesOf(file))?.equals(stored)
  return { file, uncertain: isAsCommitted ? undefined : uncertain }
}

/** A file that is still as committed is taken from the disk, where git's line-ending conversion has been applied. */
async function fromCommit(committed: SnapshotFile, now: SnapshotFile | undefined): Promise<Choice> {
  const onDisk = now?.kind === committed.kind ? await bytesOf(now) : null
  const stored = onDisk && (await bytesOf(committed))
  if (stored && (stored.equals(onDisk) || stored.equals(Buffer.from(decode(onDisk).text))))
    return { file: now && { ...now, mode: committed.mode } }
  return { file: committed, uncertain: { kind: 'assumed', reason: MAYBE_UNCOMMITTED } }
}

export async function choose(evidence: Evidence): Promise<Choice> {
  const { inHistory, committed, now, isUnchanged, isMadeLater } = evidence
  const known =
    inHistory && 'kind' in inHistory && inHistory.damage === undefined && !inHistory.doubt?.isLikely
      ? inHistory
      : undefined
  const isCertain = known && !known.doubt && (known.origin === 'recorded' || known.kind === 'absent')
  if (isUnchanged && !(isCertain && (known.kind === 'absent' || !now))) return { file: now }
  // A command that named the file, such as a formatter, ran before the history first saw it.
  const isSeenTooLate = known?.doubt?.seen === 'next' && known.doubt.isGuess && !known.lastChange
  if (known && !(isSeenTooLate && committed)) return fromHistory(known, evidence)
  if (!inHistory?.lastChange && committed) return fromCommit(committed, now)
  if (!inHistory?.lastChange && isMadeLater) return {}
  if (!inHistory) return { uncertain: { kind: 'newer', reason: NEWER } }

  const why = 'kind' in inHistory ? (inHistory.damage ?? inHistory.doubt?.reason ?? '') : inHistory.reason
  const exists = 'kind' in inHistory ? inHistory.kind !== 'absent' : inHistory.exists
  const reason = committed ? `${why} ${AS_COMMITTED}` : why
  return { file: committed, uncertain: { kind: inHistory.lastChange || exists ? 'unknown' : 'assumed', reason } }
}
