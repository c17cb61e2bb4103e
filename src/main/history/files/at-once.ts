// Calls that ran at the same time. Their order on the disk is not recorded, so what one of them shows holds only as far
// as the others left the file alone. Edit tools queue for a file, and so keep their order among themselves.
import { pathKey, selfAndFolders } from '../paths.ts'
import { type Evidence, RISK, type Risk } from './evidence.ts'
import type { Act } from './scenes.ts'

function riskFrom(evidence: Evidence, path: string): Risk {
  if (!selfAndFolders(pathKey(path)).includes(pathKey(evidence.path))) return RISK.none
  if (evidence.type !== 'suspicion') return ['change', 'removal'].includes(evidence.type) ? RISK.likely : RISK.none
  return `${path}/`.includes(`${evidence.suffix ?? ''}/`) ? evidence.risk : RISK.none
}

function gravest(rivals: readonly Act[], path: string): { risk: Risk; label: string } {
  let worst: { risk: Risk; label: string } = { risk: RISK.none, label: '' }
  for (const { evidence, label } of rivals) {
    for (const each of evidence) if (riskFrom(each, path) > worst.risk) worst = { risk: riskFrom(each, path), label }
  }
  return worst
}

export function atOnce(acts: readonly Act[]): Act[] {
  return acts.map((act) => {
    const onlyLooks = !act.isCommand && act.evidence.every(({ type }) => type !== 'change')
    const rivals = acts.filter((other) => other !== act && (onlyLooks || act.isCommand || other.isCommand))
    // A read may have met the file half written.
    const kept = onlyLooks ? act.evidence.filter(({ path }) => gravest(rivals, path).risk < RISK.named) : act.evidence
    const paths = new Set(kept.flatMap(({ type, path }) => (type === 'suspicion' ? [] : path)))
    const doubts = [...paths].flatMap((path): Evidence[] => {
      const { risk, label } = gravest(rivals, path)
      const why = `“${label}”, which ran at the same time, may have changed it`
      return risk === RISK.none ? [] : [{ type: 'suspicion', path, risk, why }]
    })
    return { ...act, evidence: [...doubts, ...kept, ...doubts] }
  })
}
