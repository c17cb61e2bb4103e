// Weighs the claims on a file at one moment against all that may have changed it unseen.
import type { FileDoubt } from '../../../shared/views.ts'
import type { Claim, Gap } from './derivation.ts'
import { type Dated, RISK, type Risk, type Suspicion } from './evidence.ts'
import { riskOf, type Suspect } from './ledger.ts'

export interface Scales {
  suspect: Suspect
  isOneStep(a: number, b: number): boolean
}

export type Verdict = { claim: Claim; risk: Risk; doubt?: FileDoubt } | { claim?: undefined; reason: string }

const NOT_HELD = 'The history does not hold its whole content at that moment.'

export function blamed({ why, by, risk }: Dated<Suspicion>): string {
  return why ?? `“${by.label}” ${risk === RISK.likely ? 'probably changed' : 'may have changed'} it`
}

function doubted(claim: Claim, now: number, risk: Risk, why: string): Verdict {
  const { seenAt, seenBy } = claim.line
  const seen = seenAt <= now ? 'last' : 'next'
  const reason =
    seen === 'last'
      ? `Last seen at “${seenBy.label}”. Since then, ${why}.`
      : `Next seen at “${seenBy.label}”. Until then, ${why}.`
  // A wrong "absent" would delete a file.
  if (!claim.version && risk >= RISK.named) return { reason: `${why}, and the history does not hold it on that side.` }
  return { claim, risk, doubt: { seen, node: seenBy.record, reason, isLikely: risk === RISK.likely } }
}

function weigh(claim: Claim, now: number, { suspect, isOneStep }: Scales): Verdict {
  const { editedAt, line } = claim
  const { seenAt, limit } = line
  const crossed = suspect(seenAt, editedAt)
  if (crossed && crossed.risk >= RISK.named)
    return { reason: `${blamed(crossed)}, so the edits beyond that have no known base.` }
  const behind = suspect(seenAt, now)
  const asSuspected = behind ? doubted(claim, now, behind.risk, blamed(behind)) : { claim, risk: RISK.none }
  if (!limit) return asSuspected

  // The file did change before the limit. A state stands only if a graver suspicion beyond it explains that.
  const isPast = (tick: number): boolean => (limit.at > seenAt ? tick >= limit.at : tick < limit.at)
  const isExplained = (tick: number): boolean =>
    !isPast(tick) && riskOf(suspect(seenAt, tick)) < riskOf(suspect(tick, limit.at))
  if (!isExplained(editedAt) && (crossed || isPast(editedAt) || !isOneStep(seenAt, editedAt)))
    return { reason: `It was changed in a way that is not recorded, as “${limit.by.label}” shows.` }
  if (isExplained(now) || (!behind && !isPast(now) && isOneStep(editedAt, now))) return asSuspected
  const why =
    riskOf(behind) >= RISK.named && behind ? blamed(behind) : 'it probably changed in a way that is not recorded'
  return doubted(claim, now, RISK.likely, why)
}

/** The same text at both ends clears the way between, unless one command changed it and another may have undone that. */
function weighConfirmed({ forward, backward }: Gap, end: number, now: number, scales: Scales): Verdict | undefined {
  if (!forward) return undefined
  const [behind, ahead] = [riskOf(scales.suspect(forward.line.seenAt, now)), riskOf(scales.suspect(now, end))]
  if (behind === RISK.likely && ahead >= RISK.named) return weigh(forward, now, scales)
  return { claim: behind >= RISK.named && backward ? backward : forward, risk: RISK.none }
}

export function verdictOn(gap: Gap, now: number, scales: Scales): Verdict {
  const confirmed = gap.confirmedAt !== undefined && weighConfirmed(gap, gap.confirmedAt, now, scales)
  if (confirmed) return confirmed
  const verdicts = [gap.forward, gap.backward].flatMap((claim) => (claim ? weigh(claim, now, scales) : []))
  const rank = (verdict: Verdict): number => (verdict.claim ? verdict.risk : RISK.likely + 1)
  const best = verdicts.toSorted((a, b) => rank(a) - rank(b))[0]
  if (best) return best
  const suspicion = scales.suspect(gap.from, now)
  return {
    reason: suspicion?.risk === RISK.likely ? `${blamed(suspicion)}, and the result is not recorded.` : NOT_HELD,
  }
}
