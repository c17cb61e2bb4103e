// Works out how much of the vault each recording or kept history takes, without walking all of them each time.
//
// A full measurement counts each object for the first owner that reaches it, and is cached. Later, an owner whose stamp
// has changed is charged only for the objects written since. That misses an old object which it is the first to reach,
// and still counts one that it has dropped, so every garbage collection measures afresh.
import { Refusal } from '../../shared/errors.ts'
import { pacer } from '../io/pacing.ts'
import { readCache, writeCache } from './caches.ts'
import type { Vault } from './vault.ts'

export interface Counter {
  /** Whether the object was there at the last measurement, and so was everything that it refers to. */
  isOld(hash: string): boolean
  count(hash: string): void
}

export interface Owner<Facts> {
  key: string
  stamp: string
  /** `facts` is plain JSON, to be cached with the size. `walk` may throw a `Refusal` where the vault is damaged. */
  read(): { facts: Facts; walk(counter: Counter): void }
}

export interface Measured<Facts> {
  key: string
  stamp: string
  bytes: number
  facts: Facts
}

interface Measurement<Facts> {
  time: number
  owners: Measured<Facts>[]
}

/** The result is in the order of `owners`. With `cacheName` null, nothing is read from a cache or written to one. */
export async function measure<Facts>(
  vault: Vault,
  cacheName: string | null,
  owners: readonly Owner<Facts>[],
  afresh = false,
): Promise<Measured<Facts>[]> {
  const time = Date.now()
  const keys = new Set(owners.map(({ key }) => key))
  const cached = cacheName && !afresh ? readCache<Measurement<Facts>>(vault, cacheName) : undefined
  // The objects of an owner that has gone may now count for another.
  const last = cached && cached.time <= time && cached.owners.every(({ key }) => keys.has(key)) ? cached : undefined
  const known = new Map(last?.owners.map((owner) => [owner.key, owner]))
  const since = last?.time ?? -Infinity
  const counted = new Set<string>()
  const pace = pacer()
  const measured: Measured<Facts>[] = []
  let hasChanged = !last
  for (const { key, stamp, read } of owners) {
    const earlier = known.get(key)
    if (earlier?.stamp === stamp) {
      measured.push(earlier)
      continue
    }
    const { facts, walk } = read()
    let bytes = earlier?.bytes ?? 0
    try {
      walk({
        isOld: (hash) => last !== undefined && (vault.objects.stat(hash)?.writtenAt ?? Infinity) < since,
        count(hash) {
          const stored = counted.has(hash) ? null : vault.objects.stat(hash)
          if (stored && stored.writtenAt >= since) bytes += stored.bytes
          counted.add(hash)
        },
      })
    } catch (error) {
      if (!(error instanceof Refusal)) throw error
    }
    measured.push({ key, stamp, bytes: Math.round(bytes), facts })
    hasChanged = true
    await pace()
  }
  if (cacheName && hasChanged) writeCache(vault, cacheName, { time, owners: measured })
  return measured
}
