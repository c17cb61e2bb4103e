// What differs between two sets of files, and where that is unknown.
import type { Change, Side } from '../../shared/views.ts'
import {
  existing,
  isExecutable,
  type RecordedChange,
  type Snapshot,
  type SnapshotFile,
  type UnknownFile,
} from './snapshot.ts'

export interface FilePair {
  path: string
  /** The path of `before`, where the file was renamed. */
  from?: string
  before: SnapshotFile | undefined
  after: SnapshotFile | undefined
  /** A file that was written is `modified` unless it is known not to have existed. */
  change: Change | null
  /** Why its content is not known, for each side where it is not. There is then no diff. */
  unknown: Partial<Record<Side, string>> | null
  /** For each side, whether the file is known to exist. */
  exists: Record<Side, boolean>
  /** The recorded calls that changed the file in between, if the source has file events. */
  calls(): RecordedChange[]
}

interface PairEnd {
  file: SnapshotFile | undefined
  unknown: UnknownFile | undefined
  isWhole: boolean
}

const NOT_RECORDED = 'Nothing is recorded about this file.'

async function isSame(a: SnapshotFile, b: SnapshotFile): Promise<boolean> {
  if (a.kind !== b.kind || (a.mode !== null && b.mode !== null && isExecutable(a) !== isExecutable(b))) return false
  if (a.version === b.version) return true
  if (a.hashing !== undefined && a.hashing === b.hashing) return false
  if (a.textLength !== undefined && b.textLength !== undefined && a.textLength !== b.textLength) return false
  const [left, right] = await Promise.all([a, b].map((file) => file.read().catch(() => null)))
  return Boolean(left && right?.equals(left))
}

const lastChangeOf = ({ file, unknown }: PairEnd): number | undefined => (file ?? unknown)?.lastChange

/** The content's hash, or "absent", but only where it was recorded rather than derived. */
function hashOf({ file, unknown }: PairEnd): string | undefined {
  return file?.origin === 'recorded' && !file.doubt ? file.version : unknown?.version
}

/**
 * If both ends show the same version although a call changed the file in between, one is out of date. An end that
 * probably changed becomes unknown.
 */
function withoutStale(first: PairEnd, second: PairEnd): [PairEnd, PairEnd] {
  const isCopy = first.file?.version === second.file?.version && lastChangeOf(first) !== lastChangeOf(second)
  const fresh = (end: PairEnd): PairEnd => {
    const { path = '', doubt, lastChange = 0 } = end.file ?? {}
    if (!isCopy || !doubt?.isLikely) return end
    return { ...end, file: undefined, unknown: { path, reason: doubt.reason, exists: false, lastChange } }
  }
  return [fresh(first), fresh(second)]
}

function whyUnknown({ file, unknown, isWhole }: PairEnd): string | undefined {
  return file || (isWhole && !unknown) ? undefined : (unknown?.reason ?? NOT_RECORDED)
}

async function pairOf(path: string, ...ends: [PairEnd, PairEnd]): Promise<FilePair> {
  const [first, second] = withoutStale(...ends)
  const was = existing(first.file)
  const is = existing(second.file)
  const unknown = { before: whyUnknown(first), after: whyUnknown(second) }
  const exists = { before: Boolean(was ?? first.unknown?.exists), after: Boolean(is ?? second.unknown?.exists) }
  const calls = (): RecordedChange[] =>
    (ends[1].file ?? ends[1].unknown)?.changesSince?.(lastChangeOf(first) ?? 0) ?? []
  const pair = { path, before: first.file, after: second.file, exists, calls }
  if (!unknown.before && !unknown.after) {
    const change = was && is ? ((await isSame(was, is)) ? null : 'modified') : is ? 'added' : was ? 'deleted' : null
    return { ...pair, change, unknown: null }
  }
  // A file that merely becomes known, or unknown, has not changed.
  const from = hashOf(first)
  const to = hashOf(second)
  const isChanged = from && to ? from !== to : (lastChangeOf(first) ?? 0) !== (lastChangeOf(second) ?? 0)
  const change = !unknown.before && !was ? 'added' : !unknown.after && !is ? 'deleted' : 'modified'
  return { ...pair, change: isChanged ? change : null, unknown }
}

type State = SnapshotFile | UnknownFile | undefined

function endOf(state: State, isWhole: boolean): PairEnd {
  if (!state || !('kind' in state)) return { file: undefined, unknown: state, isWhole }
  const { path, damage, lastChange = 0, changesSince } = state
  // A file whose backup is lost can still be listed, and shown by the edits that its calls state.
  const unknown = damage === undefined ? undefined : { path, reason: damage, exists: true, lastChange, changesSince }
  return { file: unknown ? undefined : state, unknown, isWhole }
}

export function pairOfStates(path: string, before: State, after: State): Promise<FilePair> {
  return pairOf(path, endOf(before, false), endOf(after, false))
}

function statesIn(snapshot: Snapshot | null): Map<string, State> {
  return new Map([...(snapshot?.files ?? []), ...(snapshot?.unknown ?? [])].map((state) => [state.path, state]))
}

/** Every path that either snapshot names, in order. */
export async function pairUp(before: Snapshot | null, after: Snapshot | null): Promise<FilePair[]> {
  const left = statesIn(before)
  const right = statesIn(after)
  const pairs: FilePair[] = []
  for (const path of [...new Set([...left.keys(), ...right.keys()])].sort())
    pairs.push(
      await pairOf(path, endOf(left.get(path), before?.whole ?? false), endOf(right.get(path), after?.whole ?? false)),
    )
  return pairs
}
