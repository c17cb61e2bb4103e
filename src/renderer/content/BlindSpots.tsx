// Names the calls whose effects on files are not fully known, in one line that opens to a list.
import './blind-spots.css'
import { type ReactNode, useState } from 'react'
import type { BlindSpot } from '../../shared/blind-spots.ts'
import { counted } from '../../shared/format.ts'
import { moveTo, useOpen } from '../history/store.ts'
import { showView } from '../shell/layout.ts'
import { Button } from '../ui/controls.tsx'
import { Notice } from '../ui/notices.tsx'
import { useCall } from '../ui/use-call.ts'

const MOST_IN_SUMMARY = 5
const ROWS_AT_ONCE = 30

const timesOf = ({ nodes }: BlindSpot): string => (nodes.length > 1 ? ` (${counted(nodes.length, 'time')})` : '')

/** Plain text where the call is a subagent's, whose node this history does not have. */
function StepLink({ spot: { node, label } }: { spot: BlindSpot }): ReactNode {
  const key = useOpen(({ info }) => info.key)
  const isHere = useCall('seek', [key, null, { moment: node }]).value !== undefined
  async function goToStep(): Promise<void> {
    await moveTo({ moment: node })
    showView('graph')
  }
  if (!isHere) return label
  return (
    <Button className="link" data-tooltip={`Go to ${label}`} onClick={goToStep}>
      {label}
    </Button>
  )
}

interface Props {
  spots: readonly BlindSpot[]
  /** Ends the sentence "3 calls may have …". */
  effect: string
  isOpenAtFirst: boolean
  hasLinks?: boolean
}

export function BlindSpots({ spots, effect, isOpenAtFirst, hasLinks }: Props): ReactNode {
  const [isOpen, setOpen] = useState(isOpenAtFirst)
  const [shown, setShown] = useState(ROWS_AT_ONCE)
  if (spots.length === 0) return null
  // A call that names its files, such as `rm -rf data`, matters more than a test run.
  const sorted = spots.toSorted((a, b) => Number(b.paths.length > 0) - Number(a.paths.length > 0))
  const calls = new Set(spots.flatMap(({ nodes, label }) => nodes.map((node) => `${node} ${label}`))).size
  const labels = new Set(sorted.slice(0, MOST_IN_SUMMARY).map((spot) => spot.label + timesOf(spot)))
  return (
    <Notice severity={sorted[0]?.paths.length ? 'warning' : 'info'}>
      <details className="blind-spots" open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
        <summary className="clip">
          {counted(calls, 'call')} may have {effect}
          {isOpen ? '.' : <span className="muted">: {[...labels].join(', ')}</span>}
        </summary>
        {isOpen && (
          <ul aria-label="Blind spots">
            {sorted.slice(0, shown).map((spot) => (
              <li key={JSON.stringify([spot.label, spot.reason, spot.paths])}>
                {hasLinks ? <StepLink spot={spot} /> : spot.label}
                {timesOf(spot)}{' '}
                <span className="muted">
                  {spot.paths.length > 0 && `may have changed ${spot.paths.join(', ')}. `}
                  {spot.paths.length === 0 && '· '}
                  {spot.reason}
                </span>
              </li>
            ))}
            {spots.length > shown && (
              <li>
                <Button className="link" onClick={() => setShown(shown + ROWS_AT_ONCE)}>
                  Show {Math.min(ROWS_AT_ONCE, spots.length - shown)} more
                </Button>
              </li>
            )}
          </ul>
        )}
      </details>
    </Notice>
  )
}
