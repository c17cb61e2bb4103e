// The open history, and the one cursor that every view follows.

import pLimit from 'p-limit'
import { create } from 'zustand'
import type { LibraryEntry } from '../../shared/library.ts'
import type { Cursor, Destination, HistoryInfo, Range } from '../../shared/views.ts'
import { call } from '../bridge.ts'
import { relativeOf, useLibrary } from '../library/store.ts'
import { showFailure, useMessages } from '../shell/messages.ts'
import { latestOnly } from '../ui/latest-only.ts'
import { restoreScroll } from '../ui/scroll-memory.ts'
import { type CursorTarget, rangeAfterChange, rangeAfterMove, targetOnChange, targetOnOpening } from './cursor.ts'
import { type Position, positionOf, recallSelection, restoreViews } from './positions.ts'

export interface OpenHistoryState {
  info: HistoryInfo
  /**
   * The library entry at the time of opening. It is kept here because the library drops a history whose file is
   * deleted.
   */
  entry: LibraryEntry
  /** Null in an empty history. */
  cursor: Cursor | null
  /** Limits the graph and the Stderr tab to these steps. */
  range: Range | null
  /** Counts the user's moves. Each brings the cursor into view, even one that leaves it where it is. */
  moveCount: number
  /** Counts the moves to a step by its id, as a link makes them. Back returns to the place before each. */
  jumpCount: number
}

interface HistoryState {
  open: OpenHistoryState | null
  /** The key of the history that is being opened. The previous history stays shown until it is ready. */
  opening: string | null
}

export const useHistory = create<HistoryState>(() => ({ open: null, opening: null }))

/** The newest `history` event for the history being opened. It can arrive before the result of `openHistory`. */
let earlyChange: HistoryInfo | undefined
/** Where to go once a large history has loaded, unless the user moves first. */
let pendingTarget: { moment: string | undefined; left: Position | undefined } | null = null
const positionByHistory = new Map<string, Position>()
let isCursorInView = true
/** Identifies the newest request to open a history. Two requests may name the same history but different steps. */
let lastLoadId = 0
const moveQueue = pLimit(1)

export function currentHistory(): OpenHistoryState | null {
  return useHistory.getState().open
}

/** For components that are only mounted while a history is open. */
export function useOpen<T>(select: (open: OpenHistoryState) => T): T {
  return useHistory(({ open }) => (open ? select(open) : (undefined as T)))
}

function update(key: string, change: Partial<OpenHistoryState>): void {
  useHistory.setState(({ open }) => (open?.info.key === key ? { open: { ...open, ...change } } : {}))
}

async function seekOr(info: HistoryInfo, { leaf, moment, otherwise }: CursorTarget): Promise<Cursor | null> {
  if (info.rows === 0) return null
  const found = moment === undefined ? null : await call('seek', info.key, leaf, { moment }).catch(() => null)
  return found ?? call('seek', info.key, leaf, otherwise)
}

function rememberOpenPosition(): void {
  const open = currentHistory()
  if (open && !pendingTarget) positionByHistory.set(open.info.key, positionOf(open))
}

/**
 * Without a `moment`, the history opens where the user left it. `ifMissing` is the error to show if the history has no
 * such moment. Returns false if the history could not be opened, or a later request took this one's place.
 */
export async function openHistory(key: string, moment?: string, ifMissing?: string): Promise<boolean> {
  rememberOpenPosition()
  const isShown = await load(key, moment, positionByHistory.get(key))
  if (isShown && ifMissing && moment !== undefined)
    await call('seek', key, null, { moment }).catch(() => showFailure(ifMissing))
  return isShown
}

export function returnToPosition(key: string, position: Position): Promise<boolean> {
  rememberOpenPosition()
  return load(key, undefined, { ...position, followsEnd: false })
}

async function load(key: string, moment: string | undefined, left: Position | undefined): Promise<boolean> {
  const entry = useLibrary.getState().entries.get(key)
  if (!entry) {
    showFailure('That history is no longer in the library.')
    return false
  }
  const loadId = ++lastLoadId
  useHistory.setState({ opening: key })
  useMessages.setState({ failure: null })
  earlyChange = undefined
  const isWanted = (): boolean => loadId === lastLoadId && useHistory.getState().opening === key
  try {
    const info = await call('openHistory', key)
    const recalled = await recallSelection(info, moment, left)
    const cursor = recalled?.cursor ?? (await seekOr(info, targetOnOpening(info, moment)))
    if (!isWanted()) return false
    pendingTarget = info.loaded === 1 ? null : { moment, left }
    isCursorInView = true
    useHistory.setState({ open: { info, entry, cursor, range: null, moveCount: 0, jumpCount: 0 }, opening: null })
    // The range is set in a second update, so that the views treat it as newly selected.
    if (recalled?.range) setRange(recalled.range)
    left?.restoreViewState()
    if (left && moment === undefined) restoreViews(left, cursor)
    else restoreScroll({})
    useLibrary.setState({ emptyPlace: null })
    if (earlyChange) applyHistoryChange(earlyChange)
    return true
  } catch (error) {
    if (!isWanted()) return false
    closeHistory()
    showFailure(error)
    return false
  }
}

export function closeHistory(): void {
  rememberOpenPosition()
  useHistory.setState({ open: null, opening: null })
}

/** Ignores moves until `reopenHistory`, because a restarted engine does not have the history open yet. */
export function suspendHistory(): void {
  useHistory.setState(({ open, opening }) => ({ opening: opening ?? open?.info.key ?? null }))
}

/** Called after the engine has restarted, or after the copies or recordings that the history uses have changed. */
export async function reopenHistory(): Promise<void> {
  const open = currentHistory()
  if (!open) return
  const { failure } = useMessages.getState()
  closeHistory()
  await openHistory(open.info.key, open.cursor?.node.id)
  useMessages.setState({ failure })
}

/** Moves run in order, so that each relative one starts from where the last ended. */
function enqueueMove(work: (open: OpenHistoryState) => Promise<void>): Promise<void> {
  const key = currentHistory()?.info.key
  return moveQueue(() => {
    const { open, opening } = useHistory.getState()
    return open && open.info.key === key && opening === null ? work(open) : undefined
  })
}

/** Resolves once the moves that were asked for so far have been made. */
export const movesDone = (): Promise<void> => moveQueue(() => undefined)

/** The new cursor is shown only after `prepare` has finished with it. */
export function moveTo(
  to: Destination | ((cursor: Cursor) => Destination),
  prepare?: (cursor: Cursor) => Promise<unknown>,
): Promise<void> {
  pendingTarget = null
  return enqueueMove(async ({ info, cursor: from, range, moveCount, jumpCount }) => {
    if (!from) return
    const destination = typeof to === 'function' ? to(from) : to
    const cursor = await call('seek', info.key, from.leaf, destination)
    await prepare?.(cursor)
    isCursorInView = true
    const hasEnded = range && !rangeAfterMove(range, from, cursor, destination)
    update(info.key, {
      cursor,
      moveCount: moveCount + 1,
      jumpCount: jumpCount + Number('moment' in destination),
      ...(hasEnded && { range: null }),
    })
  })
}

export function setRange(range: Range | null): void {
  useHistory.setState(({ open }) => ({ open: open && { ...open, range } }))
}

export function reportCursorInView(isInView: boolean): void {
  isCursorInView = isInView
}

const whileGrowing = latestOnly()

/**
 * Applies a `history` event. Only the newest waiting event is applied, so that a fast-growing history does not delay
 * the user's own moves.
 */
export function applyHistoryChange(info: HistoryInfo): void {
  if (info.key === useHistory.getState().opening) earlyChange = info
  else if (info.key === currentHistory()?.info.key) whileGrowing(() => updateToRevision(info).catch(showFailure))
}

function updateToRevision(info: HistoryInfo): Promise<void> {
  return enqueueMove(async ({ info: before, cursor: from, range }) => {
    if (info.key !== before.key || info.revision < before.revision) return
    if (info.revision === before.revision) return update(info.key, { info })
    const recalled = pendingTarget && (await recallSelection(info, pendingTarget.moment, pendingTarget.left))
    const target = targetOnChange({ info: before, cursor: from, isInView: isCursorInView, pendingTarget }, info)
    const cursor = recalled?.cursor ?? (await seekOr(info, target))
    pendingTarget = null
    update(info.key, { info, cursor, range: recalled?.range ?? rangeAfterChange(range, before, info) })
  })
}

export async function openChild(id: string): Promise<void> {
  const open = currentHistory()
  const child = open && relativeOf(open.entry, id)
  if (!open || !child)
    return showFailure(`The subagent’s history, ${id}, is in none of the folders that Backtrail reads.`)
  await openHistory(child.key)
}

export function parentOfOpen(): LibraryEntry | undefined {
  const entry = currentHistory()?.entry
  return entry?.parent == null ? undefined : relativeOf(entry, entry.parent)
}

export async function openParent(): Promise<void> {
  const parent = parentOfOpen()
  if (parent) await openHistory(parent.key)
}
