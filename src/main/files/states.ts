// Builds a file's entry in a snapshot, from its derivation or from a tree.
import { bisect } from '../../shared/bisect.ts'
import { Refusal } from '../../shared/errors.ts'
import type { FileDoubt } from '../../shared/views.ts'
import { isFromHome } from '../history/paths.ts'
import type { Interval } from './derivation.ts'
import type { FindPossibleWrite } from './event-index.ts'
import { RISK } from './events.ts'
import { type Resolution, type RiskContext, resolveInterval } from './resolution.ts'
import type { RecordedChange, SnapshotFile, UnknownFile } from './snapshot.ts'
import { decode } from './text-form.ts'
import type { TreeLookup } from './trees/file-in-series.ts'
import type { TreeAnswer } from './trees/file-in-trees.ts'
import { bytesWithHash, fileFromTree, isPresent, whyLost } from './trees/lookup.ts'
import type { Version } from './version.ts'
import type { readerFor } from './version-bytes.ts'

const NO_HOME = 'The file is in a home folder whose path is not recorded.'
const BY_TIME = 'The snapshot was matched to this step by its time, so it may be from just before or after.'
const COPY_GONE = 'The agent’s backup of this file is missing, and there is no other copy.'

export type FileState = SnapshotFile | UnknownFile

export interface FileTimeline extends RiskContext {
  intervals: readonly Interval[]
  readerOf: ReturnType<typeof readerFor>
  /** Finds only the possible writes that name the file itself, not one of its folders. */
  findWriteByName: FindPossibleWrite
  /** A recorded call changed the file, or ran a command that was meant to. */
  isChanged: boolean
  isUntouched: boolean
  /** The label of the last command that may have changed the file's mode. */
  modeChangedBy: string | undefined
  changesBetween(from: number, to: number): RecordedChange[]
}

const capitalised = (reason: string): string => reason.charAt(0).toUpperCase() + reason.slice(1)

export function absentFile(path: string, isRecorded: boolean): SnapshotFile {
  const read = (): Promise<Buffer> => Promise.reject(new Refusal(`${path} did not exist at that moment.`))
  return { path, kind: 'absent', version: 'absent', origin: isRecorded ? 'recorded' : 'derived', mode: null, read }
}

function fileOf(path: string, version: Version | null, isRecorded: boolean, timeline: FileTimeline): SnapshotFile {
  if (!version) return absentFile(path, isRecorded)
  const file: SnapshotFile = {
    path,
    kind: 'file',
    version: String(version.id),
    textLength: version.length,
    origin: version.recorded ? 'recorded' : 'derived',
    mode: version.traits.mode.value ?? null,
    ...(version.recorded?.recorded?.file?.() ?? timeline.readerOf(version)),
  }
  if (file.kind === 'file' && file.mode === null && timeline.modeChangedBy !== undefined)
    file.modeWarning = `“${timeline.modeChangedBy}” may have changed the file’s permissions. Those of that moment are not recorded, so they are not restored.`
  return file
}

/** Undefined for an unknown file that nothing changed. */
export function stateOf(path: string, timeline: FileTimeline, tick: number): FileState | undefined {
  const { intervals, isUntouched } = timeline
  const interval = intervals[
    bisect(intervals.length, (index) => (intervals[index] as Interval).from > tick) - 1
  ] as Interval
  const resolution: Resolution = isFromHome(path) ? { reason: NO_HOME } : resolveInterval(interval, tick, timeline)
  const command = timeline.findWriteByName(tick, 0)
  const lastChange = Math.max(interval.changedAt, command?.risk === RISK.likely ? command.at : 0)
  const changesSince = (earlier: number): RecordedChange[] => timeline.changesBetween(earlier, tick)
  if (resolution.candidate) {
    const { candidate, doubt, isReplayed } = resolution
    const last = intervals.at(-1)?.forward
    const isReplayConfirmedBy = (disk: Buffer): boolean =>
      last?.observation === candidate.observation && last.version?.text === decode(disk).text
    return {
      ...fileOf(path, candidate.version, candidate.isRecorded, timeline),
      doubt,
      seenAt: candidate.observation.seenAt,
      isReplayConfirmedBy: isReplayed ? isReplayConfirmedBy : undefined,
      lastChange,
      changesSince,
      isUntouched,
    }
  }
  if (!timeline.isChanged && !interval.forward && !interval.backward) return undefined
  const damage = interval.lostCopy?.damage
  if (damage !== undefined) {
    const read = (): Promise<Buffer> => Promise.reject(new Refusal(damage))
    return {
      path,
      kind: 'file',
      version: `lost ${interval.lostCopy?.name}`,
      origin: 'recorded',
      mode: null,
      lastChange,
      changesSince,
      damage,
      read,
    }
  }
  const reason = interval.lostCopy ? COPY_GONE : resolution.reason
  return {
    path,
    reason: capitalised(reason),
    exists: interval.exists,
    lastChange,
    changesSince,
  }
}

function doubtOn({ tree: { by, isByTime }, whyLeftOut }: TreeLookup): FileDoubt | undefined {
  const reason = whyLeftOut ? `The file’s later content cannot be restored. ${whyLeftOut}` : isByTime && BY_TIME
  return reason ? { seen: 'last', node: by.record, reason, isLikely: whyLeftOut !== undefined } : undefined
}

export function stateFromTree(path: string, answer: TreeAnswer): FileState {
  if (!answer.lookup) return { path, reason: capitalised(answer.reason), exists: false, lastChange: 0 }
  const { lookup, doubt = doubtOn(answer.lookup) } = answer
  if (!isPresent(lookup)) return { ...absentFile(path, true), doubt, seenAt: lookup.tree.at }
  const reason = whyLost(lookup)
  if (!reason) return { path, ...fileFromTree(lookup), doubt, seenAt: lookup.tree.at }
  return { path, reason, exists: true, lastChange: 0, version: answer.doubt ? undefined : lookup.entry.oid }
}

/** For a tree entry whose blob is missing. The derived content replaces it only if it has the entry's hash. */
export async function withLostContent(
  lost: FileState,
  lookup: TreeLookup,
  derived: FileState | undefined,
): Promise<FileState> {
  if (!derived || !('kind' in derived) || derived.kind !== 'file' || !isPresent(lookup)) return lost
  const { store, hash } = lookup.tree
  // The hash is that of a git filter's output, so it cannot be checked against the file.
  if (store.conversionOf(hash, lookup.route) === 'content') return derived
  const bytes = await derived.read().catch(() => null)
  const matching =
    bytes && (store.hashOf(bytes) === lookup.entry.oid ? bytes : bytesWithHash(lookup, decode(bytes).text))
  return matching ? { path: lost.path, ...fileFromTree(lookup, matching) } : lost
}
