import { STEP_MENU } from '../commands/menus.ts'
import { useCommits } from '../git/store.ts'
import { useSwitch } from '../shell/preferences.ts'
import { openMenu } from '../ui/Menu.tsx'
import './graph.css'
import { type ReactNode, useEffect, useState } from 'react'
import type { Calls } from '../../shared/ipc.ts'
import type { Cursor, Row } from '../../shared/views.ts'
import { showChanges, showCommit, useCounts } from '../changes/store.ts'
import { menuOf, runCommand } from '../commands/run.ts'
import { compareSteps, useFiles } from '../files/store.ts'
import { useOpenEntry, useRunning } from '../history/entry.ts'
import { useFind } from '../history/find.ts'
import { useIsScrubLagging, usePrefetch } from '../history/scrubbing.ts'
import { moveTo, openChild, reportCursorInView, useOpen } from '../history/store.ts'
import { useDamagedNodes } from '../history/verification.ts'
import { bookmarkAt } from '../notes/store.ts'
import { ErrorNotice } from '../ui/notices.tsx'
import { useCall } from '../ui/use-call.ts'
import { clampIndex, ROW_HEIGHT, VirtualList } from '../ui/VirtualList.tsx'
import { useCostedRevision } from '../usage/history-cost.ts'
import { GraphRow } from './GraphRow.tsx'
import {
  activeIndex,
  destinationOf,
  indexOf,
  isInView,
  nextScrollTarget,
  type RowRange,
  rowsToFetch,
  type ScrollTarget,
  type Viewport,
} from './paging.ts'

const MOST_FETCHED = 500
const NEAR_VIEW_ROWS = 4

export function Graph(): ReactNode {
  const { key, revision, rows: total, headings, canReplay } = useOpen(({ info }) => info)
  const cursor = useOpen((open) => open.cursor as Cursor)
  const range = useOpen((open) => open.range)
  const moveCount = useOpen((open) => open.moveCount)
  const matches = useFind((find) => find.matches)
  const base = useFiles((files) => files.base?.node.id)
  const entry = useOpenEntry()
  const count = range ? range.to - range.from + 1 : total
  const active = activeIndex(cursor, range)
  const running = useRunning()
  const showsCosts = useSwitch('costs')
  const showsTimes = useSwitch('times')
  const commits = useCommits()
  const damaged = useDamagedNodes()

  // Until the list has been measured, it is taken to be as tall as the window, so that the first page fills it.
  const [visible, setVisible] = useState<Viewport>({ first: 0, last: Math.ceil(innerHeight / ROW_HEIGHT), active: -1 })
  const [shown, setShown] = useState<ScrollTarget>({ active: -1, moveCount })
  const [fetched, setFetched] = useState<RowRange>({ first: 0, last: 0 })
  if (rowsToFetch(fetched, visible, active) !== fetched) setFetched(rowsToFetch(fetched, visible, active))
  const argsFor = ({ first, last }: RowRange): Parameters<Calls['rows']> => {
    const start = Math.max(0, first)
    return [key, start, Math.min(MOST_FETCHED, last + 1 - start), range]
  }
  const page = useCall('rows', argsFor(fetched), useCostedRevision())
  usePrefetch((coming) => page.prefetch(argsFor(rowsToFetch(fetched, visible, activeIndex(coming, range)))))
  const pageStart = page.args?.[1] ?? 0
  const rowAt = (index: number): Row | undefined => page.value?.[index - pageStart]
  const next = nextScrollTarget(shown, { active, moveCount }, visible, {
    first: pageStart,
    last: pageStart + (page.value?.length ?? 0) - 1,
  })
  if (next !== shown) setShown(next)

  // Replay results and change counts are costly, so they are fetched only for the rows near the viewport.
  const near = page.value?.filter(
    (_, at) => pageStart + at >= visible.first - NEAR_VIEW_ROWS && pageStart + at <= visible.last + NEAR_VIEW_ROWS,
  )
  const steps = canReplay ? near?.filter(({ node }) => node.kind === 'step').map(({ node }) => node.id) : undefined
  const isScrubLagging = useIsScrubLagging()
  const replays = useCall('replayMarks', steps && !isScrubLagging ? [key, steps] : null, revision).value
  const counts = useCounts(near?.map(({ node }) => node.id))
  const seesCursor = isInView(visible, active)
  useEffect(() => reportCursorInView(seesCursor), [seesCursor])

  if (page.error !== undefined && !page.isStale) return <ErrorNotice error={page.error} />
  return (
    <VirtualList
      id="steps"
      label="Graph"
      count={count}
      headings={range ? undefined : headings}
      active={shown.active}
      revealKey={shown.moveCount}
      isJumping={isScrubLagging}
      onVisible={setVisible}
      row={(index) => {
        const row = rowAt(index)
        if (!row) return undefined
        const isMatch = range ? undefined : matches?.has(index)
        const matchClass = isMatch === undefined ? '' : isMatch ? 'is-match' : 'is-dimmed'
        const { id, kind, abandoned, label, snapshot, mergedIds = [] } = row.node
        const hasCursorSnapshot = row.nextSameSnapshot !== undefined && snapshot === cursor.node.snapshot
        return {
          content: (
            <GraphRow
              row={row}
              replay={replays?.[id]}
              counts={counts?.[id]}
              isBase={id === base}
              bookmark={[id, ...mergedIds].map((each) => bookmarkAt(entry, each)).find((text) => text !== undefined)}
              damage={damaged.get(id)}
              activity={running.at(id)}
              showsCost={showsCosts}
              showsTime={showsTimes}
            />
          ),
          className: `graph-row ${kind} ${abandoned ? 'abandoned' : ''} ${snapshot ? 'has-snapshot' : ''} ${hasCursorSnapshot ? 'is-twin' : ''} ${matchClass}`,
          title: label,
        }
      }}
      onMove={(by) => moveTo((from) => destinationOf(clampIndex(indexOf(from, range) + by, count), range))}
      onPick={async (index, { target, detail: clicks, ctrlKey, metaKey, shiftKey }) => {
        const picked = rowAt(index)?.node
        if (picked && index !== active && (ctrlKey || metaKey || shiftKey))
          return index < active ? compareSteps(picked, cursor.node) : compareSteps(cursor.node, picked)
        const nextSameSnapshot = (target as Element).closest('.snapshot') && rowAt(index)?.nextSameSnapshot
        if (nextSameSnapshot) return moveTo({ moment: nextSameSnapshot })
        const child = rowAt(index)?.node.children?.[0]
        const wantsChanges = (target as Element).closest('.counts') !== null
        const wantsChild = clicks === 2 || (target as Element).closest('.child') !== null
        const hash = (target as Element).closest('[data-commit]')?.getAttribute('data-commit')
        const commit = commits.find((each) => each.hash === hash)
        const wantsFork = (target as Element).closest('.try-again') !== null
        await moveTo(destinationOf(index, range))
        if (wantsFork) runCommand('tryAgain')
        else if (commit) showCommit(commit)
        else if (wantsChanges) showChanges(rowAt(index)?.node.kind === 'prompt' ? 'turn' : 'step')
        else if (child !== undefined && wantsChild) await openChild(child)
      }}
      onEnter={() => runCommand(cursor.node.children?.length ? 'openChild' : 'showStep')}
      onMenu={async (index, anchor) => {
        await moveTo(destinationOf(index, range))
        openMenu(anchor, menuOf(STEP_MENU))
      }}
    />
  )
}
