// Lists a restore plan's files with checkboxes, and shows what would happen to the selected file.
import { CircleAlert, CircleHelp, Square, SquareCheck, TriangleAlert } from 'lucide-react'
import { type ReactNode, useEffect, useMemo, useState } from 'react'
import { counted } from '../../shared/format.ts'
import type { PreparedPlan } from '../../shared/ipc.ts'
import type { ConflictChoice, PlannedFile } from '../../shared/restore.ts'
import type { Heading } from '../../shared/views.ts'
import { DiffView, LayoutChoice } from '../content/DiffView.tsx'
import { Location } from '../content/Location.tsx'
import { Button } from '../ui/controls.tsx'
import { focusSoon } from '../ui/focus.ts'
import { Empty, Notice, Pending } from '../ui/notices.tsx'
import { type RowLayout, unequalRows } from '../ui/row-layout.ts'
import { Scroller } from '../ui/Scroller.tsx'
import { toggled } from '../ui/sets.ts'
import { useCall } from '../ui/use-call.ts'
import { clampIndex, ROW_HEIGHT, type RowView, VirtualList } from '../ui/VirtualList.tsx'
import { Conflicts } from './Conflicts.tsx'
import { isUnchanged, type PlanRow, planRows, UNKNOWN_AT_FIRST } from './plan-rows.ts'

const REASON_HEIGHT = 16

const hasReasonLine = ({ file, reason }: PlanRow): boolean => file !== undefined && reason !== undefined

function layoutOf(rows: readonly PlanRow[], headings: readonly Heading[]): RowLayout {
  const heights = rows.map((row) => ROW_HEIGHT + (hasReasonLine(row) ? REASON_HEIGHT : 0))
  const withHeadings = heights.map(
    (height, index) => height + (headings.some(({ row }) => row === index) ? ROW_HEIGHT : 0),
  )
  return { ...unequalRows(withHeadings), heightOf: (index) => heights[index] ?? 0 }
}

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
  const [isUnfolded, setUnfolded] = useState(false)
  const [showsUnchanged, setShowsUnchanged] = useState(false)
  const { rows, headings, foldable } = useMemo(
    () => planRows(plan, isUnfolded, showsUnchanged),
    [plan, isUnfolded, showsUnchanged],
  )
  const changing = useMemo(() => files.filter((each) => !isUnchanged(each)), [files])
  const layout = useMemo(() => layoutOf(rows, headings), [rows, headings])
  const [activePath, setActivePath] = useState(() => files.find(({ selected, refusal }) => selected && refusal)?.path)
  const active = Math.max(
    0,
    rows.findIndex(({ path }) => path === activePath),
  )
  const setActive = (index: number): void => setActivePath(rows[index]?.path)
  const [forcedPath, setForcedPath] = useState<string>()
  const { file, reason } = rows[active] ?? {}
  const diff = useCall('planDiff', file && !file.refusal ? [id, file.path, forcedPath === file.path] : null)
  useEffect(() => focusSoon('plan'), [])
  const unchangedSwitch = foldable > 0 && (
    <Button className="link list-switch" onClick={() => setShowsUnchanged(!showsUnchanged)}>
      {showsUnchanged ? 'Hide' : 'Show'} {counted(foldable, 'unchanged file')}
    </Button>
  )
  if (rows.length === 0 && foldable > 0) return <Empty title="No file would change">{unchangedSwitch}</Empty>
  if (rows.length === 0)
    return plan.blindSpots.length > 0 ? (
      <Empty title="What these calls changed is not recorded" />
    ) : (
      <Empty title="This snapshot names no file" />
    )

  function tick(index: number): void {
    const path = rows[index]?.file?.path
    if (path !== undefined) onTick(toggled(ticked, path))
  }
  function rowAt(index: number): RowView {
    const row = rows[index] as PlanRow
    const view = row.file ? viewOf(row.file, ticked.has(row.path)) : unknownView(row.path)
    if (!hasReasonLine(row)) return view
    const content = (
      <>
        {view.content}
        <span className="reason clip">{row.reason}</span>
      </>
    )
    return { ...view, content, className: 'with-reason', title: `${view.title}\n${row.reason}` }
  }
  return (
    <div className="side-by-side plan">
      <div className="column">
        {changing.length > 0 && (
          <div className="bar">
            <span className="fill muted">
              {changing.filter(({ path }) => ticked.has(path)).length} of {counted(changing.length, 'change')} ticked
              {unknown.length > 0 && `, ${unknown.length} unknown`}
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
        )}
        <VirtualList
          id="plan"
          label="Files to restore"
          count={rows.length}
          layout={layout}
          headings={headings}
          active={active}
          row={rowAt}
          onMove={(by) => setActive(clampIndex(active + by, rows.length))}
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
        {unknown.length > UNKNOWN_AT_FIRST && (
          <Button className="link list-switch" onClick={() => setUnfolded(!isUnfolded)}>
            {isUnfolded ? 'Hide' : 'Show'} {counted(unknown.length - UNKNOWN_AT_FIRST, 'more unknown file')}
          </Button>
        )}
        {unchangedSwitch}
      </div>
      {!file ? (
        <Empty title="This file cannot be put back, and is left alone">{reason}</Empty>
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
                onShowAnyway={forcedPath === file.path ? undefined : () => setForcedPath(file.path)}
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
