import { type FileEvent, type PossibleWrite, RISK } from './events.ts'

/** What a command in the background casts on each step. It may act at any moment, but at each is less likely to have. */
export function backgroundRisk(events: readonly FileEvent[], label: string): PossibleWrite[] {
  const why = `“${label}”, which ran in the background, may have changed it`
  return events.flatMap((each) =>
    each.type === 'possible-write' && each.risk >= RISK.named
      ? { ...each, risk: each.risk === RISK.likely ? RISK.named : RISK.possible, why }
      : [],
  )
}
