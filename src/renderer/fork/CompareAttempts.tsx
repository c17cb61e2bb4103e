import { ArrowRight } from 'lucide-react'
import { type ReactNode, useMemo, useState } from 'react'
import type { FileEntry } from '../../shared/views.ts'
import { DiffView, LayoutChoice } from '../content/DiffView.tsx'
import { Location } from '../content/Location.tsx'
import { FileTree } from '../files/FileTree.tsx'
import { Dialog } from '../ui/Dialog.tsx'
import { Empty, Pending } from '../ui/notices.tsx'
import { Scroller } from '../ui/Scroller.tsx'
import { useCall } from '../ui/use-call.ts'
import { closeFork } from './store.ts'
import { UnknownPaths } from './UnknownPaths.tsx'

export function CompareAttempts({ historyKey }: { historyKey: string }): ReactNode {
  const { value: comparison, error } = useCall('compareAttempts', [historyKey])
  const [picked, setPicked] = useState<string>()
  const [forcedPath, setForcedPath] = useState<string>()
  const path = picked ?? comparison?.files[0]?.path
  const diff = useCall('attemptDiff', path === undefined ? null : [historyKey, path, forcedPath === path])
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
      ) : path === undefined ? (
        <Empty title="No file is known to differ" />
      ) : (
        <div className="side-by-side">
          <div className="column">
            <FileTree id="compared" files={entries} path={path} onPick={setPicked} />
          </div>
          <div className="column">
            <div className="bar">{diff.args && <Location file={diff.args[1]} target={{ path: diff.args[1] }} />}</div>
            <Scroller key={diff.args?.[1]} label="Difference">
              {diff.value ? (
                <DiffView
                  diff={diff.value}
                  path={diff.args?.[1] ?? path}
                  onShowAnyway={forcedPath === path ? undefined : () => setForcedPath(path)}
                />
              ) : (
                <Pending error={diff.error} />
              )}
            </Scroller>
          </div>
        </div>
      )}
    </Dialog>
  )
}
