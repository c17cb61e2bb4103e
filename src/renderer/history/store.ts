// The open history, and the one cursor that every view follows.

import pLimit from 'p-limit'
import { create } from 'zustand'
import type { LibraryEntry } from '../../shared/library.ts'
import type { Cursor, Destination, HistoryInfo, Range } from '../../shared/views.ts'
import { fail, useMessages } from '../app/messages.ts'
import { call } from '../bridge.ts'
import { relativeOf, useLibrary } from '../library/store.ts'
import { latestOnly } from '../ui/latest-only.ts'
import { type Aim, aimOnChange, aimOnOpening, rangeAfterChange, rangeAfterMove } from './cursor.ts'

export interface Open {
  info: HistoryInfo
  /** As it was when opened, since the library drops a history whose file is deleted. */
  entry: LibraryEntry
  /** Null in an empty history. */
  cursor: Cursor | null
  /** Narrows the graph and stderr. */
  range: Range | null
  /** Counts the user's moves. Each brings the cursor into view, even one that leaves it where it is. */
  moveCount: number
}

interface HistoryState {
  open: Open | null
  /** The key of a history that is on its way. The old one stays until then. */
  opening: string | null
}

export const useHistory = create<HistoryState>(() => ({ open: null, opening: null }))

/** Where the cursor last was in each history that has been left for a child. */
const leftAt = new Map<string, string>()
/** The newest state that the engine has announced, which can overtake the answer to `openHistory`. */
let announced: HistoryInfo | undefined
/** Where to go once a large history has loaded, unless the user moves first. */
let awaited: { moment: string | undefined } | null = null
let isCursorInView = true
const moveQueue = pLimit(1)

export function currentHistory(): Open | null {
  return useHistory.getState().open
}

/** For components that are only mounted while a history is open. */
export function useOpen<T>(select: (open: Open) => T): T {
  return useHistory(({ open }) => (open ? select(open) : (undefined as T)))
}

function update(key: string, change: Partial<Open>): void {
  useHistory.setState(({ open }) => (open?.info.key === key ? { open: { ...open, ...change } } : {}))
}

async function seekOr(info: HistoryInfo, { leaf, moment, otherwise }: Aim): Promise<Cursor | null> {
  if (info.rows === 0) return null
  const found = moment === undefined ? null : await call('seek', info.key, leaf, { moment }).catch(() => null)
  return found ?? call('seek', info.key, leaf, otherwise)
}

/** `ifMissing` is said when the history has no such moment. */
export async function openHistory(key: string, moment?: string, ifMissing?: string): Promise<void> {
  const entry = useLibrary.getState().entries.get(key)
  if (!entry) return fail('That history is no longer in the library.')
  useHistory.setState({ opening: key })
  useMessages.setState({ failure: null })
  announced = undefined
  const isWanted = (): boolean => useHistory.getState().opening === key
  try {
    const info = await call('openHistory', key)
    const cursor = await seekOr(info, aimOnOpening(info, moment))
    if (!isWanted()) return
    awaited = info.loaded === 1 ? null : { moment }
    isCursorInView = true
    useHistory.setState({ open: { info, entry, cursor, range: null, moveCount: 0 }, opening: null })
    useLibrary.setState({ emptyPlace: null })
    if (announced) takeInChange(announced)
    if (ifMissing && moment !== undefined) await call('seek', key, null, { moment }).catch(() => fail(ifMissing))
  } catch (error) {
    if (!isWanted()) return
    closeHistory()
    fail(error)
  }
}

export function closeHistory(): void {
  useHistory.setState({ open: null, opening: null })
}

/** After the engine has been started again, or what the history draws on has changed. */
export async function reopenHistory(): Promise<void> {
  const open = currentHistory()
  if (!open) return
  const { failure } = useMessages.getState()
  closeHistory()
  await openHistory(open.info.key, open.cursor?.node.id)
  useMessages.setState({ failure })
}

/** Moves run in order, so that each relative one starts from where the last ended. */
function inTurn(work: (open: Open) => Promise<void>): Promise<void> {
  const key = currentHistory()?.info.key
  return moveQueue(() => {
    const { open, opening } = useHistory.getState()
    return open && open.info.key === key && opening === null ? work(open) : undefined
  })
}

/** The cursor is shown once `prepare` has had it. */
export function moveTo(
  to: Destination | ((cursor: Cursor) => Destination),
  prepare?: (cursor: Cursor) => Promise<unknown>,
): Promise<void> {
  awaited = null
  return inTurn(async ({ info, cursor: from, range, moveCount }) => {
    if (!from) return
    const destination = typeof to === 'function' ? to(from) : to
    const cursor = await call('seek', info.key, from.leaf, destination)
    await prepare?.(cursor)
    isCursorInView = true
    const hasEnded = range && !rangeAfterMove(range, from, cursor, destination)
    update(info.key, { cursor, moveCount: moveCount + 1, ...(hasEnded && { range: null }) })
  })
}

export function setRange(range: Range | null): void {
  useHistory.setState(({ open }) => ({ open: open && { ...open, range } }))
}

export function reportCursorInView(isInView: boolean): void {
  isCursorInView = isInView
}

const whileGrowing = latestOnly()

/** Only the newest state is taken in, so a fast writer builds no queue before the user's own moves. */
export function takeInChange(info: HistoryInfo): void {
  if (info.key === useHistory.getState().opening) announced = info
  else if (info.key === currentHistory()?.info.key) whileGrowing(() => moveOnTo(info).catch(fail))
}

function moveOnTo(info: HistoryInfo): Promise<void> {
  return inTurn(async ({ info: before, cursor: from, range }) => {
    if (info.key !== before.key || info.revision < before.revision) return
    if (info.revision === before.revision) return update(info.key, { info })
    const cursor = await seekOr(
      info,
      aimOnChange({ info: before, cursor: from, isInView: isCursorInView, awaited }, info),
    )
    awaited = null
    update(info.key, { info, cursor, range: rangeAfterChange(range, before, info) })
  })
}

export async function openChild(id: string): Promise<void> {
  const open = currentHistory()
  const child = open && relativeOf(open.entry, id)
  if (!open || !child) return fail(`The child history ${id} is not among the opened stores.`)
  if (open.cursor) leftAt.set(open.info.key, open.cursor.node.id)
  await openHistory(child.key)
}

export function parentOfOpen(): LibraryEntry | undefined {
  const entry = currentHistory()?.entry
  return entry?.parent == null ? undefined : relativeOf(entry, entry.parent)
}

export async function backToParent(): Promise<void> {
  const parent = parentOfOpen()
  if (parent) await openHistory(parent.key, leftAt.get(parent.key))
}
