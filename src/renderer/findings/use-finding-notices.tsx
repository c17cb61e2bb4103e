import { useOpen } from '../history/store.ts'
import './findings.css'
import { X } from 'lucide-react'
import type { ReactNode } from 'react'
import { FINDING_NAMES, type Finding, isGrave } from '../../shared/findings.ts'
import { useOpenEntry } from '../history/entry.ts'
import type { HistoryNotice } from '../history/notice.ts'
import { previewRestore, previewRevert } from '../restore/store.ts'
import { Button, IconButton } from '../ui/controls.tsx'
import { showFinding } from './showing.ts'
import { dismiss, useFindings, useLoadFindings } from './store.ts'

function Actions({ finding }: { finding: Finding }): ReactNode {
  const entry = useOpenEntry()
  const { action, node, paths } = finding
  return (
    <>
      <Button onClick={() => showFinding(finding)}>Show</Button>
      {action === 'restore' && (
        <Button
          data-tooltip="Put these files as they were before that step. You see a plan first."
          onClick={() => previewRestore({ moment: node, side: 'before', files: paths })}
        >
          Restore…
        </Button>
      )}
      {action === 'revert' && (
        <Button
          data-tooltip="Take the run’s changes out of these files. You see a plan first."
          onClick={() => previewRevert({ scope: { of: 'history' }, files: paths })}
        >
          Revert…
        </Button>
      )}
      <IconButton icon={X} label="Dismiss this finding" onClick={() => dismiss(entry, finding)} />
    </>
  )
}

export function useFindingNotices(): HistoryNotice[] {
  const error = useLoadFindings()
  const findings = useFindings()
  const isDeleted = useOpen(({ info }) => info.storeChange === 'deleted')
  // Without this notice, a check that failed would look like a run without findings.
  if (error !== undefined && !isDeleted)
    return [{ name: 'Findings', severity: 'warning', lead: 'Not checked for findings:', text: error }]
  return findings.map((finding) => ({
    name: FINDING_NAMES[finding.kind],
    severity: isGrave(finding) ? 'error' : finding.kind === 'question' ? 'info' : 'warning',
    lead: `${FINDING_NAMES[finding.kind]}:`,
    text: finding.text,
    actions: <Actions finding={finding} />,
    details: finding.paths.length > 2 && <div className="minor mono finding-paths">{finding.paths.join('\n')}</div>,
  }))
}
