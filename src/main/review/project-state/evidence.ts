// Chooses one file's content at a moment from what the history, the disk and the commit say of it.
import { Refusal } from '../../../shared/errors.ts'
import { isExecutable, type SnapshotFile, type UnknownFile } from '../../files/snapshot.ts'
import { decode } from '../../files/text-form.ts'

const AS_COMMITTED = 'The committed version is used.'
const MAYBE_UNCOMMITTED = `The file changed later, and may have had uncommitted changes at that moment. ${AS_COMMITTED}`
const NEWER = 'The file was created or changed after that moment, and its earlier content is not recorded.'
const MODE = 'Whether it was executable is not recorded, so that is as committed.'
const REPLAYED = 'Its content is replayed from edits, and the file may have been changed between them.'

export interface Evidence {
  told?: SnapshotFile | UnknownFile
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
  try {
    return (await file?.read()) ?? null
  } catch (error) {
    if (error instanceof Refusal) return null
    throw error
  }
}

/** Line endings, an encoding or a mode that the history does not know follow the disk or the commit. */
async function fromHistory(told: SnapshotFile, { committed, now }: Evidence): Promise<Choice> {
  const { doubt, readLike, isReplayConfirmedBy } = told
  const like = readLike || isReplayConfirmedBy ? await bytesOf(now ?? committed) : null
  const isUnconfirmed = isReplayConfirmedBy && !(like && isReplayConfirmedBy(like))
  const reason = doubt?.reason ?? (isUnconfirmed ? REPLAYED : undefined)
  const uncertain = reason === undefined ? undefined : ({ kind: 'assumed', reason } as const)
  if (told.kind === 'absent') return { uncertain: doubt?.isGuess ? uncertain : undefined }
  const mode = told.mode ?? (committed ?? now)?.mode ?? null
  const file = { ...told, mode, read: async () => readLike?.(like).bytes ?? told.read() }
  if (told.mode === null && now && committed && isExecutable(now) !== isExecutable(committed))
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
  const { told, committed, now, isUnchanged, isMadeLater } = evidence
  const known = told && 'kind' in told && told.damage === undefined && !told.doubt?.isLikely ? told : undefined
  const isCertain = known && !known.doubt && (known.origin === 'recorded' || known.kind === 'absent')
  if (isUnchanged && !(isCertain && (known.kind === 'absent' || !now))) return { file: now }
  // A command that named the file, such as a formatter, ran before the history first saw it.
  const isSeenTooLate = known?.doubt?.seen === 'next' && known.doubt.isGuess && !known.lastChange
  if (known && !(isSeenTooLate && committed)) return fromHistory(known, evidence)
  if (!told?.lastChange && committed) return fromCommit(committed, now)
  if (!told?.lastChange && isMadeLater) return {}
  if (!told) return { uncertain: { kind: 'newer', reason: NEWER } }

  const why = 'kind' in told ? (told.damage ?? told.doubt?.reason ?? '') : told.reason
  const exists = 'kind' in told ? told.kind !== 'absent' : told.exists
  const reason = committed ? `${why} ${AS_COMMITTED}` : why
  return { file: committed, uncertain: { kind: told.lastChange || exists ? 'unknown' : 'assumed', reason } }
}
