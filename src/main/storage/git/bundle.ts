// A bundle is a list of refs and then a pack. It has no index, so one is made by hashing every object.
import { confined, stampOf } from '../../io/files.ts'
import { pacer } from '../../io/pacing.ts'
import { PagedFile } from '../../io/paged-file.ts'
import { oidOf } from './object.ts'
import type { ObjectSource } from './objects.ts'
import { Pack } from './pack.ts'
import { entryAt, inflateEntry } from './pack-entries.ts'
import { BUNDLE_HEADER_BYTES, parseBundleHeader } from './refs.ts'

const PACK_HEADER_BYTES = 12

interface Indexed {
  pack: Pack
  offsets: Map<string, number>
  /** The first reason why an object may be lacking in `offsets`. */
  damage: unknown
}

interface Scanned {
  whole: { oid: string; offset: number }[]
  /** The offsets of the deltas, by the offset or hash of their base. */
  deltas: Map<number | string, number[]>
  damage: unknown
}

/** Only the end of one entry tells where the next starts, so damage ends the scan. */
async function scan(file: PagedFile, start: number): Promise<Scanned> {
  const header = file.read(start, PACK_HEADER_BYTES)
  if (header.length < PACK_HEADER_BYTES || header.toString('latin1', 0, 4) !== 'PACK')
    throw new Error('the bundle contains no pack')
  const scanned: Scanned = { whole: [], deltas: new Map(), damage: null }
  const pace = pacer()
  try {
    for (let left = header.readUInt32BE(8), offset = start + PACK_HEADER_BYTES; left > 0; left--) {
      const entry = entryAt(file, offset)
      const { bytes, end } = inflateEntry(file, entry)
      if ('type' in entry) scanned.whole.push({ oid: oidOf({ type: entry.type, content: bytes }), offset })
      else if (scanned.deltas.has(entry.base)) scanned.deltas.get(entry.base)?.push(offset)
      else scanned.deltas.set(entry.base, [offset])
      offset = end
      await pace()
    }
  } catch (error) {
    scanned.damage = error
  }
  return scanned
}

/** A delta on an object that the bundle leaves to its receiver is never reached, and so counts as missing. */
async function index(path: string): Promise<Indexed> {
  const file = new PagedFile(path)
  const header = parseBundleHeader(file.read(0, BUNDLE_HEADER_BYTES))
  if (!header) throw new Error('the bundle has no header')
  const { whole, deltas, damage } = await scan(file, header.packOffset)
  const offsets = new Map<string, number>()
  const indexed: Indexed = { pack: new Pack(file, (oid) => offsets.get(oid)), offsets, damage }

  /** Gives the deltas that can now be built. */
  const add = (oid: string, offset: number): number[] => {
    if (!offsets.has(oid)) offsets.set(oid, offset)
    const ready = [offset, oid].flatMap((base) => deltas.get(base) ?? [])
    deltas.delete(oid)
    return ready
  }
  const pace = pacer()
  // Depth first, so that each base is still in the cache.
  const waiting = whole.flatMap(({ oid, offset }) => add(oid, offset))
  for (let offset = waiting.pop(); offset !== undefined; offset = waiting.pop()) {
    try {
      for (const delta of add(oidOf(await indexed.pack.at(offset)), offset)) waiting.push(delta)
    } catch (error) {
      indexed.damage ??= error
    }
    await pace()
  }
  return indexed
}

export function bundleSource(root: string, name: string): ObjectSource {
  let latest: { path: string; stamp: string; indexed: Promise<Indexed> } | undefined
  return {
    async read(oid) {
      const path = latest?.path ?? confined(root, name)
      const stamp = stampOf(path)
      // A new bundle may take the old one's name while a history is open.
      if (latest?.stamp !== stamp) latest = { path, stamp, indexed: index(confined(root, name)) }
      const { pack, offsets, damage } = await latest.indexed
      const offset = offsets.get(oid)
      if (offset === undefined && damage) throw damage
      return offset === undefined ? null : pack.at(offset)
    },
  }
}
