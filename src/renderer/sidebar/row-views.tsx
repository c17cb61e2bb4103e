// How each row of the library looks, and how tall it is.
import { counted, formatTime, NO_PROJECT } from '../../shared/format.ts'
import { ageOf } from '../library/age.ts'
import { EntryBadges } from '../library/EntryBadges.tsx'
import { EntryStatus } from '../library/EntryStatus.tsx'
import type { LibraryRow } from '../library/rows.ts'
import { SourceIcon } from '../library/SourceIcon.tsx'
import { baseName, shortPath } from '../shell/preferences.ts'
import { Twisty } from '../ui/Twisty.tsx'
import { ROW_HEIGHT, type RowView } from '../ui/VirtualList.tsx'

const HEIGHTS = { oneLine: 44, twoLines: 61 }
const PIXELS = { perLetter: { least: 5, most: 8.5 }, beside: 66, perLevel: 14 }
const WIDE_LETTERS = /[\u2e80-\uffef]/g

export interface RowContext {
  /** The width of the list, in pixels. */
  width: number
  isByTime: boolean
  openKey: string | undefined
  now: number
}

const levelOf = ({ depth }: LibraryRow, isByTime: boolean): number => (isByTime ? depth : depth - 1)

let measuringContext: OffscreenCanvasRenderingContext2D | undefined

function widthOf(title: string): number {
  measuringContext ??= Object.assign(new OffscreenCanvas(1, 1).getContext('2d') as OffscreenCanvasRenderingContext2D, {
    font: getComputedStyle(document.body).font,
  })
  return measuringContext.measureText(title).width
}

export function heightOf(row: LibraryRow, width: number, isByTime: boolean): number {
  if (row.type !== 'history') return ROW_HEIGHT
  const { title } = row.entry
  const letters = title.length + (title.match(WIDE_LETTERS)?.length ?? 0)
  const room = width - PIXELS.beside - levelOf(row, isByTime) * PIXELS.perLevel
  const { least, most } = PIXELS.perLetter
  // Measuring thousands of titles would delay the first screen, so only titles close to the line's width are measured.
  const isLong = letters * least > room || (letters * most > room && widthOf(title) > room)
  return isLong ? HEIGHTS.twoLines : HEIGHTS.oneLine
}

export function viewOf(row: LibraryRow, { width, isByTime, openKey, now }: RowContext): RowView {
  const aria = { 'aria-level': row.depth + 1, 'aria-expanded': row.isOpen }
  const twisty = <Twisty depth={Math.max(0, levelOf(row, isByTime))} isOpen={row.isOpen} />
  if (row.type === 'minor') {
    const content = (
      <>
        {twisty}
        <span className="minor clip">
          {counted(row.count, 'warm-up or empty session', 'warm-ups and empty sessions')}
        </span>
      </>
    )
    return { content, aria }
  }
  if (row.type === 'project') {
    const { project, count } = row
    const content = (
      <>
        {twisty}
        <strong className="clip">{project === null ? NO_PROJECT : baseName(project)}</strong>
        <span className="minor clip fill">{project !== null && shortPath(project)}</span>
        <span className="minor">{count || ''}</span>
      </>
    )
    return { content, aria, title: project ?? undefined }
  }
  const { entry } = row
  const { title, source, updatedAt, key, project, filedUnder = project } = entry
  const content = (
    <>
      {twisty}
      <EntryStatus entry={entry} />
      <div className="fill">
        <div className={heightOf(row, width, isByTime) === HEIGHTS.twoLines ? 'two-lines' : 'clip'}>{title}</div>
        <div className="entry-facts minor">
          <SourceIcon source={source} />
          <span data-tooltip={updatedAt === null ? undefined : formatTime(updatedAt)}>{ageOf(updatedAt, now)}</span>
          {isByTime && row.depth === 0 && filedUnder !== null && <span className="clip">· {baseName(filedUnder)}</span>}
          <EntryBadges entry={entry} />
        </div>
      </div>
    </>
  )
  return { content, aria, className: `history-row ${key === openKey ? 'is-open' : ''}`, title }
}
