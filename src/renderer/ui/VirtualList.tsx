// A list that mounts only the rows in view. Focus stays on the list, and `aria-activedescendant` identifies the active
// row.

import {
  type AriaAttributes,
  type KeyboardEvent,
  type MouseEvent,
  type ReactNode,
  useEffectEvent,
  useLayoutEffect,
  useRef,
} from 'react'
import type { Heading } from '../../shared/views.ts'
import { anchorAtPointer, anchorBelow, asksForMenu, type MenuAnchor } from './Menu.tsx'
import { equalRows, type RowLayout } from './row-layout.ts'
import { useScrollToRow } from './use-scroll-to-row.ts'
import { useSize } from './use-size.ts'

export const ROW_HEIGHT = 28
/** Chromium caps an element at about 33 million device pixels. A longer list scrolls in proportion. */
const TALLEST = 8_000_000
const SPARE_ROWS = 5

export interface RowView {
  content: ReactNode
  className?: string
  title?: string
  aria?: AriaAttributes
}

export interface VisibleRows {
  first: number
  last: number
  /** The active row at the time of this report. */
  active: number
}

interface Props {
  id: string
  label: string
  kind?: 'listbox' | 'tree'
  count: number
  /** The index of the active row, or -1 for none. */
  active: number
  /** When this changes, the active row is brought into view again. */
  revealKey?: number
  /** The active row is jumping quickly, so no spare rows are mounted beyond the viewport. */
  isJumping?: boolean
  rowHeight?: number
  /** For rows that differ in height. */
  layout?: RowLayout
  /** Sorted by row. Each heading is as tall as a row, but has no index. */
  headings?: readonly Heading[]
  row(index: number): RowView | undefined
  /** Called when a key should move the active row by `by` rows. */
  onMove(by: number): void
  onPick(index: number, event: MouseEvent): void
  onEnter?(): void
  onMenu?(index: number, anchor: MenuAnchor): void
  onKeyDown?(event: KeyboardEvent): void
  onVisible?(visible: VisibleRows): void
}

export function clampIndex(index: number, count: number): number {
  return Math.max(0, Math.min(count - 1, index))
}

export function VirtualList(props: Props): ReactNode {
  const { id, label, kind = 'listbox', count, active, revealKey = 0, rowHeight = ROW_HEIGHT, headings = [] } = props
  const spareRows = props.isJumping ? 0 : SPARE_ROWS
  const scroller = useRef<HTMLDivElement>(null)
  const { height } = useSize(scroller)
  const { total, topOf, heightOf, indexAt } = props.layout ?? equalRows(count, rowHeight, headings)
  const headingOf = (index: number): string | undefined => headings.find(({ row }) => row === index)?.text
  const scale = total > TALLEST ? (total - height) / (TALLEST - height) : 1
  const { scrollTop, onScroll } = useScrollToRow(scroller, label, {
    active,
    top: topOf(active),
    bottom: topOf(active + 1),
    revealKey,
    height,
    scale,
    spare: spareRows * rowHeight,
  })
  const top = Math.max(0, Math.min(scrollTop * scale, total - height))
  const first = indexAt(top)
  const last = Math.min(count - 1, indexAt(top + height))
  const start = Math.max(0, first - spareRows)
  const end = Math.min(count, last + 1 + spareRows)
  const offset = Math.round(top / scale - top + topOf(start))

  // After a jump, keys are shifted so that the new rows reuse the old rows' elements, which is much faster than
  // creating new ones.
  const mounted = useRef({ start, end, keyShift: 0 })
  const was = mounted.current
  const keyShift = start < was.end && end > was.start ? was.keyShift : was.keyShift + was.start - start
  useLayoutEffect(() => {
    mounted.current = { start, end, keyShift }
  })
  const report = useEffectEvent((visible: VisibleRows): void => props.onVisible?.(visible))
  useLayoutEffect(() => {
    if (height > 0) report({ first, last, active })
  }, [first, last, active, height])

  function onKeyDown(event: KeyboardEvent): void {
    if (event.altKey || event.ctrlKey || event.metaKey) return
    const page = Math.max(1, last - first - 1)
    const by = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: count, Home: -count }[event.key]
    if (by !== undefined) props.onMove(by)
    else if (event.key === 'Enter' && props.onEnter) props.onEnter()
    else if (asksForMenu(event) && props.onMenu)
      props.onMenu(active, anchorBelow(document.getElementById(`${id}-${active}`) ?? event.currentTarget))
    else props.onKeyDown?.(event)
    if (by !== undefined || event.key === 'Enter' || asksForMenu(event)) event.preventDefault()
  }

  const rows: ReactNode[] = []
  for (let index = start; index < end; index++) {
    const {
      content,
      className = '',
      title,
      aria,
    } = props.row(index) ?? { content: null, aria: { 'aria-label': 'Loading' } }
    const heading = headingOf(index)
    // ARIA allows only rows in a list, so the heading is hidden from screen readers and given as the next row's
    // description.
    if (heading !== undefined)
      rows.push(
        <div key={`heading ${index}`} className="list-heading" style={{ height: rowHeight }} aria-hidden>
          {heading}
        </div>,
      )
    const attributes = {
      'aria-description': heading,
      role: kind === 'tree' ? 'treeitem' : 'option',
      'aria-selected': index === active,
      ...(kind === 'listbox' && { 'aria-posinset': index + 1, 'aria-setsize': count }),
      ...aria,
      onClick: (event: MouseEvent) => props.onPick(index, event),
      onContextMenu: (event: MouseEvent) => event.defaultPrevented || props.onMenu?.(index, anchorAtPointer(event)),
    }
    rows.push(
      <div
        key={index + keyShift}
        id={`${id}-${index}`}
        className={`row ${className}`}
        data-tooltip={title}
        style={{ height: heightOf(index) }}
        {...attributes}
      >
        {content}
      </div>,
    )
  }
  const attributes = {
    role: kind,
    'aria-label': label,
    'aria-activedescendant': active >= start && active < end ? `${id}-${active}` : undefined,
    tabIndex: 0,
    onKeyDown,
  }
  return (
    <div ref={scroller} id={id} className="list" onScroll={onScroll} {...attributes}>
      <div className="list-extent" style={{ height: Math.min(total, TALLEST) }}>
        <div style={{ transform: `translateY(${offset}px)` }}>{rows}</div>
      </div>
    </div>
  )
}
