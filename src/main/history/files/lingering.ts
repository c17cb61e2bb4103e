import { type Evidence, RISK, type Suspicion } from './evidence.ts'

/** What a command in the background casts on each step. It may act at any moment, but at each is less likely to have. */
export function lingering(evidence: readonly Evidence[], label: string): Suspicion[] {
  const why = `“${label}”, which ran in the background, may have changed it`
  return evidence.flatMap((each) =>
    each.type === 'suspicion' && each.risk >= RISK.named
      ? { ...each, risk: each.risk === RISK.likely ? RISK.named : RISK.possible, why }
      : [],
  )
}
