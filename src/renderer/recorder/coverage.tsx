// Shows how much of the open history the recorder captured, or suggests turning the recorder on.
import type { HistoryNotice } from '../history/notice.ts'
import './recorder.css'
import type { ReactNode } from 'react'
import { type Coverage, describeCoverage, describeUnrecorded } from '../../shared/recording.ts'
import { CommandButton } from '../commands/CommandButton.tsx'
import { NodeLink } from '../history/NodeLink.tsx'
import { useOpen } from '../history/store.ts'
import { useCall } from '../ui/use-call.ts'

const MOST_GAPS_LISTED = 200

/** Returns undefined while loading, and null if the history was not recorded. */
function useCoverage(): Coverage | null | undefined {
  const { key, revision, loaded } = useOpen(({ info }) => info)
  return useCall('coverage', loaded === 1 ? [key] : null, revision).value
}

/** Returns undefined while loading, and null unless the history lacks snapshots that it should have. */
function useWhyUnrecorded(coverage: Coverage | null | undefined): string | null | undefined {
  const { key, revision } = useOpen(({ info }) => info)
  const { value } = useCall('whyUnrecorded', coverage === null ? [key] : null, revision)
  return coverage === null ? value : undefined
}

function GapList({ gaps, skipped }: Coverage): ReactNode {
  return (
    <ul className="gaps" aria-label="Gaps in the recording">
      {gaps.slice(0, MOST_GAPS_LISTED).map(({ node, label, reason }) => (
        <li key={node}>
          <NodeLink node={node}>{label}</NodeLink> {reason}
        </li>
      ))}
      {skipped.slice(0, MOST_GAPS_LISTED).map(({ path, reason }) => (
        <li key={path}>
          <code>{path}</code> {reason}
        </li>
      ))}
    </ul>
  )
}

/** There is a notice if the recording is missing, has gaps, is matched to steps by time, or is shared with another agent. */
export function useCoverageNotices(): HistoryNotice[] {
  const coverage = useCoverage()
  const cause = useWhyUnrecorded(coverage)
  const name = 'Recording'
  if (cause) {
    const actions = <CommandButton command="recorder" />
    return [{ name, severity: 'warning', text: describeUnrecorded(cause), actions }]
  }
  if (!coverage) return []
  const hasList = coverage.gaps.length + coverage.skipped.length > 0
  if (!(hasList || coverage.isByTime || coverage.isShared)) return []
  const severity = coverage.gaps.length > 0 ? 'warning' : 'info'
  return [{ name, severity, text: describeCoverage(coverage), details: hasList && <GapList {...coverage} /> }]
}

/** Suggests the recorder, in views that show files whose content is not known. */
export function RecorderOffer(): ReactNode {
  if (useWhyUnrecorded(useCoverage()) !== null) return null
  return (
    <div className="recorder-offer">
      <span className="clip">With the recorder on, Backtrail also records what shell commands do to files.</span>
      <CommandButton command="recorder" className="link">
        Set up the recorder…
      </CommandButton>
    </div>
  )
}
