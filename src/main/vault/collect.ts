// Garbage collection: removes the objects that nothing refers to, while other processes may be writing.
import fs from 'node:fs'
import { basename } from 'node:path'
import { filesAt, lstatOf } from '../io/files.ts'
import { TEMPORARY } from './disk.ts'
import { readVerified } from './objects.ts'
import type { Pack } from './pack.ts'
import type { Vault } from './vault.ts'

const REMOVALS_PER_LOCK = 2000
const ABANDONED_AFTER_MS = 3_600_000

/**
 * Adds every object that is reachable from one kind of root to `live`. It is called repeatedly with the same set, and
 * should then follow only new roots. If a root cannot be followed, it throws, which stops the collection.
 */
export type MarkReachable = (live: Set<string>) => void

/** `slack` is the fraction of a pack's objects that may be unreachable before the pack is rewritten. */
export async function collect(vault: Vault, markers: readonly MarkReachable[], slack: number): Promise<void> {
  const { objects } = vault
  const live = new Set<string>()
  const mark = (): void => {
    for (const markReachable of markers) markReachable(live)
  }
  mark()

  const dead = objects.looseHashes().filter((hash) => !live.has(hash))
  while (dead.length > 0) {
    await vault.withExclusiveLock(() => {
      mark()
      for (const hash of dead.splice(0, REMOVALS_PER_LOCK))
        if (!live.has(hash)) fs.rmSync(objects.loosePath(hash), { force: true })
    })
  }

  const isWasteful = (pack: Pack): boolean =>
    pack.entries().filter(({ hash }) => !live.has(hash)).length > slack * pack.count
  for (const pack of objects.packs().filter(isWasteful)) {
    await vault.withExclusiveLock((writer) => {
      mark()
      if (!isWasteful(pack)) return
      const wanted = pack.entries().filter(({ hash }) => live.has(hash))
      wanted.sort((a, b) => a.blockStart - b.blockStart || a.offset - b.offset)
      const copies = wanted.map((entry) => [entry.hash, readVerified(entry.hash, () => pack.read(entry))] as const)
      // A damaged pack is left as it is, so that `verify` can report it.
      if (!copies.every((copy): copy is [string, Buffer] => copy[1] !== null)) return
      if (copies.length > 0) writer.writePack(copies as [string, Buffer][])
      fs.rmSync(pack.path, { force: true })
    })
  }

  for (const path of filesAt(vault.folder).filter((each) => basename(each).startsWith(TEMPORARY)))
    if (Date.now() - (lstatOf(path)?.mtimeMs ?? 0) > ABANDONED_AFTER_MS) fs.rmSync(path, { force: true })
}
