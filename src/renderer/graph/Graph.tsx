import './graph.css'
import { CornerDownRight, Equal, EqualNot, FilePen } from 'lucide-react'
import { type ReactNode, useEffect, useState } from 'react'
import { durationOf, formatDuration, formatTime } from '../../shared/format.ts'
import type { ReplayResult } from '../../shared/model.ts'
import type { Cursor, Destination, Row } from '../../shared/views.ts'
import { offerCommands, runCommand } from '../commands/actions.ts'
import { useFiles } from '../files/store.ts'
import { Marks } from '../history/Marks.tsx'
import { moveTo, openChild, reportCursorInView, useOpen } from '../history/store.ts'
import { useFind } from '../search/find.ts'
import { useCall } from '../ui/use-call.ts'
import { clampIndex, type RowView, VirtualList, type Visible } from '../ui/VirtualList.tsx'
import { GutterTile } from './GutterTile.tsx'

/** Rows are fetched from one such block before the view to one after it. */
const BLOCK = 40
const MARKED_BEYOND = 4

interface Extras {
  replay: ReplayResult | undefined
  isBase: boolean
  /** Undefined while nothing is being looked for. */
  isMatch: boolean | undefined
}

function viewOf(row: Row, { replay, isBase, isMatch }: Extras): RowView {
  const { node } = row
  const duration = durationOf(node)
  const content = (
    <>
      <GutterTile row={row} />
      <span className={`label clip ${node.outcome}`}>{node.label}</span>
      <Marks node={node} />
      {isBase && <span className="badge name">compare from</span>}
      {node.children?.length ? (
        <span className="badge name child" title="Open the child agent (Enter)">
          <CornerDownRight /> {node.children.length > 1 ? `${node.children.length} agents` : 'agent'}
        </span>
      ) : null}
      <span className="fill" />
      {replay === 'match' && <Equal className="muted" role="img" aria-label="Request matches its commit" />}
      {replay === 'differs' && <EqualNot className="failed" role="img" aria-label="Request differs from its commit" />}
      {node.edits && node.kind !== 'version' && <FilePen className="muted" role="img" aria-label="Changed files" />}
      <span className="minor took">
        {duration !== null
          ? formatDuration(duration)
          : node.time !== null && node.kind !== 'step'
            ? formatTime(node.time).slice(-8, -3)
            : ''}
      </span>
    </>
  )
  const look = isMatch === undefined ? '' : isMatch ? 'is-match' : 'is-dimmed'
  return { content, className: `${node.kind} ${node.abandoned ? 'abandoned' : ''} ${look}`, title: node.label }
}

export function Graph(): ReactNode {
  const { key, revision, rows: total, canReplay } = useOpen(({ info }) => info)
  const cursor = useOpen((open) => open.cursor as Cursor)
  const range = useOpen((open) => open.range)
  const matches = useFind((find) => find.matches)
  const base = useFiles((files) => files.base?.node.id)
  const count = range ? range.to - range.from + 1 : total
  const indexOf = ({ position, row }: Cursor): number => (range ? position - range.from : row)
  const destinationOf = (index: number): Destination => (range ? { position: range.from + index } : { row: index })
  const active = indexOf(cursor) < count ? indexOf(cursor) : -1

  // The list jumps to the cursor only once the rows there have come, so that scrubbing never shows a blank list.
  const [visible, setVisible] = useState<Visible>({ first: 0, last: 0 })
  const [shownActive, setShownActive] = useState(-1)
  const span = visible.last - visible.first
  const isJumping = shownActive !== active && active >= 0 && (active < visible.first - 1 || active > visible.last + 1)
  const wanted = isJumping ? { first: active - span, last: active + span } : visible
  const start = Math.max(0, Math.floor(wanted.first / BLOCK) - 1) * BLOCK
  const size = Math.min(500, (Math.ceil(wanted.last / BLOCK) + 1) * BLOCK - start)
  const page = useCall('rows', [key, start, size, range], revision)
  const pageStart = page.args?.[1] ?? 0
  const pageMiddle = pageStart + Math.floor((page.value?.length ?? 0) / 2)
  const rowAt = (index: number): Row | undefined => page.value?.[index - pageStart]
  const isBare = !rowAt(visible.first) || !rowAt(visible.last)
  if (shownActive !== active && (active < 0 || rowAt(active))) setShownActive(active)
  // A fast drag has moved on by the time its rows come. They are shown on the way.
  else if (isJumping && isBare && rowAt(pageMiddle) && shownActive !== pageMiddle) setShownActive(pageMiddle)

  // A mark costs a rebuilt request, so only the rows near the view get one.
  const near = page.value?.filter(
    (_, at) => pageStart + at >= visible.first - MARKED_BEYOND && pageStart + at <= visible.last + MARKED_BEYOND,
  )
  const steps = canReplay ? near?.filter(({ node }) => node.kind === 'step').map(({ node }) => node.id) : undefined
  const replays = useCall('replayMarks', steps ? [key, steps] : null, revision).value
  const isInView = shownActive !== active || (active >= visible.first && active <= visible.last)
  useEffect(() => reportCursorInView(isInView), [isInView])

  return (
    <VirtualList
      id="steps"
      label="Graph"
      count={count}
      active={shownActive}
      onVisible={setVisible}
      row={(index) => {
        const row = rowAt(index)
        if (!row) return undefined
        const isMatch = range ? undefined : matches?.has(index)
        return viewOf(row, { replay: replays?.[row.node.id], isBase: row.node.id === base, isMatch })
      }}
      onMove={(by) => moveTo((from) => destinationOf(clampIndex(indexOf(from) + by, count)))}
      onPick={async (index, { target, detail: clicks }) => {
        const child = rowAt(index)?.node.children?.[0]
        const wantsChild = clicks === 2 || (target as Element).closest('.child') !== null
        await moveTo(destinationOf(index))
        if (child !== undefined && wantsChild) await openChild(child)
      }}
      onEnter={() => runCommand(cursor.node.children?.length ? 'openChild' : 'showDetail')}
      onMenu={async (index) => {
        await moveTo(destinationOf(index))
        await offerCommands([
          'openChild',
          'restoreSnapshot',
          'markBase',
          'compare',
          'compareDisk',
          'rangeStart',
          'rangeEnd',
          'copyNodeId',
        ])
      }}
    />
  )
}
