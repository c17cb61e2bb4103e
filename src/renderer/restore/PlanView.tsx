// Lists a restore plan's files with checkboxes, and shows what would happen to the selected file.
import { CircleAlert, CircleHelp, Square, SquareCheck, TriangleAlert } from 'lucide-react'
import { type ReactNode, useEffect, useState } from 'react'
import type { PreparedPlan } from '../../shared/ipc.ts'
import type { ConflictChoice, PlannedFile } from '../../shared/restore.ts'
import { Location } from '../content/Location.tsx'
import { DiffView, LayoutChoice } from '../files/DiffView.tsx'
import { Button } from '../ui/controls.tsx'
import { focusSoon } from '../ui/focus.ts'
import { Empty, Notice, Pending } from '../ui/notices.tsx'
import { Scroller } from '../ui/Scroller.tsx'
import { toggled } from '../ui/sets.ts'
import { useCall } from '../ui/use-call.ts'
import { clampIndex, type RowView, VirtualList } from '../ui/VirtualList.tsx'
import { Conflicts } from './Conflicts.tsx'

function viewOf(
  { path, target, action, origin, refusal, blocked, warnings, conflicts }: PlannedFile,
  isTicked: boolean,
): RowView {
  const content = (
    <>
      <span className={`tick ${isTicked ? 'running' : 'muted'}`}>{isTicked ? <SquareCheck /> : <Square />}</span>
      <Location file={path} />
      <span className="fill" />
      {refusal || blocked ? (
        <CircleAlert className="failed" />
      ) : (
        warnings.length > 0 && <TriangleAlert className="interrupted" role="img" aria-label="warning" />
      )}
      <span className="minor">{origin}</span>
      {refusal || (blocked && !isTicked) ? (
        <span className="change action failed">{blocked ? 'blocked' : conflicts ? 'conflict' : 'refused'}</span>
      ) : (
        <span className={`change action ${action === 'unchanged' ? 'muted' : action}`}>{action}</span>
      )}
    </>
  )
  return { content, title: target, aria: { 'aria-checked': isTicked } }
}

function unknownView(path: string): RowView {
  const content = (
    <>
      <span className="tick muted">
        <CircleHelp />
      </span>
      <Location file={path} />
      <span className="fill" />
      <span className="change action muted">unknown</span>
    </>
  )
  return { content, title: path }
}

interface Props {
  planned: PreparedPlan
  ticked: ReadonlySet<string>
  onTick(ticked: ReadonlySet<string>): void
  onChoose(choice: ConflictChoice): void
}

export function PlanView({ planned: { id, plan }, ticked, onTick, onChoose }: Props): ReactNode {
  const { files, unknown } = plan
  const count = files.length + unknown.length
  const [active, setActive] = useState(() => {
    const refused = files.findIndex(({ selected, refusal }) => selected && refusal)
    return refused >= 0
      ? refused
      : Math.max(
          0,
          files.findIndex(({ selected, action }) => selected && action !== 'unchanged'),
        )
  })
  const [forcedIndex, setForcedIndex] = useState<number>()
  const file = files[active]
  const diff = useCall('planDiff', file && !file.refusal ? [id, file.path, forcedIndex === active] : null)
  useEffect(() => focusSoon('plan'), [])
  if (count === 0) return <Empty title="This snapshot names no file" />

  function tick(index: number): void {
    const path = files[index]?.path
    if (path !== undefined) onTick(toggled(ticked, path))
  }
  function rowAt(index: number): RowView {
    const planned = files[index]
    return planned ? viewOf(planned, ticked.has(planned.path)) : unknownView(unknown[index - files.length]?.path ?? '')
  }
  return (
    <div className="side-by-side plan">
      <div className="column">
        <div className="bar">
          <span className="fill muted">
            {ticked.size} of {files.length} ticked{unknown.length > 0 && `, ${unknown.length} unknown`}
          </span>
          <Button
            className="link"
            onClick={() => onTick(new Set(files.filter(({ selected }) => selected).map(({ path }) => path)))}
          >
            Default
          </Button>
          <Button className="link" onClick={() => onTick(new Set())}>
            None
          </Button>
        </div>
        <VirtualList
          id="plan"
          label="Files to restore"
          count={count}
          active={active}
          row={rowAt}
          onMove={(by) => setActive(clampIndex(active + by, count))}
          onPick={(index, { target }) => {
            setActive(index)
            if ((target as Element).closest('.tick')) tick(index)
          }}
          onKeyDown={(event) => {
            if (event.key !== ' ') return
            event.preventDefault()
            tick(active)
          }}
        />
      </div>
      {!file ? (
        <Empty title="This file cannot be put back, and is left alone">{unknown[active - files.length]?.reason}</Empty>
      ) : (
        <div className="column">
          <div className="bar">
            <Location file={file.target} />
            <span className="fill" />
            <span className="minor">on disk → to be written</span>
            <LayoutChoice />
          </div>
          {(file.refusal || file.blocked) && <Notice severity="error">{file.refusal ?? file.blocked}</Notice>}
          {file.warnings.map((warning) => (
            <Notice key={warning} severity="warning">
              {warning}
            </Notice>
          ))}
          <Scroller key={file.refusal || file.conflicts ? file.path : diff.args?.[1]} label="Difference from the disk">
            <Conflicts conflicts={file.conflicts ?? []} path={file.path} onChoose={onChoose} />
            {file.refusal ? null : diff.value ? (
              <DiffView
                diff={diff.value}
                path={diff.args?.[1] ?? file.path}
                onShowAnyway={forcedIndex === active ? undefined : () => setForcedIndex(active)}
              />
            ) : (
              <Pending error={diff.error} />
            )}
          </Scroller>
        </div>
      )}
    </div>
  )
}
