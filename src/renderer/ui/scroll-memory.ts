// Remembers how far the panes of the main view are scrolled, so that Back and Forward can return there.
import { createContext, use, useEffect, useState } from 'react'
import { create } from 'zustand'

export interface ScrollPosition {
  top: number
  /** In a pane that mounts only part of its content, the index of the item that `top` is measured from. */
  anchor?: number
}

/** Positions by the label of their pane. */
export type ScrollPositions = Readonly<Record<string, ScrollPosition>>

/** The panes inside this provider are remembered. The sidebar, the inspector and dialogs are outside it. */
export const RemembersScroll = createContext(false)

export const useScrollPositions = create<ScrollPositions>(() => ({}))

/** Counts the calls of `restoreScroll`. A pane reads its position as it mounts, so each call remounts the panes. */
export const useScrollRestores = create(() => 0)

const toRestore = new Map<string, ScrollPosition>()

export function restoreScroll(positions: ScrollPositions): void {
  toRestore.clear()
  for (const [label, position] of Object.entries(positions)) toRestore.set(label, position)
  useScrollRestores.setState((count) => count + 1)
}

interface ScrollMemory {
  /** Where the pane should start, if the user is returning to it. */
  restored: ScrollPosition | undefined
  note(position: ScrollPosition): void
}

export function useScrollMemory(label: string): ScrollMemory {
  const isRemembered = use(RemembersScroll)
  const [restored] = useState(isRemembered ? toRestore.get(label) : undefined)
  useEffect(() => {
    if (!isRemembered) return
    toRestore.delete(label)
    return () => useScrollPositions.setState(({ [label]: _unmounted, ...others }) => others, true)
  }, [label, isRemembered])
  return { restored, note: (position) => isRemembered && useScrollPositions.setState({ [label]: position }) }
}
