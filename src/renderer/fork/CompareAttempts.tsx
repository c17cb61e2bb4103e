import { ArrowRight } from 'lucide-react'
import { type ReactNode, useMemo } from 'react'
import type { FileEntry } from '../../shared/views.ts'
import { LayoutChoice } from '../content/DiffView.tsx'
import { ComparedFiles, useSelectedFile } from '../files/ComparedFiles.tsx'
import { Dialog } from '../ui/Dialog.tsx'
import { Empty, Pending } from '../ui/notices.tsx'
import { useCall } from '../ui/use-call.ts'
import { closeFork } from './store.ts'
import { UnknownPaths } from './UnknownPaths.tsx'

export function CompareAttempts({ historyKey }: { historyKey: string }): ReactNode {
  const { value: comparison, error } = useCall('compareAttempts', [historyKey])

  const entries = useMemo(
    () =>
      comparison?.files.map(
        ({ path, change }): FileEntry => ({
          path,
          change,
          origin: 'recorded',
          harness: false,
          exists: change !== 'deleted',
        }),
      ),
    [comparison],
  )
  const selected = useSelectedFile(entries)
  const diff = useCall(
    'attemptDiff',
    selected.path === undefined ? null : [historyKey, selected.path, selected.isForced],
  )

  return (
    <Dialog title="Compare the attempts" size="large" onClose={closeFork}>
      <div className="bar">
        <span>The end of the first attempt</span>
        <ArrowRight role="img" aria-label="against" />
        <span className="fill">The end of this attempt</span>
        <LayoutChoice />
      </div>
      {comparison && (
        <UnknownPaths heading={`Not compared (${comparison.unknown.length})`} paths={comparison.unknown} />
      )}
      {!entries ? (
        <Pending error={error} />
      ) : entries.length === 0 ? (
        <Empty title="No file is known to differ" />
      ) : (
        <ComparedFiles files={entries} selected={selected} diff={{ ...diff, path: diff.args?.[1] }} />
      )}
    </Dialog>
  )
}
