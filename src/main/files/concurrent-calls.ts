// Calls that ran at the same time. Their order on the disk is not recorded, so what one of them shows holds only as far
// as the others left the file alone. Edit tools queue for a file, and so keep their order among themselves.
import { pathKey, selfAndFolders } from '../history/paths.ts'
import { type FileEvent, RISK, type Risk } from './events.ts'
import type { CallEvents } from './step-events.ts'

function riskFrom(events: FileEvent, path: string): Risk {
  if (!selfAndFolders(pathKey(path)).includes(pathKey(events.path))) return RISK.none
  if (events.type !== 'possible-write') return ['change', 'removal'].includes(events.type) ? RISK.likely : RISK.none
  return `${path}/`.includes(`${events.suffix ?? ''}/`) ? events.risk : RISK.none
}

function highestRisk(others: readonly CallEvents[], path: string): { risk: Risk; label: string } {
  let worst: { risk: Risk; label: string } = { risk: RISK.none, label: '' }
  for (const { events, label } of others) {
    for (const each of events) if (riskFrom(each, path) > worst.risk) worst = { risk: riskFrom(each, path), label }
  }
  return worst
}

export function withConcurrentWrites(calls: readonly CallEvents[]): CallEvents[] {
  return calls.map((act) => {
    const onlyReads = !act.isCommand && act.events.every(({ type }) => type !== 'change')
    const others = calls.filter((other) => other !== act && (onlyReads || act.isCommand || other.isCommand))
    // A read may have met the file half written.
    const kept = onlyReads ? act.events.filter(({ path }) => highestRisk(others, path).risk < RISK.named) : act.events
    const paths = new Set(kept.flatMap(({ type, path }) => (type === 'possible-write' ? [] : path)))
    const doubts = [...paths].flatMap((path): FileEvent[] => {
      const { risk, label } = highestRisk(others, path)
      const why = `“${label}”, which ran at the same time, may have changed it`
      return risk === RISK.none ? [] : [{ type: 'possible-write', path, risk, why }]
    })
    return { ...act, events: [...doubts, ...kept, ...doubts] }
  })
}
