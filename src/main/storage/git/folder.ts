// The objects of a repository's folder, loose or in packs. Its configuration and alternates are never read.
import { join } from 'node:path'
import { inflateSync } from 'node:zlib'
import { codeOf } from '../../../shared/errors.ts'
import { confined, namesIn, readBytes, statOf } from '../../io/files.ts'
import { inMib, LIMITS } from '../../io/limits.ts'
import { PagedFile } from '../../io/paged-file.ts'
import type { GitObject } from './object.ts'
import type { ObjectSource } from './objects.ts'
import { type OffsetOf, Pack } from './pack.ts'
import { indexIn } from './pack-index.ts'

interface IndexedPack {
  offsetOf: OffsetOf
  /** Opened once an object in it is wanted. */
  pack(): Pack
}

function readLoose(path: string): GitObject {
  try {
    const wrapped = inflateSync(readBytes(path), { maxOutputLength: LIMITS.fileBytes })
    return {
      type: wrapped.toString('latin1', 0, wrapped.indexOf(' ')),
      content: wrapped.subarray(wrapped.indexOf(0) + 1),
    }
  } catch (error) {
    if (codeOf(error) !== 'ERR_BUFFER_TOO_LARGE') throw error
    throw new Error(`it inflates past the limit of ${inMib(LIMITS.fileBytes)}`)
  }
}

export function folderSource(root: string, gitdir: string): ObjectSource {
  const packFolder = join(gitdir, 'objects', 'pack')
  /** By the name of the index. */
  const packs = new Map<string, IndexedPack | Error>()

  function openPack(index: string): IndexedPack | Error {
    try {
      const offsetOf = indexIn(new PagedFile(confined(root, packFolder, index)))
      let pack: Pack | undefined
      const open = (): Pack =>
        new Pack(new PagedFile(confined(root, packFolder, index.replace(/idx$/, 'pack'))), offsetOf)
      return { offsetOf, pack: () => (pack ??= open()) }
    } catch (error) {
      return new Error(`the index ${index} is damaged`, { cause: error })
    }
  }

  function findPacks(): void {
    const indexes = namesIn(join(root, packFolder)).filter((name) => name.endsWith('.idx'))
    for (const name of packs.keys()) if (!indexes.includes(name)) packs.delete(name)
    for (const name of indexes) if (!packs.has(name)) packs.set(name, openPack(name))
  }

  /** From the first pack that can give it. Else the damage that may be why none can, or null. */
  async function packed(oid: string): Promise<GitObject | { damage: unknown }> {
    let damage: unknown = null
    for (const each of packs.values()) {
      try {
        if (each instanceof Error) damage ??= each
        else {
          const offset = each.offsetOf(oid)
          if (offset !== undefined) return await each.pack().at(offset)
        }
      } catch (error) {
        damage = error
      }
    }
    return { damage }
  }

  return {
    async read(oid) {
      const loose = join(gitdir, 'objects', oid.slice(0, 2), oid.slice(2))
      if (statOf(join(root, loose))) return readLoose(confined(root, loose))
      const known = await packed(oid)
      if ('content' in known) return known
      // A `git gc` may replace the packs while a history is open.
      findPacks()
      const found = await packed(oid)
      if ('content' in found) return found
      if (found.damage) throw found.damage
      return null
    },
  }
}
