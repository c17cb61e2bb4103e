// The second half of forgetting: once a history is out of kept.log, erases everything else that is stored about it.
//
// By then the library may no longer list the history. So what is to be erased is written to a file first, and a full
// disk or a kill only postpones the work to the next `forget`, launch or garbage collection.
import fs from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { Refusal } from '../../shared/errors.ts'
import { namesIn, sha256 } from '../io/files.ts'
import { forgetLastListed } from '../library/last-listed.ts'
import type { Library } from '../library/library.ts'
import { SearchIndex } from '../library/search/search-index.ts'
import { removeRecordings, truncateRecording } from '../recorder/expiry.ts'
import { scanCacheFiles } from '../recorder/roots.ts'
import { clearCaches } from '../vault/caches.ts'
import { linesOf, readLines } from '../vault/checked-lines.ts'
import { removeLinks } from '../vault/commit-links.ts'
import { readKeptLog } from '../vault/copies/kept-log.ts'
import { clearOverlay } from '../vault/copies/overlay.ts'
import { writeAtomically } from '../vault/disk.ts'
import { identityHash } from '../vault/identity.ts'
import { removeNotes } from '../vault/notes.ts'
import type { Vault } from '../vault/vault.ts'
import { collectWhileLocked } from './garbage-collection.ts'

export interface Erasure {
  source: string
  ids: string[]
  /** The keys under which the catalogue's caches may hold the histories. */
  keys: string[]
  /** Each by its path below the vault. A recording that a kept history uses is only cut off after the time `until`. */
  recordings: [route: string, until: number | null][]
}

/** An erasure's file gets this ending once only the objects are left, so that later notes and snapshots are spared. */
const OBJECTS_ONLY = '.objects'

const erasureFiles = (vault: Vault): string[] =>
  namesIn(vault.erasuresFolder).flatMap((name) => (name.startsWith('.') ? [] : join(vault.erasuresFolder, name)))

/** False if the user has kept the history again, or if the forget stopped before it changed kept.log. */
function isInForce(vault: Vault, { source, ids }: Erasure): boolean {
  const { forgotten } = readKeptLog(vault)
  return ids.every((id) => forgotten.has(identityHash(source, id)))
}

export function pendingErasures(vault: Vault): Erasure[] {
  const erasures = erasureFiles(vault).flatMap((path) => readLines<Erasure>(path).values)
  return erasures.filter((erasure) => isInForce(vault, erasure))
}

export function addErasure(vault: Vault, erasure: Erasure): void {
  const lines = linesOf([erasure])
  writeAtomically(join(vault.erasuresFolder, sha256(lines)), lines)
}

function eraseRecordings(vault: Vault, { recordings }: Erasure): void {
  const located = recordings.map(([route, until]) => ({ path: join(vault.folder, route), until }))
  removeRecordings(
    vault,
    located.flatMap(({ path, until }) => (until === null ? path : [])),
  )
  // A project's scan cache refers to the project's files too, and would keep them from being garbage-collected.
  const projects = new Set(located.map(({ path }) => basename(dirname(path))))
  for (const path of scanCacheFiles(vault)) if (projects.has(basename(path, '.memory'))) fs.rmSync(path)
  for (const { path, until } of located) if (until !== null) truncateRecording(path, until)
}

function eraseFromCaches(library: Library, { source, ids, keys: listedKeys }: Erasure): void {
  const keys = [...library.catalogue.forget(source, ids), ...listedKeys]
  library.digests.forget(keys)
  library.graphs.forget(keys)
  library.findings.forget(keys)
  forgetLastListed(library.options.home)
  const index = new SearchIndex(library.options.home)
  index.erase(keys)
  index.close()
  library.copies.refs.keepOnly(readKeptLog(library.vault).copies.map((copy) => library.copies.placeOf(copy).root))
  clearCaches(library.vault)
}

async function eraseAllButObjects(library: Library, erasure: Erasure): Promise<void> {
  const { vault } = library
  const { source, ids } = erasure
  const isForgotten = await vault.withExclusiveLock(() => {
    if (!isInForce(vault, erasure)) return false
    for (const id of ids) {
      removeNotes(library.options.home, { source, id })
      removeLinks(library.options.home, { source, id })
    }
    eraseRecordings(vault, erasure)
    return true
  })
  if (!isForgotten) return
  clearOverlay()
  await library.relistCopies()
  eraseFromCaches(library, erasure)
}

/** The caller must hold the collector's lock. */
export async function eraseWhileLocked(library: Library): Promise<void> {
  const { vault } = library
  for (const path of erasureFiles(vault).filter((each) => !each.endsWith(OBJECTS_ONLY))) {
    for (const erasure of readLines<Erasure>(path).values) await eraseAllButObjects(library, erasure)
    fs.renameSync(path, path + OBJECTS_ONLY)
  }
  const [damaged] = await collectWhileLocked(vault, 0)
  if (damaged)
    throw new Refusal(
      `${damaged} is damaged, so nothing can be deleted from it. For details, run \`backtrail verify\`.`,
    )
  fs.rmSync(vault.erasuresFolder, { recursive: true, force: true })
}

/** Finishes every forget that was interrupted. */
export async function finishErasures(library: Library): Promise<void> {
  const { vault } = library
  if (vault.hasErasures) await vault.withCollectorLock(() => eraseWhileLocked(library))
}
