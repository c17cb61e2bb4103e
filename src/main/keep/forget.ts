// Removes everything that Backtrail has stored about a history and its descendants. The agent's own files are never
// touched.
import fs from 'node:fs'
import { basename, dirname } from 'node:path'
import { Refusal } from '../../shared/errors.ts'
import type { ForgetPlan } from '../../shared/keeping.ts'
import { originalPath } from '../io/mounts.ts'
import { refsIn } from '../library/copies/copy-refs.ts'
import { descendantsOf } from '../library/family.ts'
import type { Library } from '../library/library.ts'
import type { ListedHistory } from '../library/listed-history.ts'
import { keyOf } from '../library/places.ts'
import { searchedFilesOf } from '../library/search/parts.ts'
import { SearchIndex } from '../library/search/search-index.ts'
import { summarizeAll } from '../library/summaries.ts'
import { removeRecordings } from '../recorder/expiry.ts'
import { historiesOfRecording } from '../recorder/of-histories.ts'
import { readRecording } from '../recorder/recordings.ts'
import { allRecordings, scanCacheFiles } from '../recorder/roots.ts'
import { addCopies, type Copy, readKeptLog, requireUndamaged, rewriteLog } from '../vault/copies/kept-log.ts'
import { clearOverlay } from '../vault/copies/overlay.ts'
import { identityHash } from '../vault/identity.ts'
import { removeNotes } from '../vault/notes.ts'
import { collectGarbage } from './garbage-collection.ts'
import type { Family } from './gathering.ts'
import { makeCopy } from './keep.ts'

export interface PreparedForget {
  plan: ForgetPlan
  apply(): Promise<void>
}

/** The recordings to delete. One made by `record run` is included only if no other history uses it. */
async function recordingsOf(library: Library, source: string, ids: ReadonlySet<string>): Promise<string[]> {
  const logs = allRecordings(library.vault).map(readRecording)
  await library.summarize(logs.length > 0 ? undefined : [])
  const served = historiesOfRecording(
    library.entries().map((entry) => ({ ...entry, from: entry.startedAt, to: entry.updatedAt })),
  )
  const isForgotten = (history: { source: string; id: string }): boolean =>
    history.source === source && ids.has(history.id)
  return logs.filter((log) => served(log).length > 0 && served(log).every(isForgotten)).map(({ path }) => path)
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
  if (family.length === 0) throw new Refusal(`The copy of ${copy.members[0][0]}, which holds it too, cannot be read.`)
  await library.vault.withSharedLock(async (writer) => {
    const newCopy = await makeCopy(library, writer, family as Family, [null, null], false)
    const stamps = newCopy.copy.members.map(
      ([id]) => copy.stamps[copy.members.findIndex(([each]) => each === id)] ?? '',
    )
    await writer.flushAsync()
    addCopies(library.vault, [{ ...newCopy.copy, time: copy.time, stamps, replaces: [copy.copy] }])
  })
}

function eraseFromCaches(library: Library, source: string, ids: string[], searched: readonly string[]): void {
  const keys = library.catalogue.forget(source, ids)
  library.digests.forget(keys)
  library.graphs.forget(keys)
  const index = new SearchIndex(library.options.home)
  index.erase([...keys, ...searched])
  index.close()
  library.copies.refs.keepOnly(readKeptLog(library.vault).copies.map((copy) => library.copies.placeOf(copy).root))
}

export async function planForget(library: Library, listed: ListedHistory): Promise<PreparedForget> {
  const { vault } = library
  vault.requireKnownFormat()
  requireUndamaged(readKeptLog(vault))
  const { source } = listed.ref
  const family = [listed, ...(await descendantsOf(library, listed))]
  const ids = new Set(family.map(({ ref }) => ref.id))
  const holdsOne = (copy: Copy): boolean => copy.source === source && copy.members.some(([id]) => ids.has(id))
  const recordings = await recordingsOf(library, source, ids)
  const original = listed.copied?.copy ? listed.copied.original : (listed.copied?.holder ?? listed.ref.path)
  const isThere = !listed.copied?.copy || (!listed.copied.isForeign && library.isOriginalTruncated(listed))

  async function apply(): Promise<void> {
    const searched = family.flatMap((member) => searchedFilesOf(member).map(({ key }) => key))
    for (const copy of readKeptLog(vault).copies.filter(holdsOne))
      if (!ids.has(copy.members[0][0])) await copyWithout(library, copy, ids)
    await vault.withExclusiveLock(() => {
      const kept = readKeptLog(vault)
      const forgotten = new Set([...kept.forgotten, ...[...ids].map((id) => identityHash(source, id))])
      rewriteLog(vault, { ...kept, copies: kept.copies.filter((copy) => !holdsOne(copy)), forgotten })
      removeRecordings(vault, recordings)
      // A project's scan cache refers to the project's files too, and would keep them from being garbage-collected.
      const projects = new Set(recordings.map((path) => basename(dirname(path))))
      for (const path of scanCacheFiles(vault)) if (projects.has(basename(path, '.memory'))) fs.rmSync(path)
    })
    for (const id of ids) removeNotes(library.options.home, { source, id })
    clearOverlay()
    await library.relistCopies()
    eraseFromCaches(library, source, [...ids], searched)
    await collectGarbage(vault, 0)
  }

  const copies = readKeptLog(vault).copies.filter(holdsOne).length
  return {
    plan: { histories: [...ids], copies, recordings: recordings.length, remains: isThere ? original : null },
    apply,
  }
}
