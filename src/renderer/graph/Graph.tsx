import './graph.css'
import { type ReactNode, useEffect, useState } from 'react'
import type { Cursor, Destination, Row } from '../../shared/views.ts'
import { showChanges, useCounts } from '../changes/store.ts'
import { offerCommands, runCommand } from '../commands/actions.ts'
import { useFiles } from '../files/store.ts'
import { useOpenEntry } from '../history/entry.ts'
import { moveTo, openChild, reportCursorInView, useOpen } from '../history/store.ts'
import { bookmarkAt } from '../notes/store.ts'
import { useFind } from '../search/find.ts'
import { useCall } from '../ui/use-call.ts'
import { clampIndex, VirtualList, type Visible } from '../ui/VirtualList.tsx'
import { useCostedRevision } from '../usage/history-cost.ts'
import { GraphRow } from './GraphRow.tsx'

/** Rows to fetch beyond the view, and how few may be left. A drag makes many jumps, so those fetch little. */
const MARGINS = {
  jumping: { fetched: 8, least: 8 },
  stepping: { fetched: 40, least: 8 },
  scrolling: { fetched: 200, least: 120 },
}
const MOST_FETCHED = 500
const MARKED_BEYOND = 4

export function Graph(): ReactNode {
  const { key, revision, rows: total, headings, canReplay } = useOpen(({ info }) => info)
  const cursor = useOpen((open) => open.cursor as Cursor)
  const range = useOpen((open) => open.range)
  const moveCount = useOpen((open) => open.moveCount)
  const matches = useFind((find) => find.matches)
  const base = useFiles((files) => files.base?.node.id)
  const entry = useOpenEntry()
  const count = range ? range.to - range.from + 1 : total
  const indexOf = ({ position, row }: Cursor): number => (range ? position - range.from : row)
  const destinationOf = (index: number): Destination => (range ? { position: range.from + index } : { row: index })
  const active = indexOf(cursor) < count ? indexOf(cursor) : -1

  // The list jumps to the cursor only once the rows there have come, so that scrubbing never shows a blank list.
  const [visible, setVisible] = useState<Visible>({ first: 0, last: 0, active: -1 })
  const [shown, setShown] = useState({ active: -1, moveCount })
  const span = visible.last - visible.first
  const isOnItsWay = visible.active !== active
  const isJumping = isOnItsWay && active >= 0 && (active < visible.first - 1 || active > visible.last + 1)
  const wanted = isJumping ? { first: active - span, last: active + span } : visible
  const isInView = isOnItsWay || (active >= visible.first && active <= visible.last)
  const margin = MARGINS[isJumping ? 'jumping' : isInView ? 'stepping' : 'scrolling']
  const [fetched, setFetched] = useState({ first: 0, last: 0 })
  if (wanted.first - margin.least < fetched.first || wanted.last + margin.least > fetched.last)
    setFetched({ first: wanted.first - margin.fetched, last: wanted.last + margin.fetched })
  const start = Math.max(0, fetched.first)
  const page = useCall(
    'rows',
    [key, start, Math.min(MOST_FETCHED, fetched.last + 1 - start), range],
    useCostedRevision(),
  )
  const pageStart = page.args?.[1] ?? 0
  const pageMiddle = pageStart + Math.floor((page.value?.length ?? 0) / 2)
  const rowAt = (index: number): Row | undefined => page.value?.[index - pageStart]
  const isBare = !rowAt(visible.first) || !rowAt(visible.last)
  const isDue = shown.active === active ? shown.moveCount !== moveCount : active < 0 || rowAt(active)
  if (isDue) setShown({ active, moveCount })
  // A fast drag has moved on by the time its rows come. They are shown on the way.
  else if (isJumping && isBare && !rowAt(active) && rowAt(pageMiddle) && shown.active !== pageMiddle)
    setShown({ active: pageMiddle, moveCount })

  // Marks and counts are costly, so only the rows near the view get them.
  const near = page.value?.filter(
    (_, at) => pageStart + at >= visible.first - MARKED_BEYOND && pageStart + at <= visible.last + MARKED_BEYOND,
  )
  const steps = canReplay ? near?.filter(({ node }) => node.kind === 'step').map(({ node }) => node.id) : undefined
  const replays = useCall('replayMarks', steps ? [key, steps] : null, revision).value
  const counts = useCounts(near?.map(({ node }) => node.id))
  useEffect(() => reportCursorInView(isInView), [isInView])

  return (
    <VirtualList
      id="steps"
      label="Graph"
      count={count}
      headings={range ? undefined : headings}
      active={shown.active}
      revealKey={shown.moveCount}
      onVisible={setVisible}
      row={(index) => {
        const row = rowAt(index)
        if (!row) return undefined
        const isMatch = range ? undefined : matches?.has(index)
        const look = isMatch === undefined ? '' : isMatch ? 'is-match' : 'is-dimmed'
        const { id, kind, abandoned, label, snapshot } = row.node
        const isTwin = row.twin !== undefined && snapshot === cursor.node.snapshot
        return {
          content: (
            <GraphRow
              row={row}
              replay={replays?.[id]}
              counts={counts?.[id]}
              isBase={id === base}
              bookmark={bookmarkAt(entry, id)}
            />
          ),
          className: `graph-row ${kind} ${abandoned ? 'abandoned' : ''} ${isTwin ? 'is-twin' : ''} ${look}`,
          title: label,
        }
      }}
      onMove={(by) => moveTo((from) => destinationOf(clampIndex(indexOf(from) + by, count)))}
      onPick={async (index, { target, detail: clicks }) => {
        const twin = (target as Element).closest('.snapshot') && rowAt(index)?.twin
        if (twin) return moveTo({ moment: twin })
        const child = rowAt(index)?.node.children?.[0]
        const wantsChanges = (target as Element).closest('.counts') !== null
        const wantsChild = clicks === 2 || (target as Element).closest('.child') !== null
        await moveTo(destinationOf(index))
        if (wantsChanges) showChanges(rowAt(index)?.node.kind === 'prompt' ? 'turn' : 'step')
        else if (child !== undefined && wantsChild) await openChild(child)
      }}
      onEnter={() => runCommand(cursor.node.children?.length ? 'openChild' : 'showDetail')}
      onMenu={async (index) => {
        await moveTo(destinationOf(index))
        await offerCommands([
          'openChild',
          'revertStep',
          'revertTurn',
          'restoreSnapshot',
          'markBase',
          'compare',
          'compareDisk',
          'rangeStart',
          'rangeEnd',
          'bookmark',
          'copyLink',
          'copyNodeId',
        ])
      }}
    />
  )
}
