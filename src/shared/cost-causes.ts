// Why a history cost what it did, the same for the window and the commands.
import { compactNumber, counted, formatDuration } from './format.ts'
import { formatDollars } from './usage.ts'

/** A tool call's result that took much of the context. */
export interface LargeResult {
  node: string
  /** The tool call's id. */
  call: string
  label: string
  tokens: number
  /** The model calls that read it, up to the next compaction. */
  readBy: number
  /** Its share of what those calls paid for their input. Null without a price. */
  cost: number | null
}

export type MissCause =
  /** `lifetimeMs` is null for a provider whose records do not say how long it keeps a cache. */
  | { cause: 'idle'; idleMs: number; lifetimeMs: number | null }
  | { cause: 'model'; from: string; to: string }
  | { cause: 'compaction' | 'unknown' }

/** A model call that paid again for tokens that had been in the cache. */
export type CacheMiss = MissCause & {
  node: string
  label: string
  time: number | null
  tokens: number
  /** What the call cost more than it would have with a hit. Null without a price. */
  cost: number | null
}

export interface CostCauses {
  /** Largest first. */
  largestResults: LargeResult[]
  /** In the history's order. */
  cacheMisses: CacheMiss[]
}

export const OVERLAP_NOTE = 'The two lists overlap, because a miss pays again for the results too.'

export const describeTokenCount = (tokens: number): string => `${compactNumber(tokens)} tokens`

export function describeCause(miss: MissCause): string {
  switch (miss.cause) {
    case 'idle': {
      const idle = `Idle for ${formatDuration(miss.idleMs).replace(/ 0 (s|min)$/, '')}`
      if (miss.lifetimeMs === null) return idle
      return `${idle}, past the cache’s ${miss.lifetimeMs < 3_600_000 ? '5 minutes' : '1 hour'}`
    }
    case 'model':
      return `Model switch from ${miss.from} to ${miss.to}`
    case 'compaction':
      return 'Compaction'
    case 'unknown':
      return 'Unknown cause'
  }
}

/** Such as "3 cache misses cost $1.20". A "+" means that some have no price. */
export function describeMisses(misses: readonly CacheMiss[]): string {
  if (misses.length === 0) return 'No cache misses'
  const count = counted(misses.length, 'cache miss', 'cache misses')
  const costs = misses.flatMap(({ cost }) => cost ?? [])
  if (costs.length === 0) return count
  const total = costs.reduce((sum, cost) => sum + cost, 0)
  return `${count} cost ${formatDollars(total)}${costs.length < misses.length ? '+' : ''}`
}
