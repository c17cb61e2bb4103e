import { TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import { FINDING_NAMES } from '../../shared/findings.ts'
import type { LibraryEntry } from '../../shared/library.ts'
import { usePreferences } from '../shell/preferences.ts'
import { LabelledIcon } from '../ui/LabelledIcon.tsx'
import { StatusIcon } from '../ui/StatusIcon.tsx'
import { undismissed } from './findings.ts'

/** "Complete" only means that the model stopped, so a run with findings gets no tick. */
export function EntryStatus({ entry }: { entry: LibraryEntry }): ReactNode {
  const findings = undismissed(
    entry,
    entry.findings,
    usePreferences(({ dismissed }) => dismissed),
  )
  if (entry.status !== 'complete' || findings.length === 0) return <StatusIcon {...entry} />
  const names = new Set(findings.map(({ kind }) => FINDING_NAMES[kind].toLowerCase()))
  const tooltip = `Complete, but needs a look: ${[...names].join(', ')}`
  return <LabelledIcon icon={TriangleAlert} label="needs a look" tooltip={tooltip} className="status needs-look" />
}
