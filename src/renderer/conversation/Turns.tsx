// Shows the cursor's branch as a conversation. Only a range of its nodes is mounted, and that range moves as the user
// scrolls.

import { type ReactNode, useEffect, useLayoutEffect, useRef, useState } from 'react'
import { bisect } from '../../shared/bisect.ts'
import type { Calls } from '../../shared/ipc.ts'
import type { Cursor } from '../../shared/views.ts'
import { useCounts } from '../changes/store.ts'
import { parseAhead } from '../content/use-markdown.ts'
import { useOpenEntry, useRunning } from '../history/entry.ts'
import { useIsScrubLagging, usePrefetch } from '../history/scrubbing.ts'
import { moveTo, reportCursorInView, useOpen } from '../history/store.ts'
import { useMatchHighlights } from '../history/use-match-highlights.ts'
import { bookmarkAt } from '../notes/store.ts'
import { Pending } from '../ui/notices.tsx'
import { Scroller } from '../ui/Scroller.tsx'
import { RemembersScroll, useScrollMemory } from '../ui/scroll-memory.ts'
import { useCall } from '../ui/use-call.ts'
import { useCostedRevision } from '../usage/history-cost.ts'
import { Turn } from './Turn.tsx'

const AROUND_CURSOR = 4
const GROWTH = 8
const MOST_MOUNTED = 160
const NEAR_EDGE_PIXELS = 500
const AT_END_PIXELS = 40

interface MountedRange {
  from: number
  to: number
  /** The cursor position that this range was computed for. */
  position: number
}

const around = (position: number): MountedRange => ({
  from: Math.max(0, position - AROUND_CURSOR),
  to: position + AROUND_CURSOR,
  position,
})

/** Moving by one step extends the mounted range. A jump starts a new range around the cursor. */
function mountedRangeFor(mounted: MountedRange, position: number): MountedRange {
  if (mounted.position === position) return mounted
  if (position < mounted.from - 1 || position > mounted.to + 1) return around(position)
  const to = Math.max(mounted.to, position + 1)
  return { from: Math.min(position, Math.max(mounted.from, to - MOST_MOUNTED)), to, position }
}

/** With `briefPositions`, only the nodes at those positions are counted and shown. */
export function Turns({ briefPositions }: { briefPositions: readonly number[] | undefined }): ReactNode {
  const key = useOpen(({ info }) => info.key)
  const cursor = useOpen((open) => open.cursor as Cursor)
  const { length } = briefPositions ?? cursor
  const positionOf = ({ position }: Cursor): number =>
    briefPositions ? Math.max(0, bisect(length, (index) => (briefPositions[index] as number) > position) - 1) : position
  const position = positionOf(cursor)
  const running = useRunning()
  const moveCount = useOpen((open) => open.moveCount)
  const entry = useOpenEntry()
  const scroller = useRef<HTMLElement>(null)
  // The pane's own scroll position means nothing once other turns are mounted, so the first turn in view is remembered.
  const { restored, note } = useScrollMemory('First turn in view')
  const toRestore = useRef(restored)
  const [mounted, setMounted] = useState({ ...around(restored?.anchor ?? position), position })
  if (mounted.position !== position) setMounted(mountedRangeFor(mounted, position))

  const argsFor = ({ leaf }: Cursor, { from, to }: MountedRange): Parameters<Calls['conversation']> => [
    key,
    { leaf, from, to },
    briefPositions !== undefined,
  ]
  const answer = useCall('conversation', argsFor(cursor, mounted), useCostedRevision(), parseAhead)
  usePrefetch((coming) => answer.prefetch(argsFor(coming, mountedRangeFor(mounted, positionOf(coming)))))
  const turns = answer.value
  const first = answer.args?.[1].from ?? 0
  const isScrubLagging = useIsScrubLagging()
  const isSettled = !answer.isStale
  const current = turns?.[position - first]?.node.id
  const counts = useCounts(turns?.map(({ node }) => node.id))
  const clicked = useRef<number>(undefined)
  useMatchHighlights(scroller)

  function revealCursor(): void {
    if (toRestore.current) return
    const turn = scroller.current?.querySelector('[aria-current="true"]')
    turn?.scrollIntoView({ block: turn.clientHeight > (scroller.current?.clientHeight ?? 0) ? 'start' : 'nearest' })
  }
  // biome-ignore lint/correctness/useExhaustiveDependencies: it scrolls when the cursor's turn appears, not as others do
  useLayoutEffect(() => {
    if (clicked.current !== position) revealCursor()
    clicked.current = undefined
  }, [current, moveCount])
  // The browser keeps the view still as turns are added above, but only once there is something to scroll.
  const wasShort = useRef(false)
  // biome-ignore lint/correctness/useExhaustiveDependencies: it follows the turns
  useLayoutEffect(() => {
    if (wasShort.current) revealCursor()
    const { scrollHeight, clientHeight } = scroller.current as HTMLElement
    wasShort.current = scrollHeight <= clientHeight
  }, [turns])
  useLayoutEffect(() => {
    const { anchor = 0, top = 0 } = toRestore.current ?? {}
    const element = scroller.current as HTMLElement
    if (!toRestore.current || !turns) return
    element.children[anchor - first]?.scrollIntoView({ block: 'start' })
    element.scrollTop += top
    // Until the turns below fill the pane, it cannot scroll that far.
    const isFilled = element.scrollHeight - element.scrollTop - element.clientHeight >= 1
    if (isFilled || first + turns.length >= length) toRestore.current = undefined
  }, [turns, first, length])
  // The conversation opens at the cursor, wherever the graph was scrolled to.
  useEffect(() => reportCursorInView(true), [])

  function slide(): void {
    const element = scroller.current
    if (!element || !isSettled || isScrubLagging) return
    const below = element.scrollHeight - element.scrollTop - element.clientHeight
    if (below < NEAR_EDGE_PIXELS && mounted.to < length - 1) {
      const to = mounted.to + GROWTH
      setMounted({ from: Math.max(mounted.from, to - MOST_MOUNTED), to, position })
    } else if (element.scrollTop < NEAR_EDGE_PIXELS && mounted.from > 0) {
      const from = Math.max(0, mounted.from - GROWTH)
      // The browser's scroll anchoring does not work when `scrollTop` is 0, so adding turns above would shift the view.
      element.scrollTop ||= 1
      setMounted({ from, to: Math.min(mounted.to, from + MOST_MOUNTED), position })
    }
  }
  useEffect(slide)

  function onScroll(): void {
    const { scrollHeight, scrollTop, clientHeight } = scroller.current as HTMLElement
    const last = scroller.current?.lastElementChild?.clientHeight ?? 0
    if (isSettled) reportCursorInView(scrollHeight - scrollTop - clientHeight < Math.max(AT_END_PIXELS, last))
    if (!isScrubLagging) noteFirstInView()
    slide()
  }

  function noteFirstInView(): void {
    const element = scroller.current as HTMLElement
    const edge = element.getBoundingClientRect().top
    const boxOf = (index: number): DOMRect | undefined => element.children[index]?.getBoundingClientRect()
    const index = bisect(element.children.length, (at) => (boxOf(at)?.bottom ?? edge) > edge)
    note({ anchor: first + index, top: edge - (boxOf(index)?.top ?? edge) })
  }

  return (
    <RemembersScroll value={false}>
      <Scroller ref={scroller} id="steps" label="Conversation" className="conversation" onScroll={onScroll}>
        {turns?.map((content, index) => (
          <article
            key={content.node.id}
            className={`turn ${content.node.kind}`}
            aria-current={first + index === position}
            onPointerDown={() => {
              clicked.current = first + index
              void moveTo({ position: content.position })
            }}
          >
            <Turn
              content={content}
              counts={counts?.[content.node.id]}
              bookmark={bookmarkAt(entry, content.node.id)}
              isBrief={briefPositions !== undefined}
              activity={running.at(content.node.id)}
            />
          </article>
        )) ?? <Pending error={answer.error} />}
      </Scroller>
    </RemembersScroll>
  )
}
