// Garbage collection: removes the objects that nothing refers to and merges small files, while other processes may be
// writing.
import fs from 'node:fs'
import { join } from 'node:path'
import { firstBytes, lstatOf, namesIn } from '../io/files.ts'
import { mapPaced } from '../io/pacing.ts'
import { hasRoom, TEMPORARY } from './disk.ts'
import { BLOCK_BYTES, type Pack } from './pack.ts'
import { isIntact, type Reachable, repack, type Sources } from './repack.ts'
import type { Vault } from './vault.ts'

const REMOVALS_PER_LOCK = 5000
const ABANDONED_AFTER_MS = 3_600_000
const FRAME_HEADER_BYTES = 9
const SMALL_PACK_BYTES = 8 << 20
const MERGED_PACK_BYTES = 32 << 20
/** Small files are merged once there are more than this. */
const TOLERATED = { packs: 8, loose: 256 }

/**
 * Adds every object that is reachable from one kind of root to `live`. It is called repeatedly with the same set, and
 * should then follow only new roots. If a root cannot be followed, it throws, which stops the collection.
 */
export type MarkReachable = (live: Set<string>) => void

/** A file to be merged: a pack, or the hash of a loose object. */
interface Mergeable {
  file: Pack | string
  bytes: number
  modifiedAt: number
}

const temporariesIn = (folder: string): string[] =>
  namesIn(folder).flatMap((name) => (name.startsWith(TEMPORARY) ? join(folder, name) : []))

/** Removes what killed processes left half written. */
async function removeTemporaries(vault: Vault): Promise<void> {
  const { looseFolder, packFolder } = vault.objects
  const ofObjects = [packFolder, ...namesIn(looseFolder).map((name) => join(looseFolder, name))].flatMap(temporariesIn)
  // Objects are written only under a lock, so one that is still temporary now has been abandoned.
  if (ofObjects.length > 0)
    await vault.withExclusiveLock(() => {
      for (const path of ofObjects) fs.rmSync(path, { force: true })
    })
  const folders = [vault.folder, ...namesIn(vault.folder).map((name) => join(vault.folder, name))]
  for (const path of folders.flatMap(temporariesIn))
    if (Date.now() - (lstatOf(path)?.mtimeMs ?? Infinity) > ABANDONED_AFTER_MS) fs.rmSync(path, { force: true })
}

async function removeLoose(vault: Vault, reachable: Reachable): Promise<void> {
  const dead = vault.objects.looseHashes().filter((hash) => !reachable.hashes.has(hash))
  while (dead.length > 0) {
    await vault.withExclusiveLock(() => {
      reachable.update()
      for (const hash of dead.splice(0, REMOVALS_PER_LOCK))
        if (!reachable.hashes.has(hash)) fs.rmSync(vault.objects.loosePath(hash), { force: true })
    })
  }
}

const asMergeable = (pack: Pack): Mergeable => ({ file: pack, bytes: pack.bytes, modifiedAt: pack.modifiedAt })
const bytesOf = (files: readonly Mergeable[]): number => files.reduce((sum, { bytes }) => sum + bytes, 0)

function sourcesOf(files: readonly Mergeable[]): Sources {
  return {
    packs: files.flatMap(({ file }) => (typeof file === 'string' ? [] : file)),
    loose: files.flatMap(({ file }) => (typeof file === 'string' ? file : [])),
  }
}

/** Oldest first, because what was stored together tends to be read and to expire together. */
function inGroups(files: readonly Mergeable[]): Mergeable[][] {
  const groups: Mergeable[][] = []
  let bytes = Infinity
  for (const file of files.toSorted((a, b) => a.modifiedAt - b.modifiedAt)) {
    if (bytes + file.bytes > MERGED_PACK_BYTES || groups.at(-1)?.length === REMOVALS_PER_LOCK) {
      groups.push([])
      bytes = 0
    }
    groups.at(-1)?.push(file)
    bytes += file.bytes
  }
  return groups
}

/** Returns the wasteful packs that are too damaged to be rewritten. */
async function rewriteWasteful(vault: Vault, reachable: Reachable, slack: number): Promise<Pack[]> {
  const counted = await mapPaced(vault.objects.packs(), (pack) => ({
    pack,
    dead: pack.entries().filter(({ hash }) => !reachable.hashes.has(hash)).length,
  }))
  const wasteful = counted.filter(({ pack, dead }) => dead > slack * pack.count || pack.count === 0)
  // A damaged pack may hold an object under a wrong name, so it goes only if nothing reachable is missing.
  const suspect = new Set(wasteful.flatMap(({ pack }) => (isIntact(pack) ? [] : pack)))
  const isWhole = suspect.size === 0 || reachable.hashes.values().every((hash) => vault.objects.has(hash))
  const damaged = isWhole ? [] : [...suspect]
  const rewritten = wasteful.filter(({ pack }) => !damaged.includes(pack))
  const empty = rewritten.filter(({ pack, dead }) => dead === pack.count)
  const mixed = rewritten.filter(({ pack, dead }) => dead < pack.count)
  // The packs with nothing to save go first, since removing them needs no room.
  const [emptyGroups = [], mixedGroups = []] = [empty, mixed].map((some) =>
    inGroups(some.map(({ pack }) => asMergeable(pack))),
  )
  for (const group of emptyGroups) damaged.push(...(await repack(vault, sourcesOf(group), reachable)))
  for (const group of mixedGroups)
    for (const part of hasRoom(vault.folder, bytesOf(group)) ? [group] : group.map((file) => [file]))
      damaged.push(...(await repack(vault, sourcesOf(part), reachable)))
  return damaged
}

async function mergeWhileRoom(vault: Vault, files: readonly Mergeable[], reachable: Reachable): Promise<void> {
  for (const group of inGroups(files))
    if (hasRoom(vault.folder, bytesOf(group))) await repack(vault, sourcesOf(group), reachable)
}

/**
 * Reads the content's size from the header of a Zstandard frame (RFC 8878, 3.1.1.1), which spares decompressing every
 * large object at every collection. A small object's frame is a single segment, whose size follows the descriptor.
 */
function fitsInBlock(header: Buffer): boolean {
  const descriptor = header[4] ?? 0
  if (!(descriptor & 0x20) || header.length < FRAME_HEADER_BYTES) return false
  const sizeField = descriptor >> 6
  return sizeField < 2 || (sizeField === 2 && header.readUInt32LE(5) <= BLOCK_BYTES)
}

async function mergeSmallFiles(vault: Vault, reachable: Reachable): Promise<void> {
  const { objects } = vault
  const loose = await mapPaced(objects.looseHashes(), (hash): Mergeable[] => {
    const stats = lstatOf(objects.loosePath(hash))
    const isSmall =
      stats && stats.size <= BLOCK_BYTES && fitsInBlock(firstBytes(objects.loosePath(hash), FRAME_HEADER_BYTES))
    return isSmall ? [{ file: hash, bytes: stats.size, modifiedAt: stats.mtimeMs }] : []
  })
  if (loose.flat().length > TOLERATED.loose) await mergeWhileRoom(vault, loose.flat(), reachable)

  const small = objects.packs().filter(({ bytes }) => bytes < SMALL_PACK_BYTES)
  // A damaged pack stays, so that `verify` can report it. Its index may no longer name all that it holds.
  if (small.length > TOLERATED.packs) await mergeWhileRoom(vault, small.filter(isIntact).map(asMergeable), reachable)
}

/**
 * The caller must hold the collector's lock. `slack` is the fraction of a pack's objects that may be unreachable before
 * the pack is rewritten. Returns the paths of the packs that exceed it, but are too damaged to be rewritten.
 */
export async function collect(vault: Vault, markers: readonly MarkReachable[], slack: number): Promise<string[]> {
  const hashes = new Set<string>()
  const update = (): void => {
    for (const markReachable of markers) markReachable(hashes)
  }
  const reachable = { hashes, update }
  update()
  await removeTemporaries(vault)
  await removeLoose(vault, reachable)
  const damaged = await rewriteWasteful(vault, reachable, slack)
  await mergeSmallFiles(vault, reachable)
  return damaged.map(({ path }) => path)
}
