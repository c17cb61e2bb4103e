// A file at one moment as a snapshot gives it, from its derivation or from a tree.
import { bisect } from '../../../shared/bisect.ts'
import { Refusal } from '../../../shared/errors.ts'
import type { FileDoubt } from '../../../shared/views.ts'
import { isFromHome } from '../paths.ts'
import type { Gap } from './derivation.ts'
import { RISK } from './evidence.ts'
import type { Suspect } from './ledger.ts'
import type { RecordedChange, SnapshotFile, TreeChange, UnknownFile } from './snapshot.ts'
import { decode } from './text-form.ts'
import type { InTrees, Told } from './trees/in-trees.ts'
import { bytesNamed, fileSeen, isPresent, whyLost } from './trees/seen.ts'
import type { Seen } from './trees/trail.ts'
import { type Scales, type Verdict, verdictOn } from './verdict.ts'
import type { Version } from './version.ts'
import type { readerFor } from './version-bytes.ts'

const NO_HOME = 'It lies in a home folder that the history does not name.'
const BY_TIME = 'Its snapshot is matched to this step by time.'
const COPY_GONE = 'The tool’s own copy of it is gone, and nothing else holds it.'

export type State = SnapshotFile | UnknownFile

export interface Story extends Scales {
  gaps: readonly Gap[]
  readerOf: ReturnType<typeof readerFor>
  /** Of the commands that name the file itself. */
  suspectByName: Suspect
  /** A recorded call changed it, or was made to. */
  isChanged: boolean
  isUntouched: boolean
  changesBetween(from: number, to: number): RecordedChange[]
}

const capitalised = (reason: string): string => reason.charAt(0).toUpperCase() + reason.slice(1)

function absentFile(path: string, isRecorded: boolean): SnapshotFile {
  const read = (): Promise<Buffer> => Promise.reject(new Refusal(`${path} did not exist at that moment.`))
  return { path, kind: 'absent', version: 'absent', origin: isRecorded ? 'recorded' : 'derived', mode: null, read }
}

function fileOf(path: string, version: Version | null, isRecorded: boolean, story: Story): SnapshotFile {
  if (!version) return absentFile(path, isRecorded)
  return {
    path,
    kind: 'file',
    version: String(version.id),
    origin: version.recorded ? 'recorded' : 'derived',
    mode: version.traits.mode.value ?? null,
    ...(version.recorded?.recorded?.file?.() ?? story.readerOf(version)),
  }
}

/** Undefined for an unknown file that nothing changed. */
export function stateOf(path: string, story: Story, tick: number): State | undefined {
  const { gaps, isUntouched } = story
  const gap = gaps[bisect(gaps.length, (index) => (gaps[index] as Gap).from > tick) - 1] as Gap
  const verdict: Verdict = isFromHome(path) ? { reason: NO_HOME } : verdictOn(gap, tick, story)
  const command = story.suspectByName(tick, 0)
  const lastChange = Math.max(gap.changedAt, command?.risk === RISK.likely ? command.at : 0)
  const changesSince = (earlier: number): RecordedChange[] => story.changesBetween(earlier, lastChange)
  if (verdict.claim) {
    const { claim, doubt } = verdict
    return { ...fileOf(path, claim.version, claim.isRecorded, story), doubt, lastChange, changesSince, isUntouched }
  }
  if (!story.isChanged && !gap.forward && !gap.backward) return undefined
  const damage = gap.gone?.damage
  if (damage !== undefined) {
    const read = (): Promise<Buffer> => Promise.reject(new Refusal(damage))
    return { path, kind: 'file', version: `lost ${gap.gone?.name}`, origin: 'recorded', mode: null, lastChange, read }
  }
  const reason = gap.gone ? COPY_GONE : verdict.reason
  return {
    path,
    reason: capitalised(reason),
    exists: gap.exists,
    lastChange,
    changesSince,
  }
}

function doubtOn({ sighting: { by, isByTime }, whyLeftOut }: Seen): FileDoubt | undefined {
  const reason = whyLeftOut ? `Its later content could not be put back. ${whyLeftOut}` : isByTime && BY_TIME
  return reason ? { seen: 'last', node: by.record, reason, isLikely: whyLeftOut !== undefined } : undefined
}

export function recordedChanges(path: string, inTrees: InTrees, from: number, to: number): TreeChange[] {
  const known = (seen: Seen | undefined): SnapshotFile | undefined => {
    const state = seen && stateTold(path, { seen })
    return state && 'kind' in state ? state : undefined
  }
  return inTrees
    .recordedBetween(from, to)
    .map(([was, is, { doer }]) => ({ doer, sides: () => [known(was), known(is)] }))
}

export function stateTold(path: string, told: Told): State {
  if (!told.seen) return { path, reason: capitalised(told.reason), exists: false, lastChange: 0 }
  const { seen, doubt = doubtOn(told.seen) } = told
  if (!isPresent(seen)) return { ...absentFile(path, true), doubt }
  const reason = whyLost(seen)
  if (!reason) return { path, ...fileSeen(seen), doubt }
  return { path, reason, exists: true, lastChange: 0, version: told.doubt ? undefined : seen.entry.oid }
}

/** A tree names content that is lost. What is derived stands in for it only if it has that very hash. */
export async function withLostContent(lost: State, seen: Seen, derived: State | undefined): Promise<State> {
  if (!derived || !('kind' in derived) || derived.kind !== 'file' || !isPresent(seen)) return lost
  const { store, hash } = seen.sighting
  // A filter's output says nothing of the file.
  if (store.conversionOf(hash, seen.route) === 'content') return derived
  const bytes = await derived.read().catch(() => null)
  const named = bytes && (store.hashOf(bytes) === seen.entry.oid ? bytes : bytesNamed(seen, decode(bytes).text))
  return named ? { path: lost.path, ...fileSeen(seen, named) } : lost
}
