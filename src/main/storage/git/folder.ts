// The objects of a repository's folder, loose or in packs. Its configuration and alternates are never read.
import { join } from 'node:path'
import { inflateSync } from 'node:zlib'
import { codeOf } from '../../../shared/errors.ts'
import { confined, filesAt, namesIn, readBytes, statOf } from '../../io/files.ts'
import { inMib, LIMITS } from '../../io/limits.ts'
import { paced, type Work } from '../../io/pacing.ts'
import { PagedFile } from '../../io/paged-file.ts'
import type { GitObject } from './object.ts'
import type { ObjectSource } from './objects.ts'
import { Pack } from './pack.ts'
import { indexIn, type PackIndex } from './pack-index.ts'

interface IndexedPack extends PackIndex {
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

export interface ObjectFolder extends ObjectSource {
  reading(oid: string): Work<GitObject | null>
  /** By the packs that are known already, which costs no look at the disk. */
  isPacked(oid: string): boolean
  has(oid: string): boolean
  /** The objects of any type whose hash begins with these hex digits, of which there are at least two. */
  startingWith(prefix: string): string[]
  /** The files that reading it takes: itself where it is loose, else its packs with their indexes. */
  filesOf(oid: string): string[]
}

export function folderSource(root: string, gitdir: string): ObjectSource {
  return objectFolder(root, join(gitdir, 'objects'))
}

/** `objects` is a route from `root`, which no read leaves. */
export function objectFolder(root: string, objects: string): ObjectFolder {
  const packFolder = join(objects, 'pack')
  const looseOf = (oid: string): string => join(objects, oid.slice(0, 2), oid.slice(2))
  /** By the name of the index. */
  const packs = new Map<string, IndexedPack | Error>()

  function openPack(index: string): IndexedPack | Error {
    try {
      const { offsetOf, startingWith } = indexIn(new PagedFile(confined(root, packFolder, index)))
      let pack: Pack | undefined
      const open = (): Pack =>
        new Pack(new PagedFile(confined(root, packFolder, index.replace(/idx$/, 'pack'))), offsetOf)
      return { offsetOf, startingWith, pack: () => (pack ??= open()) }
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
  function* packed(oid: string): Work<GitObject | { damage: unknown }> {
    let damage: unknown = null
    for (const each of packs.values()) {
      try {
        if (each instanceof Error) damage ??= each
        else {
          const offset = each.offsetOf(oid)
          if (offset !== undefined) return yield* each.pack().building(offset)
        }
      } catch (error) {
        damage = error
      }
    }
    return { damage }
  }

  function* reading(oid: string): Work<GitObject | null> {
    const known = yield* packed(oid)
    if ('content' in known) return known
    if (statOf(join(root, looseOf(oid)))) return readLoose(confined(root, looseOf(oid)))
    // A `git gc` may replace the packs while a history is open.
    findPacks()
    const found = yield* packed(oid)
    if ('content' in found) return found
    if (found.damage) throw found.damage
    return null
  }

  function indexesOf(oid: string): string[] {
    return [...packs].flatMap(([name, each]) => {
      try {
        return each instanceof Error || each.offsetOf(oid) === undefined ? [] : name
      } catch {
        return []
      }
    })
  }

  const isPacked = (oid: string): boolean => indexesOf(oid).length > 0

  function filesOf(oid: string): string[] {
    if (!isPacked(oid))
      return statOf(join(root, looseOf(oid))) ? filesAt(root, looseOf(oid)) : has(oid) ? filesOf(oid) : []
    return indexesOf(oid).flatMap((name) =>
      [name, name.replace(/idx$/, 'pack')].map((each) => join(root, packFolder, each)),
    )
  }

  function has(oid: string): boolean {
    if (statOf(join(root, looseOf(oid)))) return true
    findPacks()
    return isPacked(oid)
  }

  function startingWith(prefix: string): string[] {
    findPacks()
    const folder = prefix.slice(0, 2)
    const loose = namesIn(join(root, objects, folder)).map((name) => folder + name)
    const inPacks = [...packs.values()].flatMap((each) => (each instanceof Error ? [] : each.startingWith(prefix)))
    return [...new Set([...loose.filter((oid) => oid.startsWith(prefix)), ...inPacks])]
  }

  return { read: (oid) => paced(reading(oid)), reading, isPacked, has, startingWith, filesOf }
}
