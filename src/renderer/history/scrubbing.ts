// Handles dragging the cursor. Each move is drawn in one frame. On a slow machine, the detail panes are not updated
// until the drag pauses.
import { useEffect, useEffectEvent } from 'react'
import { create } from 'zustand'
import type { Cursor, Destination } from '../../shared/views.ts'
import { latestOnly } from '../ui/latest-only.ts'
import { currentHistory, moveTo, useHistory, useOpen } from './store.ts'

/** The longest time that a move waits for the view to prefetch its data. */
const LONGEST_WAIT_MS = 80
/** A move that takes longer than this to be drawn has dropped a frame. */
const KEEPING_UP_MS = 25
const PAUSE_MS = 150

type Prefetch = (cursor: Cursor) => Promise<unknown>

/** The cursor that the detail panes keep showing while drawing lags behind a drag. Null at other times. */
const useFrozenCursor = create<Cursor | null>(() => null)
const whileDragging = latestOnly()
let prefetch: Prefetch | undefined
let pauseTimer: ReturnType<typeof setTimeout> | undefined

function unfreeze(): void {
  clearTimeout(pauseTimer)
  pauseTimer = undefined
  useFrozenCursor.setState(null, true)
}

useHistory.subscribe(({ open }, before) => open?.info.key !== before.open?.info.key && unfreeze())

function prepare(cursor: Cursor): Promise<unknown> {
  return Promise.race([prefetch?.(cursor), new Promise((resolve) => setTimeout(resolve, LONGEST_WAIT_MS))])
}

export function scrubTo(to: Destination): void {
  whileDragging(async () => {
    const startedAt = performance.now()
    clearTimeout(pauseTimer)
    await moveTo(to, prepare).finally(() => {
      pauseTimer = setTimeout(unfreeze, PAUSE_MS)
    })
    requestAnimationFrame(() => {
      const isBehind = pauseTimer !== undefined && performance.now() - startedAt > KEEPING_UP_MS
      if (isBehind) useFrozenCursor.setState((frozen) => frozen ?? currentHistory()?.cursor ?? null, true)
    })
  })
}

/** Lets the graph or the conversation fetch the data for a cursor before a drag moves there. */
export function usePrefetch(fetch: Prefetch): void {
  const latest = useEffectEvent(fetch)
  useEffect(() => {
    const own: Prefetch = (cursor) => latest(cursor)
    prefetch = own
    return () => {
      if (prefetch === own) prefetch = undefined
    }
  }, [])
}

export function useIsScrubLagging(): boolean {
  return useFrozenCursor((frozen) => frozen !== null)
}

/** Returns the cursor for costly views. It stays where it was while drawing lags behind a drag. */
export function useSettledCursor(): Cursor {
  const frozen = useFrozenCursor()
  return useOpen(({ cursor }) => frozen ?? (cursor as Cursor))
}
