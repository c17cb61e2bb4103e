// A bounded search for stores at or below a path.
import { realpathSync } from 'node:fs'
import { join } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import type { Codec, Place, Store } from '../codecs/codec.ts'
import { isFolder, namesIn, statOf } from '../codecs/common/files.ts'

export const SEARCH_LIMITS = { depth: 8, folders: 50_000 } as const

const SKIPPED = new Set(['node_modules', '.git', '.venv', '__pycache__', '.cache', '.npm', '.cargo', '.rustup'])
const SYSTEM_FOLDERS = new Set(['/proc', '/sys', '/dev'])
const FOLDERS_PER_TURN = 100

export interface Discovery {
  stores: Store[]
  /** A limit was reached, so there may be more. */
  cutShort: boolean
}

export interface DiscoverOptions {
  signal?: AbortSignal
  onProgress?(folders: number, stores: number): void
}

/** Null for a path that does not exist. */
export function placeAt(path: string): Place | null {
  if (!statOf(path)) return null
  return { path: realpathSync.native(path), names: isFolder(path) ? new Set(namesIn(path)) : null }
}

/** Breadth first, so that a limit or a cancel costs the deepest folders. A cancel keeps what was found. */
export async function discover(
  codecs: readonly Codec[],
  start: Place,
  options: DiscoverOptions = {},
): Promise<Discovery> {
  const stores: Store[] = []
  const seen = new Set([start.path])
  const queue = [{ place: { ...start, chosen: true } as Place, depth: 0 }]
  let cutShort = false
  let visited = 0

  const isStore = (place: Place): boolean => {
    const found = codecs.flatMap((codec) => codec.detect(place) ?? [])
    stores.push(...found)
    return found.length > 0
  }

  for (const { place, depth } of queue) {
    if (options.signal?.aborted) return { stores, cutShort: true }
    if (isStore(place)) continue
    for (const name of place.names ?? []) {
      const child = SKIPPED.has(name) ? null : placeAt(join(place.path, name))
      if (!child || seen.has(child.path) || SYSTEM_FOLDERS.has(child.path)) continue
      if (!child.names) {
        isStore(child)
      } else if (depth >= SEARCH_LIMITS.depth || queue.length >= SEARCH_LIMITS.folders) {
        cutShort = true
      } else {
        seen.add(child.path)
        queue.push({ place: child, depth: depth + 1 })
      }
    }
    if (++visited % FOLDERS_PER_TURN === 0) {
      options.onProgress?.(visited, stores.length)
      await setImmediate()
    }
  }
  return { stores, cutShort }
}
