// Lists a restore plan's files with checkboxes, and shows what would happen to the selected file.

import { CircleAlert, CircleHelp, Square, SquareCheck, SquareMinus, TriangleAlert } from 'lucide-react'
import { type ReactNode, useEffect, useMemo, useState } from 'react'
import { counted } from '../../shared/format.ts'
import type { PreparedPlan } from '../../shared/ipc.ts'
import type { FileTarget } from '../../shared/opening-files.ts'
import type { ConflictChoice, PlannedFile } from '../../shared/restore.ts'
import { call } from '../bridge.ts'
import { DiffView, LayoutChoice } from '../content/DiffView.tsx'
import { Location } from '../content/Location.tsx'
import { RebuiltMark } from '../content/RebuiltMark.tsx'
import { FileList, MOST_IN_PLAIN_LIST, useFileRows } from '../paths/FileList.tsx'
import { pathMenu } from '../paths/path-menu.ts'
import { isAbsolute, type TreeRow } from '../paths/tree-rows.ts'
import { Button } from '../ui/controls.tsx'
import { focusSoon } from '../ui/focus.ts'
import { Empty, Notice, Pending, Warnings } from '../ui/notices.tsx'
import { Scroller } from '../ui/Scroller.tsx'
import { useCall } from '../ui/use-call.ts'
import type { RowView } from '../ui/VirtualList.tsx'
import { Conflicts } from './Conflicts.tsx'
import { isUnchanged, type PlanRow, planRows, UNKNOWN_AT_FIRST } from './plan-rows.ts'

const REASON_HEIGHT = 16

const hasReasonLine = ({ file, reason }: PlanRow): boolean => file !== undefined && reason !== undefined

const extraHeight = ({ file }: TreeRow<PlanRow>): number => (file && hasReasonLine(file) ? REASON_HEIGHT : 0)

const plannedIn = ({ files }: TreeRow<PlanRow>): PlannedFile[] => files.flatMap(({ file }) => file ?? [])

function viewOf(
  name: string,
  { target, action, refusal, blocked, warnings, conflicts }: PlannedFile,
  isTicked: boolean,
): RowView {
  const content = (
    <>
      <span className={`tick ${isTicked ? 'running' : 'muted'}`}>{isTicked ? <SquareCheck /> : <Square />}</span>
      <Location file={name} />
      <span className="fill" />
      {refusal || blocked ? (
        <CircleAlert className="failed" />
      ) : (
        warnings.length > 0 && <TriangleAlert className="interrupted" role="img" aria-label="warning" />
      )}
      {refusal || (blocked && !isTicked) ? (
        <span className="change action failed">{blocked ? 'blocked' : conflicts ? 'conflict' : 'refused'}</span>
      ) : (
        <span className={`change action ${action === 'unchanged' ? 'muted' : action}`}>{action}</span>
      )}
    </>
  )
  return { content, title: target, aria: { 'aria-checked': isTicked } }
}

function folderView(name: string, files: readonly PlannedFile[], ticked: ReadonlySet<string>): RowView {
  const count = files.filter(({ path }) => ticked.has(path)).length
  const state = count === 0 ? false : count === files.length || 'mixed'
  const Tick = state === 'mixed' ? SquareMinus : state ? SquareCheck : Square
  const content = (
    <>
      {files.length > 0 && (
        <span className={`tick ${state ? 'running' : 'muted'}`}>
          <Tick />
        </span>
      )}
      <span className="fill clip muted">{name}</span>
    </>
  )
  return { content, aria: files.length > 0 ? { 'aria-checked': state } : undefined }
}

function unknownView(name: string, path: string): RowView {
  const content = (
    <>
      <span className="tick muted">
        <CircleHelp />
      </span>
      <Location file={name} />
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
  const { groups, foldable } = useMemo(
    () => planRows(plan, isUnfolded, showsUnchanged),
    [plan, isUnfolded, showsUnchanged],
  )
  const count = groups.reduce(
    (sum, group) => sum + (group.listed === 0 ? 0 : Math.min(group.files.length, group.listed ?? Infinity)),
    0,
  )
  const list = useFileRows(groups, count > MOST_IN_PLAIN_LIST)
  const changing = useMemo(() => files.filter((each) => !isUnchanged(each)), [files])
  const [activePath, setActivePath] = useState(() => files.find(({ selected, refusal }) => selected && refusal)?.path)
  const active = list.files.find(({ path }) => path === activePath) ?? list.files[0]
  const [forcedPath, setForcedPath] = useState<string>()
  const { file, reason } = active ?? {}
  const answer = useCall('planDiff', file && !file.refusal ? [id, file.path, forcedPath === file.path] : null)
  // The user decides by this diff, so that of the previous file or plan is never shown in its place.
  const { value: diff, error } = answer.args?.[0] === id && answer.args[1] === file?.path ? answer : {}
  useEffect(() => focusSoon('plan'), [])
  const unchangedSwitch = foldable > 0 && (
    <Button className="link list-switch" onClick={() => setShowsUnchanged(!showsUnchanged)}>
      {showsUnchanged ? 'Hide' : 'Show'} {counted(foldable, 'unchanged file')}
    </Button>
  )
  if (count === 0 && foldable > 0) return <Empty title="No file would change">{unchangedSwitch}</Empty>
  if (count === 0)
    return plan.blindSpots.length > 0 ? (
      <Empty title="What these calls changed is not recorded" />
    ) : (
      <Empty title="This snapshot has no files" />
    )

  const listed = new Set(list.files.map(({ path }) => path))
  const filteredOut = changing.filter(({ path }) => ticked.has(path) && !listed.has(path)).length
  // The plan's folder need not be the history's project, so its paths are made absolute.
  const targetOf = (path: string): FileTarget => ({
    isLocal: true,
    path: files.find((each) => each.path === path)?.target ?? (isAbsolute(path) ? path : `${plan.root}/${path}`),
  })

  /** A folder's tick applies to the files that are listed in it, so a filter narrows it. */
  function tick(row: TreeRow<PlanRow>): void {
    const paths = new Set(plannedIn(row).map(({ path }) => path))
    if (paths.size > 0) onTick(paths.isSubsetOf(ticked) ? ticked.difference(paths) : ticked.union(paths))
  }
  function rowAt(treeRow: TreeRow<PlanRow>): RowView {
    const { name, file: row } = treeRow
    if (!row) return folderView(name, plannedIn(treeRow), ticked)
    const view = row.file ? viewOf(name, row.file, ticked.has(row.path)) : unknownView(name, row.path)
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
              {changing.filter(({ path }) => ticked.has(path)).length} of {counted(changing.length, 'change')} selected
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
        <FileList
          id="plan"
          label="Files to restore"
          list={list}
          path={active?.path}
          extraHeight={extraHeight}
          view={rowAt}
          menu={(row, path) => pathMenu(targetOf(path), !row.file)}
          onPick={({ path }) => setActivePath(path)}
          onTick={tick}
        />
        {filteredOut > 0 && (
          <div className="tally interrupted">
            The filter hides {counted(filteredOut, 'selected change')}, which will still be written.
          </div>
        )}
        {unknown.length > UNKNOWN_AT_FIRST && (
          <Button className="link list-switch" onClick={() => setUnfolded(!isUnfolded)}>
            {isUnfolded ? 'Hide' : 'Show'} {counted(unknown.length - UNKNOWN_AT_FIRST, 'more unknown file')}
          </Button>
        )}
        {unchangedSwitch}
      </div>
      {!active ? (
        <Empty title="No file is selected" />
      ) : !file ? (
        <Empty title="This file cannot be put back, and is left alone">{reason}</Empty>
      ) : (
        <div className="column">
          <div className="bar">
            <Location file={file.target} target={targetOf(file.path)} />
            {file.origin === 'derived' && <RebuiltMark />}
            <span className="fill" />
            <span className="minor">on disk → to be written</span>
            <LayoutChoice />
          </div>
          {(file.refusal || file.blocked) && <Notice severity="error">{file.refusal ?? file.blocked}</Notice>}
          <Warnings texts={file.warnings} />
          <Scroller key={file.path} label="Difference from the disk">
            <Conflicts conflicts={file.conflicts ?? []} path={file.path} onChoose={onChoose} />
            {file.refusal ? null : diff ? (
              <DiffView
                diff={diff}
                loadSource={() => call('linesBeforePlan', id, file.path)}
                path={file.path}
                onShowAnyway={forcedPath === file.path ? undefined : () => setForcedPath(file.path)}
              />
            ) : (
              <Pending error={error} />
            )}
          </Scroller>
        </div>
      )}
    </div>
  )
}
