// A bounded search for stores at or below a path.
import { join } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import type { Codec, Place, Store } from '../codecs/codec.ts'
import { isFolder, namesIn, realPath } from '../io/files.ts'

export const SEARCH_LIMITS = { depth: 8, folders: 50_000 } as const

const SKIPPED = new Set(['node_modules', '.git', '.venv', '__pycache__', '.cache', '.npm', '.cargo', '.rustup'])
const SYSTEM_FOLDERS = new Set(['/proc', '/sys', '/dev'])
const TIME_SLICE_MS = 20

export interface Discovery {
  stores: Store[]
  /** A limit was reached, so there may be more stores. */
  cutShort: boolean
}

export interface DiscoverOptions {
  signal?: AbortSignal
  limits?: { depth: number; folders: number }
  onProgress?(folders: number, stores: number): void
}

/** Returns null if the path is missing or inaccessible, including when it is deleted during this call. */
export function placeAt(path: string): Place | null {
  try {
    const real = realPath(path)
    return { path: real, names: isFolder(real) ? new Set(namesIn(real)) : null }
  } catch {
    return null
  }
}

/**
 * Searches breadth first, so that a limit or a cancellation skips only the deepest folders. A cancelled search returns
 * what it has found.
 */
export async function discover(
  codecs: readonly Codec[],
  start: Place,
  { signal, limits = SEARCH_LIMITS, onProgress }: DiscoverOptions = {},
): Promise<Discovery> {
  const stores: Store[] = []
  const seen = new Set([start.path])
  const queue = [{ place: { ...start, chosen: true } as Place, depth: 0 }]
  let cutShort = false
  let visited = 0
  let sliceEndsAt = performance.now() + TIME_SLICE_MS

  const isStore = (place: Place): boolean => {
    const found = codecs.flatMap((codec) => codec.detect(place) ?? [])
    stores.push(...found)
    return found.length > 0
  }

  for (const { place, depth } of queue) {
    visited++
    for (const name of isStore(place) ? [] : (place.names ?? [])) {
      if (performance.now() > sliceEndsAt) {
        onProgress?.(visited, stores.length)
        await setImmediate()
        sliceEndsAt = performance.now() + TIME_SLICE_MS
      }
      if (signal?.aborted) return { stores, cutShort: true }
      const child = SKIPPED.has(name) ? null : placeAt(join(place.path, name))
      if (!child || seen.has(child.path) || SYSTEM_FOLDERS.has(child.path)) continue
      if (!child.names) {
        if (isStore(child)) seen.add(child.path)
      } else if (depth >= limits.depth || queue.length >= limits.folders) {
        cutShort = true
      } else {
        seen.add(child.path)
        queue.push({ place: child, depth: depth + 1 })
      }
    }
  }
  return { stores, cutShort }
}
