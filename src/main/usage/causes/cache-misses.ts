// Finds the calls that paid again for a prefix that had been cached. A smaller cache read alone is no miss: the
// conversation may have been rewound or cut, or the request may not have used the cache at all.
//
// For example, a call read 80,000 tokens from the cache and wrote 2,000, so 82,000 were cached. The next call reads
// 15,000 and writes 70,000. Of those, 67,000 were written again, and 3,000 are new.
import type { CacheMiss, MissCause } from '../../../shared/cost-causes.ts'
import type { Charge } from '../../../shared/model.ts'
import { rounded } from '../../../shared/usage.ts'
import { contextSize } from '../../history/tools.ts'
import type { ModelCall, Pricer } from './model-calls.ts'

const SHORT_LIFETIME_MS = 300_000
const LONG_LIFETIME_MS = 3_600_000
/**
 * Less than this, or than this share of the cached tokens, is lost in normal use: providers cache in blocks, and agents
 * drop the last turn's thinking and reminders.
 */
const LEAST = { tokens: 2048, share: 0.05 }
/** Without a compaction, a context that shrinks below this share was cleared, and what the call writes is new. */
const CLEARED_BELOW = 0.5
/** Only Anthropic's records tell the lifetime: a write is either marked as one for an hour, or is for five minutes. */
const STATES_LIFETIME = /claude/i

/**
 * The tokens that were cached after `before` and that `charge` paid for again. A provider that reports no writes bills
 * them as plain input. Its `before` has no write either, so only what it did read from the cache counts as cached.
 */
function paidAgain(before: Charge, charge: Charge, reportsWrites: boolean): number {
  const cached = before.cacheRead + before.cacheWrite
  const tokens = Math.min(cached - charge.cacheRead, reportsWrites ? charge.cacheWrite : charge.input)
  return tokens >= Math.max(LEAST.tokens, cached * LEAST.share) ? tokens : 0
}

/** The same request, had it read `tokens` more from the cache. */
function withHit(charge: Charge, tokens: number, reportsWrites: boolean): Charge {
  const hit = { ...charge, cacheRead: charge.cacheRead + tokens }
  if (!reportsWrites) return { ...hit, input: charge.input - tokens }
  // The part of a prompt that is kept for an hour comes first, and so does the part that was cached.
  const cacheWriteHour = Math.max(0, (charge.cacheWriteHour ?? 0) - tokens)
  return { ...hit, cacheWrite: charge.cacheWrite - tokens, cacheWriteHour }
}

/** The calls after which the cache holds a write for an hour. A call that writes nothing leaves that as it was. */
function cachedForAnHour(calls: readonly ModelCall[]): Set<ModelCall | undefined> {
  const found = new Set<ModelCall | undefined>()
  for (const call of calls)
    if (call.last.cacheWrite > 0 ? call.last.cacheWriteHour : found.has(call.previous)) found.add(call)
  return found
}

/**
 * For each call, the time since the start of the last one to the same model. That one may be on a rewound branch, where
 * it keeps the shared prefix cached too.
 */
function idleTimesOf(calls: readonly ModelCall[]): Map<ModelCall, number> {
  const timed = calls.flatMap((call) => (call.node.time === null ? [] : { call, time: call.node.time }))
  const lastByModel = new Map<string | undefined, number>()
  const idleTimes = new Map<ModelCall, number>()
  for (const { call, time } of timed.sort((a, b) => a.time - b.time)) {
    idleTimes.set(call, time - (lastByModel.get(call.node.model) ?? time))
    lastByModel.set(call.node.model, time)
  }
  return idleTimes
}

function causeOf({ node, previous, followsCompaction }: ModelCall, idleMs: number, isForAnHour: boolean): MissCause {
  const from = previous?.node.model
  const to = node.model
  if (from && to && from !== to) return { cause: 'model', from, to }
  if (followsCompaction) return { cause: 'compaction' }
  const lifetimeMs = isForAnHour ? LONG_LIFETIME_MS : STATES_LIFETIME.test(to ?? '') ? SHORT_LIFETIME_MS : null
  return idleMs > (lifetimeMs ?? SHORT_LIFETIME_MS) ? { cause: 'idle', idleMs, lifetimeMs } : { cause: 'unknown' }
}

export function cacheMissesOf(calls: readonly ModelCall[], price: Pricer): CacheMiss[] {
  const modelsWith = (test: (charge: Charge) => boolean): Set<string | undefined> =>
    new Set(calls.filter(({ first, last }) => test(first) || test(last)).map(({ node }) => node.model))
  const writing = modelsWith(({ cacheWrite }) => cacheWrite > 0)
  const reading = modelsWith(({ cacheRead }) => cacheRead > 0)
  const forAnHour = cachedForAnHour(calls)
  const idleTimes = idleTimesOf(calls)
  return calls.flatMap((call) => {
    const { node, first, previous, isCopy, followsCompaction } = call
    const reportsWrites = writing.has(node.model)
    // A model that never wrote or read a cache may have none to miss.
    if (!previous || isCopy || !(reportsWrites || reading.has(node.model))) return []
    if (!followsCompaction && contextSize(first) < contextSize(previous.last) * CLEARED_BELOW) return []
    const tokens = paidAgain(previous.last, first, reportsWrites)
    if (tokens === 0) return []
    const paid = price(call, first)
    const withoutMiss = price(call, withHit(first, tokens, reportsWrites))
    const cost = paid === undefined || withoutMiss === undefined ? null : rounded(paid - withoutMiss)
    const cause = causeOf(call, idleTimes.get(call) ?? 0, forAnHour.has(previous))
    return { node: node.id, label: node.label, time: node.time, tokens, cost, ...cause }
  })
}
