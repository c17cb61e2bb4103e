// Weighs the claims on a file at one moment against all that may have changed it unseen.
import type { FileDoubt } from '../../shared/views.ts'
import type { Candidate, Interval } from './derivation.ts'
import { type FindPossibleWrite, riskOf } from './event-index.ts'
import { type Dated, type PossibleWrite, RISK, type Risk } from './events.ts'

export interface RiskContext {
  findWrite: FindPossibleWrite
  isOneStep(a: number, b: number): boolean
}

export type Resolution =
  { candidate: Candidate; risk: Risk; doubt?: FileDoubt } | { candidate?: undefined; reason: string }

const NOT_HELD = 'The history does not hold its whole content at that moment.'

export function describeWrite({ why, by, risk }: Dated<PossibleWrite>): string {
  return why ?? `“${by.label}” ${risk === RISK.likely ? 'probably changed' : 'may have changed'} it`
}

function withDoubt(candidate: Candidate, now: number, risk: Risk, why: string): Resolution {
  const { seenAt, seenBy } = candidate.observation
  const seen = seenAt <= now ? 'last' : 'next'
  const reason =
    seen === 'last'
      ? `Last seen at “${seenBy.label}”. Since then, ${why}.`
      : `Next seen at “${seenBy.label}”. Until then, ${why}.`
  // A wrong "absent" would delete a file.
  if (!candidate.version && risk >= RISK.named)
    return { reason: `${why}, and the history does not hold it on that side.` }
  return { candidate, risk, doubt: { seen, node: seenBy.record, reason, isLikely: risk === RISK.likely } }
}

function weigh(candidate: Candidate, now: number, { findWrite, isOneStep }: RiskContext): Resolution {
  const { editedAt, observation: line } = candidate
  const { seenAt, contradiction: limit } = line
  const crossed = findWrite(seenAt, editedAt)
  if (crossed && crossed.risk >= RISK.named)
    return { reason: `${describeWrite(crossed)}, so the edits beyond that have no known base.` }
  const behind = findWrite(seenAt, now)
  const byPossibleWrites = behind
    ? withDoubt(candidate, now, behind.risk, describeWrite(behind))
    : { candidate: candidate, risk: RISK.none }
  if (!limit) return byPossibleWrites

  // The file did change before the limit. A state stands only if a graver suspicion beyond it explains that.
  const isPast = (tick: number): boolean => (limit.at > seenAt ? tick >= limit.at : tick < limit.at)
  const isExplained = (tick: number): boolean =>
    !isPast(tick) && riskOf(findWrite(seenAt, tick)) < riskOf(findWrite(tick, limit.at))
  if (!isExplained(editedAt) && (crossed || isPast(editedAt) || !isOneStep(seenAt, editedAt)))
    return { reason: `It was changed in a way that is not recorded, as “${limit.by.label}” shows.` }
  if (isExplained(now) || (!behind && !isPast(now) && isOneStep(editedAt, now))) return byPossibleWrites
  const why =
    riskOf(behind) >= RISK.named && behind ? describeWrite(behind) : 'it probably changed in a way that is not recorded'
  return withDoubt(candidate, now, RISK.likely, why)
}

/** The same text at both ends clears the way between, unless one command changed it and another may have undone that. */
function weighConfirmed(
  { forward, backward }: Interval,
  end: number,
  now: number,
  scales: RiskContext,
): Resolution | undefined {
  if (!forward) return undefined
  const behind = riskOf(scales.findWrite(forward.observation.seenAt, now))
  const ahead = riskOf(scales.findWrite(now, end))
  if (behind === RISK.likely && ahead >= RISK.named) return weigh(forward, now, scales)
  return { candidate: behind >= RISK.named && backward ? backward : forward, risk: RISK.none }
}

export function resolveInterval(interval: Interval, now: number, scales: RiskContext): Resolution {
  const confirmed = interval.confirmedAt !== undefined && weighConfirmed(interval, interval.confirmedAt, now, scales)
  if (confirmed) return confirmed
  const resolutions = [interval.forward, interval.backward].flatMap((candidate) =>
    candidate ? weigh(candidate, now, scales) : [],
  )
  const rank = (resolution: Resolution): number => (resolution.candidate ? resolution.risk : RISK.likely + 1)
  const best = resolutions.toSorted((a, b) => rank(a) - rank(b))[0]
  if (best) return best
  const write = scales.findWrite(interval.from, now)
  return {
    reason: write?.risk === RISK.likely ? `${describeWrite(write)}, and the result is not recorded.` : NOT_HELD,
  }
}
