// The cursor's branch, to read. Only a stretch of it is mounted, which slides as the user scrolls.

import { type ReactNode, useEffect, useLayoutEffect, useRef, useState } from 'react'
import { bisect } from '../../shared/bisect.ts'
import type { Calls } from '../../shared/ipc.ts'
import type { Cursor } from '../../shared/views.ts'
import { useCounts } from '../changes/store.ts'
import { parseAhead } from '../content/use-markdown.ts'
import { useOpenEntry, useRunning } from '../history/entry.ts'
import { useFetchAhead, useIsRushing } from '../history/scrubbing.ts'
import { moveTo, reportCursorInView, useOpen } from '../history/store.ts'
import { bookmarkAt } from '../notes/store.ts'
import { useMatchHighlights } from '../search/use-match-highlights.ts'
import { Pending } from '../ui/notes.tsx'
import { Scroller } from '../ui/Scroller.tsx'
import { useCall } from '../ui/use-call.ts'
import { useCostedRevision } from '../usage/history-cost.ts'
import { Turn } from './Turn.tsx'

const AROUND_CURSOR = 4
const GROWTH = 8
const MOST_MOUNTED = 160
const NEAR_EDGE_PIXELS = 500
const AT_END_PIXELS = 40

interface Stretch {
  from: number
  to: number
  /** Of the cursor that it was made for. */
  position: number
}

const around = (position: number): Stretch => ({
  from: Math.max(0, position - AROUND_CURSOR),
  to: position + AROUND_CURSOR,
  position,
})

/** A step keeps what is mounted, and a jump starts afresh. */
function stretchFor(stretch: Stretch, position: number): Stretch {
  if (stretch.position === position) return stretch
  if (position < stretch.from - 1 || position > stretch.to + 1) return around(position)
  const to = Math.max(stretch.to, position + 1)
  return { from: Math.min(position, Math.max(stretch.from, to - MOST_MOUNTED)), to, position }
}

/** With `briefPositions`, it counts and shows only the nodes at those. */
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
  const [stretch, setStretch] = useState(around(position))
  if (stretch.position !== position) setStretch(stretchFor(stretch, position))

  const argsFor = ({ leaf }: Cursor, { from, to }: Stretch): Parameters<Calls['conversation']> => [
    key,
    { leaf, from, to },
    briefPositions !== undefined,
  ]
  const answer = useCall('conversation', argsFor(cursor, stretch), useCostedRevision(), parseAhead)
  useFetchAhead((coming) => answer.askAhead(argsFor(coming, stretchFor(stretch, positionOf(coming)))))
  const turns = answer.value
  const first = answer.args?.[1].from ?? 0
  const isRushing = useIsRushing()
  const isSettled = !answer.isStale
  const current = turns?.[position - first]?.node.id
  const counts = useCounts(turns?.map(({ node }) => node.id))
  const clicked = useRef<number>(undefined)
  useMatchHighlights(scroller)

  function revealCursor(): void {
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
  // It opens at the cursor, wherever the graph was scrolled to.
  useEffect(() => reportCursorInView(true), [])

  function slide(): void {
    const element = scroller.current
    if (!element || !isSettled || isRushing) return
    const below = element.scrollHeight - element.scrollTop - element.clientHeight
    if (below < NEAR_EDGE_PIXELS && stretch.to < length - 1) {
      const to = stretch.to + GROWTH
      setStretch({ from: Math.max(stretch.from, to - MOST_MOUNTED), to, position })
    } else if (element.scrollTop < NEAR_EDGE_PIXELS && stretch.from > 0) {
      const from = Math.max(0, stretch.from - GROWTH)
      // At zero the browser does not keep the view still while turns are added above.
      element.scrollTop ||= 1
      setStretch({ from, to: Math.min(stretch.to, from + MOST_MOUNTED), position })
    }
  }
  useEffect(slide)

  function onScroll(): void {
    const { scrollHeight, scrollTop, clientHeight } = scroller.current as HTMLElement
    const last = scroller.current?.lastElementChild?.clientHeight ?? 0
    if (isSettled) reportCursorInView(scrollHeight - scrollTop - clientHeight < Math.max(AT_END_PIXELS, last))
    slide()
  }

  return (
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
            doing={running.at(content.node.id)}
          />
        </article>
      )) ?? <Pending error={answer.error} />}
    </Scroller>
  )
}
