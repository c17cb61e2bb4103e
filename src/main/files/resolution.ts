// Decides which version a file had at one moment, and how certain that is.
//
// The derivation offers up to two candidates: one carried forward from the previous observation, and one carried back
// from the next. Each has the risk of the possible writes between its observation and the moment. The lower risk wins,
// and the forward candidate wins a tie. For example:
//
//   read "a"   (1)   `sed -i … file`   (2)   `npm test`   (3)   read "b"
//
// At (1) the file is "a" and at (3) it is "b", both without doubt. At (2) it is "b" with a doubt, because `npm test` is
// less likely to have changed it than `sed`.
import type { FileDoubt } from '../../shared/views.ts'
import type { Candidate, Interval } from './derivation.ts'
import { type FindPossibleWrite, riskOf } from './event-index.ts'
import { type Dated, type PossibleWrite, RISK, type Risk } from './events.ts'

export interface RiskContext {
  findWrite: FindPossibleWrite
  isOneStep(a: number, b: number): boolean
}

export type Resolution =
  | { candidate: Candidate; risk: Risk; doubt?: FileDoubt; isReplayed?: boolean }
  | { candidate?: undefined; reason: string }

const NOT_HELD = 'The file’s full content at that moment is not recorded.'
const OTHER_COMMIT = 'Git had checked out the files of another commit, and their content is not recorded.'

function describeWrite({ why, by, risk }: Dated<PossibleWrite>): string {
  return why ?? `“${by.label}” ${risk === RISK.likely ? 'probably changed' : 'may have changed'} it`
}

function withDoubt(candidate: Candidate, now: number, risk: Risk, why: string): Resolution {
  const { seenAt, seenBy } = candidate.observation
  const seen = seenAt <= now ? 'last' : 'next'
  const reason =
    seen === 'last'
      ? `The file was last recorded at “${seenBy.label}”. Since then, ${why}.`
      : `The file was next recorded at “${seenBy.label}”. Until then, ${why}.`
  // A wrong "absent" would delete a file.
  if (!candidate.version && risk >= RISK.named)
    return { reason: `${why}, and its content at that moment is not recorded.` }
  const isLikely = risk === RISK.likely
  return { candidate, risk, doubt: { seen, node: seenBy.record, reason, isLikely, isGuess: risk >= RISK.named } }
}

/** Whether the riskiest writes between two ticks include a git command that brings in the files of a commit. */
function hasCheckout(findWrite: FindPossibleWrite, a: number, b: number): boolean {
  const to = Math.max(a, b)
  let write = findWrite(Math.min(a, b), to)
  while (write && write.risk >= RISK.named && !write.git) write = findWrite(write.at, to)
  return write?.git !== undefined
}

/** Rates one candidate for the tick `now`: certain, in doubt, or rejected with a reason. */
function resolveCandidate(candidate: Candidate, now: number, { findWrite, isOneStep }: RiskContext): Resolution {
  const { editedAt, observation } = candidate
  const { seenAt, contradiction, carriedAcross } = observation
  // A write that names the file, between the observation and the last edit, means that the edits may have had another
  // base.
  const writeAmongEdits = findWrite(seenAt, editedAt)
  if (writeAmongEdits && writeAmongEdits.risk >= RISK.named)
    return { reason: `${describeWrite(writeAmongEdits)}, so its content cannot be rebuilt from the recorded edits.` }
  if (hasCheckout(findWrite, seenAt, now) && hasCheckout(findWrite, now, seenAt <= now ? Infinity : 0))
    return { reason: OTHER_COMMIT }
  const behind = findWrite(seenAt, now) ?? carriedAcross
  const byPossibleWrites = behind
    ? withDoubt(candidate, now, behind.risk, describeWrite(behind))
    : { candidate, risk: RISK.none }
  if (!contradiction) return byPossibleWrites

  // The file certainly changed, unrecorded, somewhere between the observation and the contradiction. A tick is taken to
  // be on the observation's side of that change only if the riskiest possible write lies between the tick and the
  // contradiction (`isExplained`), or if the tick is in the same step with no possible write in between. The candidate
  // is rejected if its last edit fails this test, and is in doubt if only `now` does.
  const isPast = (tick: number): boolean =>
    contradiction.at > seenAt ? tick >= contradiction.at : tick < contradiction.at
  const isExplained = (tick: number): boolean =>
    !isPast(tick) && riskOf(findWrite(seenAt, tick)) < riskOf(findWrite(tick, contradiction.at))
  if (!isExplained(editedAt) && (writeAmongEdits || isPast(editedAt) || !isOneStep(seenAt, editedAt)))
    return { reason: `The file was changed in a way that is not recorded, as “${contradiction.by.label}” shows.` }
  if (isExplained(now) || (!behind && !isPast(now) && isOneStep(editedAt, now))) return byPossibleWrites
  const why =
    riskOf(behind) >= RISK.named && behind ? describeWrite(behind) : 'it probably changed in a way that is not recorded'
  return withDoubt(candidate, now, RISK.likely, why)
}

/**
 * Resolves an interval whose forward candidate leads to exactly the content observed at the tick `end`. The possible
 * writes in between are then ignored, unless one before `now` probably changed the file and one after `now` may have
 * undone that, as with `git stash` and `git stash pop`.
 */
function resolveConfirmed(
  { forward, backward }: Interval,
  end: number,
  now: number,
  context: RiskContext,
): Resolution | undefined {
  if (!forward) return undefined
  const behind = riskOf(context.findWrite(forward.observation.seenAt, now))
  const ahead = riskOf(context.findWrite(now, end))
  if (ahead >= RISK.named && hasCheckout(context.findWrite, forward.observation.seenAt, now))
    return { reason: OTHER_COMMIT }
  if (behind === RISK.likely && ahead >= RISK.named) return resolveCandidate(forward, now, context)
  return { candidate: behind >= RISK.named && backward ? backward : forward, risk: RISK.none }
}

/**
 * Whether edits were replayed on a text that may have changed unseen, giving one that the file may never have had. That
 * is so across a possible write. A person can also edit between any two steps without leaving a record, so only the
 * edits of one step are trusted beyond an observation.
 */
export function isReplayed({ observation, firstEditAt, editedAt }: Candidate, context: RiskContext): boolean {
  if (firstEditAt === undefined) return observation.isReplayed === true
  const write = context.findWrite(observation.seenAt, editedAt) ?? observation.carriedAcross
  return write !== undefined || observation.isReplayed === true || !context.isOneStep(firstEditAt, editedAt)
}

/** `interval` must contain the tick `now`. */
export function resolveInterval(interval: Interval, now: number, context: RiskContext): Resolution {
  const confirmed = interval.confirmedAt !== undefined && resolveConfirmed(interval, interval.confirmedAt, now, context)
  if (confirmed) return confirmed
  const resolutions = [interval.forward, interval.backward].flatMap((candidate) =>
    candidate ? resolveCandidate(candidate, now, context) : [],
  )
  const rank = (resolution: Resolution): number => (resolution.candidate ? resolution.risk : RISK.likely + 1)
  const best = resolutions.toSorted((a, b) => rank(a) - rank(b))[0]
  // A script may have made the file that was later committed, so that version is no guess at what came before.
  if (best?.candidate?.observation.isCommitted && best.doubt?.seen === 'next' && !interval.forward)
    return { reason: NOT_HELD }
  if (best) return best.candidate ? { ...best, isReplayed: isReplayed(best.candidate, context) } : best
  const write = context.findWrite(interval.from, now)
  return {
    reason: write?.risk === RISK.likely ? `${describeWrite(write)}, and the result is not recorded.` : NOT_HELD,
  }
}
