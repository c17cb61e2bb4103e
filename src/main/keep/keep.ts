// Copies histories into the vault.
import { setTimeout } from 'node:timers/promises'
import { codeOf, messageOf, Refusal } from '../../shared/errors.ts'
import type { KeepResult } from '../../shared/keeping.ts'
import { flatten, type NestedHistory, nest } from '../../shared/nesting.ts'
import { keptRoot, originalPath } from '../io/mounts.ts'
import { lineageOf } from '../library/family.ts'
import type { Library } from '../library/library.ts'
import type { ListedHistory } from '../library/listed-history.ts'
import { addCopies, type Copy, manifestOf, readKeptLog } from '../vault/copies/kept-log.ts'
import type { Manifest } from '../vault/copies/manifest.ts'
import { DiskFull } from '../vault/disk.ts'
import { identityHash } from '../vault/identity.ts'
import type { Writer } from '../vault/writer.ts'
import { extrasOf } from './bundle-extras.ts'
import { copied, type Family, gather, prunedSince, weightOf } from './gathering.ts'
import { hasOnlyGrown, holdsAllOf } from './replacement.ts'

/**
 * The length of one batch. It limits both the work lost if the process is killed, and the wait for the vault's
 * exclusive lock.
 */
const BATCH_MS = 1000
/** Long enough for a process that waits for the exclusive lock to try again. */
const YIELD_MS = 50

export interface KeepOptions {
  signal?: AbortSignal
  onProgress?(fraction: number): void
}

type IsLeftOut = (history: ListedHistory) => boolean

/**
 * Groups histories into families, without those for which `isLeftOut` is true. Their descendants are left out too, unless
 * they are `named` or have a copy, and then start families of their own.
 */
function familiesIn(
  library: Library,
  histories: readonly ListedHistory[],
  isLeftOut: IsLeftOut,
  named?: ListedHistory,
): Family[] {
  const listed = ({ entry }: NestedHistory): ListedHistory => library.get(entry.key) as ListedHistory
  const isIn = (item: NestedHistory): boolean => !isLeftOut(listed(item))
  const standsAlone = (history: ListedHistory): boolean =>
    history === named || library.copies.copiesOf(history.ref).length > 0
  const roots = nest(library.entries(histories)).flatMap(([, nested]) => nested)
  const families: Family[] = []
  const taken = new Set<ListedHistory>()
  for (const item of flatten(roots)) {
    if (!isIn(item) || taken.has(listed(item)) || (item.depth > 0 && !standsAlone(listed(item)))) continue
    const family = flatten([item], isIn).filter(isIn).map(listed) as Family
    for (const member of family) taken.add(member)
    families.push(family)
  }
  return families
}

function isUpToDate(library: Library, family: Family): boolean {
  const [root] = family
  if (root.copied?.copy) return true
  return library.copies.copiesOf(root.ref).some(({ copy }) => {
    const stamps = new Map(copy.members.map(([id], place) => [id, copy.stamps[place]]))
    return family.every(({ ref, copied }) => copied?.copy || stamps.get(ref.id) === ref.stamp)
  })
}

/** The copy that a new one may replace: the latest with the same root history, preferably from the same path. */
function earlierOf(library: Library, [{ ref, copied }]: Family): [Copy, Manifest] | null {
  const copies = library.copies
    .copiesOf(ref)
    .filter(({ copy, member }) => copy.members[0] === member && Boolean(copy.isForeign) === Boolean(copied?.isForeign))
  const copy = (copies.findLast(({ member }) => member[1] === originalPath(ref.path)) ?? copies.at(-1))?.copy
  try {
    return copy ? [copy, manifestOf(library.vault, copy.copy)] : null
  } catch (error) {
    if (error instanceof Refusal) return null
    throw error
  }
}

export interface NewCopy {
  copy: Copy
  /** The earlier copy is kept too, because it has content that the new one lacks. */
  keepsEarlier: boolean
  omitted: string[]
  bytes: number
}

/** The copy takes effect only after `writer` is flushed and the copy is added to the log. */
export async function makeCopy(
  library: Library,
  writer: Writer,
  family: Family,
  [earlier, before]: [Copy, Manifest] | [null, null],
  repair: boolean,
): Promise<NewCopy> {
  const gathered = await gather(family)
  const { copied: from } = family[0]
  if (from) gathered.originals.push(...extrasOf(from))
  if (earlier) gathered.originals.push(...prunedSince(keptRoot(library.vault.folder, earlier.copy), before, gathered))
  let bytes = 0
  const put = (content: Buffer): Promise<string> => {
    bytes += content.length
    return writer.putAsync(content)
  }
  const manifest = await copied(gathered, before, put, repair)
  const { source, store, members } = manifest
  const copy: Copy = {
    copy: writer.put(Buffer.from(JSON.stringify(manifest))),
    time: Date.now(),
    source,
    store,
    members,
    stamps: gathered.family.map(({ ref }) => ref.stamp),
    weight: weightOf(gathered, manifest),
    isForeign: from?.isForeign || undefined,
  }
  if (earlier && hasOnlyGrown(before, manifest)) copy.replaces = [earlier.copy]
  else if (earlier && copy.weight >= earlier.weight) {
    await writer.flushAsync()
    if (await holdsAllOf(library.copies.placeOf(earlier), library.copies.placeOf(copy))) copy.replaces = [earlier.copy]
  }
  return { copy, keepsEarlier: earlier !== null && !copy.replaces, omitted: gathered.omitted, bytes }
}

/** `leftOutNow` is asked again under the lock, since another process may forget a history while this one runs. */
async function keepFamilies(
  library: Library,
  families: readonly Family[],
  leftOutNow: () => IsLeftOut,
  repair: boolean,
  { signal, onProgress }: KeepOptions,
): Promise<KeepResult> {
  const due = families.filter((family) => (repair && !family[0].copied?.copy) || !isUpToDate(library, family))
  const unchanged = families.flat().length - due.flat().length
  const result: KeepResult = { kept: 0, unchanged, forgotten: 0, rewritten: [], failures: [], bytes: 0 }
  let next = 0

  async function keepSome(writer: Writer): Promise<void> {
    const copies: Copy[] = []
    const isLeftOut = leftOutNow()
    const until: number = performance.now() + BATCH_MS
    for (; next < due.length && performance.now() < until && !signal?.aborted; next++) {
      const planned = due[next] as Family
      const [family] = planned.some(isLeftOut) ? familiesIn(library, planned, isLeftOut) : [planned]
      result.forgotten += planned.length - (family?.length ?? 0)
      if (!family) continue
      const { id } = family[0].ref
      try {
        const newCopy = await makeCopy(library, writer, family, earlierOf(library, family) ?? [null, null], repair)
        copies.push(newCopy.copy)
        result.kept += newCopy.copy.members.length
        result.bytes += newCopy.bytes
        if (newCopy.keepsEarlier) result.rewritten.push(id)
        result.failures.push(...newCopy.omitted.map((message) => ({ id, message })))
      } catch (error) {
        // A read error affects only this history. A write error would affect all of them, so it stops the whole keep.
        if (error instanceof DiskFull || (!(error instanceof Refusal) && codeOf(error))) throw error
        result.failures.push({ id, message: messageOf(error) })
      }
    }
    await writer.flushAsync()
    addCopies(library.vault, copies)
  }

  while (next < due.length) {
    signal?.throwIfAborted()
    await library.vault.withSharedLock(keepSome).catch((error: unknown) => {
      throw new Refusal(`Copying stopped. Earlier copies are not affected. ${messageOf(error)}`, { cause: error })
    })
    onProgress?.(next / due.length)
    if (next < due.length && library.vault.isBeingCollected) await setTimeout(YIELD_MS)
  }
  const { keepCommitLinks } = await import('./commit-links.ts')
  await keepCommitLinks(library, families.flat(), (history) => forgottenIn(library)(history), signal)
  return result
}

function forgottenIn(library: Library): IsLeftOut {
  const { forgotten } = readKeptLog(library.vault)
  return ({ ref }) => forgotten.size > 0 && forgotten.has(identityHash(ref.source, ref.id))
}

/** Keeps the histories in `wanted` that have changed since their last copy. */
export async function keepAll(
  library: Library,
  wanted: readonly ListedHistory[],
  options: KeepOptions = {},
): Promise<KeepResult> {
  await library.summarize(wanted)
  const families = familiesIn(library, wanted, forgottenIn(library))
  const result = await keepFamilies(library, families, () => forgottenIn(library), false, options)
  return { ...result, forgotten: result.forgotten + wanted.length - families.flat().length }
}

/**
 * Keeps a history with its whole family. If the user `named` it, every byte is read again, which repairs a damaged copy.
 * Naming a forgotten history keeps it again, with its descendants. No other forgotten relative comes back.
 */
export async function keepOne(
  library: Library,
  history: ListedHistory,
  named: boolean,
  options: KeepOptions = {},
): Promise<KeepResult> {
  const wasForgotten = forgottenIn(library)
  const sameSource = library.all().filter(({ ref }) => ref.source === history.ref.source)
  await library.summarize(sameSource)
  const comesBack = (member: ListedHistory): boolean =>
    named && wasForgotten(history) && lineageOf(library, member).includes(history)
  const leftOutNow = (): IsLeftOut => {
    const isForgotten = forgottenIn(library)
    return (member) => isForgotten(member) && !comesBack(member)
  }
  const families = familiesIn(library, sameSource, leftOutNow(), named ? history : undefined)
  const family = families.filter((members) => members.includes(history))
  const result = await keepFamilies(library, family, leftOutNow, named, options)
  return family.length > 0 ? result : { ...result, forgotten: 1 }
}
