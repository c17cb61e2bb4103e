// Removes everything that Backtrail has stored about a history and its descendants. The agent's own files are never
// touched.
import { relative } from 'node:path'
import { codeOf, messageOf, Refusal } from '../../shared/errors.ts'
import type { ForgetPlan } from '../../shared/keeping.ts'
import { originalPath } from '../io/mounts.ts'
import { refsIn } from '../library/copies/copy-refs.ts'
import { descendantsOf } from '../library/family.ts'
import type { Library } from '../library/library.ts'
import type { ListedHistory } from '../library/listed-history.ts'
import { keyOf } from '../library/places.ts'
import { searchedFilesOf } from '../library/search/parts.ts'
import { summarizeAll } from '../library/summaries.ts'
import { historiesOfRecording } from '../recorder/of-histories.ts'
import { type Recording, RUN, readRecordingIfThere } from '../recorder/recordings.ts'
import { allRecordings } from '../recorder/roots.ts'
import { addCopies, type Copy, readKeptLog, requireUndamaged, rewriteLog } from '../vault/copies/kept-log.ts'
import { forgetConversations } from '../vault/forks.ts'
import { identityHash } from '../vault/identity.ts'
import { addErasure, type Erasure, eraseWhileLocked, pendingErasures } from './erasure.ts'
import type { Family } from './gathering.ts'
import { inheritedAmong } from './inherited.ts'
import { makeCopy } from './keep.ts'

export interface PreparedForget {
  plan: ForgetPlan
  apply(): Promise<void>
}

/** The histories to forget. The first id is the ancestor's. */
interface Forgotten {
  source: string
  ids: ReadonlySet<string>
}

const holdsOne = (copy: Copy, { source, ids }: Forgotten): boolean =>
  copy.source === source && copy.members.some(([id]) => ids.has(id))
const isCopyOf = (copy: Copy, { source, ids }: Forgotten): boolean =>
  copy.source === source && ids.has(copy.members[0][0])

/**
 * The histories' own recordings, and those that stayed only for them when their origin was forgotten. One made by
 * `record run` is included only if no other history worked in its folder meanwhile.
 */
async function recordingsOf(library: Library, forgotten: Forgotten): Promise<Recording[]> {
  const { vault } = library
  const logs = allRecordings(vault).map(readRecordingIfThere)
  await library.summarize(logs.length > 0 ? undefined : [])
  const served = historiesOfRecording(
    library.entries().map((entry) => ({ ...entry, from: entry.startedAt, to: entry.updatedAt })),
  )
  const isForgotten = ({ source, id }: { source: string; id: string }): boolean =>
    source === forgotten.source && forgotten.ids.has(id)
  const own = logs.filter((log) => served(log).length > 0 && served(log).every(isForgotten))

  const forgottenEarlier = readKeptLog(vault).forgotten
  const leftOver = logs.filter(
    ({ entries: [first] }) => first && forgottenEarlier.has(identityHash(first.source, first.session)),
  )
  const used = await inheritedAmong(vault, leftOver, (copy) => isCopyOf(copy, forgotten))
  return [...new Set([...own, ...leftOver.filter((log) => used.usedUntil(log) !== undefined)])]
}

interface RecordingsPlan {
  /** Of a recording that a kept fork uses, the entries up to the fork stay. */
  erased: Erasure['recordings']
  /** The number of recordings that stay for a kept fork, in whole or in part. */
  inherited: number
  isCurrent(): boolean
}

async function planRecordings(library: Library, forgotten: Forgotten): Promise<RecordingsPlan> {
  const { vault } = library
  const logs = await recordingsOf(library, forgotten)
  const { usedUntil, isCurrent } = await inheritedAmong(vault, logs, (copy) => !isCopyOf(copy, forgotten))
  const erased = logs.flatMap((log): Erasure['recordings'] => {
    const until = usedUntil(log) ?? null
    const staysWhole = until === Infinity || (until !== null && log.entries[0]?.source === RUN)
    return staysWhole ? [] : [[relative(vault.folder, log.path), until]]
  })
  return { erased, inherited: logs.filter((log) => usedUntil(log) !== undefined).length, isCurrent }
}

/** Replaces an ancestor's copy with one that leaves out the members in `ids`. */
async function copyWithout(library: Library, copy: Copy, ids: ReadonlySet<string>): Promise<void> {
  const place = library.copies.placeOf(copy)
  const refs = await refsIn(place)
  const left = copy.members.flatMap(([id]) => (ids.has(id) ? [] : (refs.find((ref) => ref.id === id) ?? [])))
  const summaries = await summarizeAll(left.map((ref) => ({ ref })))
  const family = left.map((ref, at): ListedHistory => {
    const copied = { ...place, original: originalPath(ref.path), isForeign: copy.isForeign ?? false }
    return { key: keyOf(ref), ref, copied, summarized: summaries[at], holders: new Map(), grewAt: null }
  })
  if (family.length === 0)
    throw new Refusal(`The copy of ${copy.members[0][0]}, which also contains this history, cannot be read.`)
  await library.vault.withSharedLock(async (writer) => {
    const newCopy = await makeCopy(library, writer, family as Family, [null, null], false)
    const stamps = newCopy.copy.members.map(
      ([id]) => copy.stamps[copy.members.findIndex(([each]) => each === id)] ?? '',
    )
    await writer.flushAsync()
    addCopies(library.vault, [{ ...newCopy.copy, time: copy.time, stamps, replaces: [copy.copy] }])
  })
}

/** Takes the histories out of kept.log. Returns false if another process has meanwhile kept a copy that is concerned. */
async function unlist(library: Library, forgotten: Forgotten, keys: string[]): Promise<boolean> {
  const { vault } = library
  const { source, ids } = forgotten
  const ofAncestors = (): Copy[] =>
    readKeptLog(vault).copies.filter((copy) => holdsOne(copy, forgotten) && !isCopyOf(copy, forgotten))
  for (const copy of ofAncestors()) await copyWithout(library, copy, ids)
  const recordings = await planRecordings(library, forgotten)
  return vault.withExclusiveLock(() => {
    if (ofAncestors().length > 0 || !recordings.isCurrent()) return false
    const kept = readKeptLog(vault)
    addErasure(vault, { source, ids: [...ids], keys, recordings: recordings.erased })
    rewriteLog(vault, {
      ...kept,
      copies: kept.copies.filter((copy) => !isCopyOf(copy, forgotten)),
      forgotten: new Set([...kept.forgotten, ...[...ids].map((id) => identityHash(source, id))]),
    })
    return true
  })
}

async function forgetWith(library: Library, id: string, first?: () => Promise<void>): Promise<void> {
  try {
    await library.vault.withCollectorLock(async () => {
      await first?.()
      await eraseWhileLocked(library)
    })
  } catch (error) {
    const advice = `The history is only partly deleted. Fix the problem, then run \`backtrail forget ${id}\` again.`
    throw new Refusal(`${codeOf(error) === 'ENOSPC' ? 'The disk is full.' : messageOf(error)} ${advice}`, {
      cause: error,
    })
  }
}

export async function planForget(library: Library, listed: ListedHistory): Promise<PreparedForget> {
  const { vault } = library
  vault.requireKnownFormat()
  requireUndamaged(readKeptLog(vault))
  const family = [listed, ...(await descendantsOf(library, listed))]
  const forgotten = { source: listed.ref.source, ids: new Set(family.map(({ ref }) => ref.id)) }
  const { erased, inherited } = await planRecordings(library, forgotten)
  const original = listed.copied?.copy ? listed.copied.original : (listed.copied?.holder ?? listed.ref.path)
  const isThere = !listed.copied?.copy || (!listed.copied.isForeign && library.isOriginalTruncated(listed))
  return {
    plan: {
      histories: [...forgotten.ids],
      copies: readKeptLog(vault).copies.filter((copy) => holdsOne(copy, forgotten)).length,
      recordings: erased.filter(([, until]) => until === null).length,
      inherited,
      remains: isThere ? original : null,
    },
    apply: () =>
      forgetWith(library, listed.ref.id, async () => {
        const keys = family.flatMap((member) => [member.key, ...searchedFilesOf(member).map(({ key }) => key)])
        for (let isDone = false; !isDone; ) isDone = await unlist(library, forgotten, keys)
        forgetConversations(library.options.home, forgotten.source, forgotten.ids)
        library.attempts.refresh(true)
      }),
  }
}

/** The rest of an interrupted forget of the history whose id starts with `name`, or null if there is none. */
export function planUnfinishedForget(library: Library, name: string): PreparedForget | null {
  const erasure = pendingErasures(library.vault).find(({ ids: [id] }) => name !== '' && id?.startsWith(name))
  if (!erasure) return null
  const recordings = erasure.recordings.filter(([, until]) => until === null).length
  const inherited = erasure.recordings.length - recordings
  return {
    plan: { histories: erasure.ids, copies: 0, recordings, inherited, remains: null },
    apply: () => forgetWith(library, name),
  }
}
