// Back and Forward. This module watches the stores, so a feature needs to do nothing to take part.
import { create } from 'zustand'
import { useLibrary } from '../library/store.ts'
import { useLayout } from '../shell/layout.ts'
import { restoreScroll, type ScrollPositions, useScrollPositions } from '../ui/scroll-memory.ts'
import { type Page, showPage, usePage } from './pages.ts'
import { type Position, positionOf } from './positions.ts'
import { currentHistory, movesDone, returnToPosition, useHistory } from './store.ts'
import { useViewStateChanges } from './view-state.ts'

const MOST_ENTRIES = 100

type Entry = { page: Page; scroll: ScrollPositions } | { key: string; jumpCount: number; position: Position }

/** The nearest entry is the last of each list. */
export const useNavigation = create<Record<'back' | 'forward', Entry[]>>(() => ({ back: [], forward: [] }))

/** What the window showed after its last completed change. */
let shown: Entry = currentEntry()
let isScheduled = false
let isTravelling = false

function currentEntry(): Entry {
  const open = currentHistory()
  if (!open) return { page: usePage.getState(), scroll: useScrollPositions.getState() }
  return { key: open.info.key, jumpCount: open.jumpCount, position: positionOf(open) }
}

/** Another page, history or view is a new entry, and so is a jump. Stepping, scrubbing and scrolling are not. */
function isNewEntry(before: Entry, now: Entry): boolean {
  if ('page' in before && 'page' in now) return JSON.stringify(before.page) !== JSON.stringify(now.page)
  if ('page' in before || 'page' in now) return true
  const hasJumped =
    before.jumpCount !== now.jumpCount && before.position.cursor?.node.id !== now.position.cursor?.node.id
  return before.key !== now.key || before.position.layout.view !== now.position.layout.view || hasJumped
}

/** The app also calls this as each click or key press begins, because Chromium delays timers while input arrives. */
export function recordPlace(): void {
  if (isTravelling || useHistory.getState().opening !== null) return
  const now = currentEntry()
  if (isNewEntry(shown, now))
    useNavigation.setState(({ back }) => ({ back: [...back, shown].slice(-MOST_ENTRIES), forward: [] }))
  shown = now
}

/** One click can open a history, switch the view and move the cursor. Waiting for all of it makes that one entry. */
function recordSoon(): void {
  if (isScheduled) return
  isScheduled = true
  setTimeout(async () => {
    await movesDone()
    isScheduled = false
    recordPlace()
  })
}

for (const store of [useHistory, usePage, useLayout, useScrollPositions, useViewStateChanges])
  store.subscribe(recordSoon)

const exists = (entry: Entry): boolean => 'page' in entry || useLibrary.getState().entries.has(entry.key)

async function travel(from: 'back' | 'forward', to: 'back' | 'forward'): Promise<void> {
  recordPlace()
  const remaining = useNavigation.getState()[from].filter(exists)
  const entry = remaining.pop()
  useNavigation.setState({ [from]: remaining })
  if (!entry) return
  useNavigation.setState((lists) => ({ [to]: [...lists[to], shown] }))
  shown = entry
  isTravelling = true
  if ('page' in entry) {
    showPage(entry.page)
    restoreScroll(entry.scroll)
  } else await returnToPosition(entry.key, entry.position)
  // A second click meanwhile has gone further, and ends the move itself.
  if (shown !== entry) return
  isTravelling = false
  shown = currentEntry()
}

export const goBack = (): Promise<void> => travel('back', 'forward')
export const goForward = (): Promise<void> => travel('forward', 'back')
