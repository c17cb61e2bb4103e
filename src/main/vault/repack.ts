// Replaces packs and loose objects with one new pack of their reachable objects. The new pack is on disk before the old
// files are removed, so a kill at any moment leaves at worst a second copy, which a later merge drops.
import fs from 'node:fs'
import { basename, join } from 'node:path'
import { readBytes, sha256 } from '../io/files.ts'
import { pacer } from '../io/pacing.ts'
import { syncFolder, writeAtomically } from './disk.ts'
import { type Objects, readVerified } from './objects.ts'
import { BLOCK_BYTES, type Pack, PackBuilder } from './pack.ts'
import type { Vault } from './vault.ts'

export interface Reachable {
  hashes: ReadonlySet<string>
  /** Adds the objects that have become reachable since the last call. */
  update(): void
}

export interface Sources {
  packs: Pack[]
  /** The hashes of loose objects. */
  loose: string[]
}

/** In the order in which they were stored, so that objects which are read together stay in one block. */
function hashesIn(pack: Pack): string[] {
  const entries = pack.entries().sort((a, b) => a.blockStart - b.blockStart || a.offset - b.offset)
  return entries.map(({ hash }) => hash)
}

export const isIntact = ({ path }: Pick<Pack, 'path'>): boolean =>
  readVerified(basename(path), () => readBytes(path)) !== null

/** Uses the disk's reserve if it must, since the files that the pack replaces are removed next. */
function writePack({ packFolder }: Objects, builder: PackBuilder): string | null {
  if (builder.count === 0) return null
  const pack = builder.finish()
  const path = join(packFolder, sha256(pack))
  writeAtomically(path, pack)
  syncFolder(packFolder)
  return path
}

/**
 * The caller must hold the collector's lock. Returns the packs that stay, because they hold the only copy of a reachable
 * object and that copy is damaged.
 */
export async function repack(vault: Vault, { packs, loose }: Sources, reachable: Reachable): Promise<Pack[]> {
  const { objects } = vault
  const replaced = new Set(packs.map(({ path }) => path))
  // A copy in another pack spares saving an object, so the list must not have packs that were replaced earlier.
  objects.packs()
  const sources = [
    ...packs.map((pack) => ({ path: pack.path, hashes: hashesIn(pack) })),
    ...loose.map((hash) => ({ path: objects.loosePath(hash), hashes: [hash] })),
  ]
  const saved = new Set<string>()
  const staying = new Set<string>()

  function saveReachable({ path, hashes }: (typeof sources)[number], builder: PackBuilder): void {
    for (const hash of hashes) {
      if (!reachable.hashes.has(hash) || saved.has(hash)) continue
      if (!objects.readPacked(hash, replaced)) {
        const bytes = objects.readPacked(hash) ?? objects.readLoose(hash)
        if (!bytes || bytes.length > BLOCK_BYTES) {
          staying.add(path)
          continue
        }
        builder.add(hash, bytes)
      }
      saved.add(hash)
    }
  }

  const builder = new PackBuilder()
  const pace = pacer()
  for (const source of sources) {
    saveReachable(source, builder)
    await pace()
  }
  const merged = writePack(objects, builder)

  await vault.withExclusiveLock(() => {
    // Meanwhile, a writer may have found an unreachable object in an old pack, and referred to it instead of storing it.
    reachable.update()
    const revived = new PackBuilder()
    for (const source of sources) saveReachable(source, revived)
    // A new pack has the name of an old one if it has the same bytes.
    const written = [merged, writePack(objects, revived)]
    for (const { path } of sources) if (!staying.has(path) && !written.includes(path)) fs.rmSync(path, { force: true })
  })
  return packs.filter(({ path }) => staying.has(path))
}
