// What the recorder has of the open history, or that it could have had more.
import './recorder.css'
import type { ReactNode } from 'react'
import { type Coverage, describeCoverage } from '../../shared/recording.ts'
import { CommandButton } from '../commands/CommandButton.tsx'
import { NodeLink } from '../history/NodeLink.tsx'
import { useOpen } from '../history/store.ts'
import { Notice } from '../ui/notes.tsx'
import { useCall } from '../ui/use-call.ts'

const MOST_GAPS_LISTED = 200

/** Undefined until it is known. */
function useCoverage(): Coverage | null | undefined {
  const { key, revision, loaded } = useOpen(({ info }) => info)
  return useCall('coverage', loaded === 1 ? [key] : null, revision).value
}

/** Only where the recording is less than whole and exact. */
export function CoverageBanner(): ReactNode {
  const coverage = useCoverage()
  if (!coverage || !(coverage.gaps.length > 0 || coverage.isByTime || coverage.isShared)) return null
  if (coverage.gaps.length === 0) return <Notice>{describeCoverage(coverage)}</Notice>
  return (
    <Notice severity="warning">
      <details className="gaps">
        <summary>{describeCoverage(coverage)}</summary>
        <ul aria-label="Gaps in the recording">
          {coverage.gaps.slice(0, MOST_GAPS_LISTED).map(({ node, label, reason }) => (
            <li key={node}>
              <NodeLink node={node}>{label}</NodeLink> {reason}
            </li>
          ))}
        </ul>
      </details>
    </Notice>
  )
}

/** For a place that shows unknown files. */
export function RecorderOffer(): ReactNode {
  if (useCoverage() !== null) return null
  return (
    <div className="recorder-offer">
      <span className="clip">With the recorder on, Backtrail knows every file, whatever a command did to it.</span>
      <CommandButton command="recorder" className="link">
        Set up the recorder…
      </CommandButton>
    </div>
  )
}
