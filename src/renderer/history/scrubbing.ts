// Dragging the cursor. Each move is drawn in one frame, and on a slow machine the details wait for the hand to rest.
import { useEffect, useEffectEvent } from 'react'
import { create } from 'zustand'
import type { Cursor, Destination } from '../../shared/views.ts'
import { latestOnly } from '../ui/latest-only.ts'
import { currentHistory, moveTo, useHistory, useOpen } from './store.ts'

/** The playhead waits no longer than this for the view. */
const LONGEST_WAIT_MS = 80
/** A move that takes longer to reach a frame has missed one. */
const KEEPING_UP_MS = 25
const REST_MS = 150

type Preparation = (cursor: Cursor) => Promise<unknown>

/** Where the details stay meanwhile. */
const useHeld = create<Cursor | null>(() => null)
const whileDragging = latestOnly()
let preparation: Preparation | undefined
let rest: ReturnType<typeof setTimeout> | undefined

function release(): void {
  clearTimeout(rest)
  rest = undefined
  useHeld.setState(null, true)
}

useHistory.subscribe(({ open }, before) => open?.info.key !== before.open?.info.key && release())

function prepare(cursor: Cursor): Promise<unknown> {
  return Promise.race([preparation?.(cursor), new Promise((resolve) => setTimeout(resolve, LONGEST_WAIT_MS))])
}

export function scrubTo(to: Destination): void {
  whileDragging(async () => {
    const asked = performance.now()
    clearTimeout(rest)
    await moveTo(to, prepare).finally(() => {
      rest = setTimeout(release, REST_MS)
    })
    requestAnimationFrame(() => {
      const isBehind = rest !== undefined && performance.now() - asked > KEEPING_UP_MS
      if (isBehind) useHeld.setState((held) => held ?? currentHistory()?.cursor ?? null, true)
    })
  })
}

/** For the view of the steps: fetches what it needs to show a cursor, before a drag moves there. */
export function useFetchAhead(fetch: Preparation): void {
  const latest = useEffectEvent(fetch)
  useEffect(() => {
    const own: Preparation = (cursor) => latest(cursor)
    preparation = own
    return () => {
      if (preparation === own) preparation = undefined
    }
  }, [])
}

export function useIsRushing(): boolean {
  return useHeld((held) => held !== null)
}

/** The cursor, for what is too costly to follow a drag that the page cannot keep up with. */
export function useSettledCursor(): Cursor {
  const held = useHeld()
  return useOpen(({ cursor }) => held ?? (cursor as Cursor))
}
