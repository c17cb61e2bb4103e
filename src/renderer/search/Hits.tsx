import './search.css'
import { type ReactNode, useMemo, useState } from 'react'
import type { Hit, LibraryEntry } from '../../shared/library.ts'
import { literalPattern, wordsIn } from '../../shared/searchable.ts'
import { ageOf } from '../library/age.ts'
import { EntryStatus } from '../library/EntryStatus.tsx'
import { useLibrary } from '../library/store.ts'
import { offerPaths } from '../paths/path-menu.ts'
import { pathsIn } from '../paths/paths-in-text.ts'
import { baseName } from '../shell/preferences.ts'
import { keyed } from '../ui/keyed.ts'
import { unequalRows } from '../ui/row-layout.ts'
import { clampIndex, type RowView, VirtualList } from '../ui/VirtualList.tsx'
import { type HitRow, hitRows } from './hit-rows.ts'
import { openHit } from './store.ts'

const HEIGHTS = { hit: 42, title: 44, more: 22 }
/**
 * The number of characters shown before the match. It is small because the sidebar is narrow and the match must be in
 * the snippet's first lines.
 */
const LEAD_IN = 22

function marked(snippet: string, pattern: RegExp): ReactNode {
  const from = Math.max(0, snippet.search(pattern) - LEAD_IN)
  const pieces = `${from > 0 ? '…' : ''}${snippet.slice(from)}`
    .toWellFormed()
    .split(new RegExp(`(${pattern.source})`, 'i'))
  return keyed(pieces).map(([key, piece], index) => (index % 2 === 1 ? <mark key={key}>{piece}</mark> : piece))
}

function viewOf({ hit, count, hidden }: HitRow, entry: LibraryEntry | undefined, pattern: RegExp): RowView {
  const { snippet, inNotes, node, comment } = hit
  const content = (
    <>
      {count !== undefined && entry && (
        <div className="hit-history" style={{ height: HEIGHTS.title }} data-tooltip={entry.title}>
          <div className="hit-title">
            <EntryStatus entry={entry} />
            <span className="fill clip">{entry.title}</span>
            <span className="count">{count.toLocaleString('en-US')}</span>
          </div>
          <div className="minor clip">
            {[entry.project && baseName(entry.project), ageOf(entry.updatedAt)].filter(Boolean).join(' · ')}
          </div>
        </div>
      )}
      <div className="hit-text" style={{ height: HEIGHTS.hit }}>
        <div className="two-lines">
          {inNotes && <span className="badge">{comment ? 'comment' : node === null ? 'note' : 'bookmark'}</span>}{' '}
          {marked(snippet, pattern)}
        </div>
      </div>
      {hidden && <div className="more-hits">Show {hidden.toLocaleString('en-US')} more</div>}
    </>
  )
  return { content, className: 'hit', title: snippet }
}

/** Give this a new `key` for each search, to reset its state. */
export function Hits({ hits, query }: { hits: readonly Hit[]; query: string }): ReactNode {
  const entries = useLibrary((library) => library.entries)
  const [unfolded, setUnfolded] = useState<ReadonlySet<string>>(new Set())
  const [picked, setPicked] = useState<Hit>()
  const rows = useMemo(() => hitRows(hits, entries, unfolded), [hits, entries, unfolded])
  const layout = useMemo(
    () =>
      unequalRows(
        rows.map(({ count, hidden }) => HEIGHTS.hit + (count ? HEIGHTS.title : 0) + (hidden ? HEIGHTS.more : 0)),
      ),
    [rows],
  )
  const pattern = literalPattern(...wordsIn(query))
  const active = Math.max(
    0,
    rows.findIndex(({ hit }) => hit === picked),
  )
  const unfold = ({ hit }: HitRow): void => setUnfolded(new Set(unfolded).add(hit.key))
  function open(row: HitRow | undefined): void {
    setPicked(row?.hit)
    if (row) void openHit(row.hit)
  }
  return (
    <VirtualList
      id="hits"
      label="Search results"
      count={rows.length}
      layout={layout}
      active={active}
      row={(index) => viewOf(rows[index] as HitRow, entries.get(rows[index]?.hit.key ?? ''), pattern)}
      onMove={(by) => {
        const row = rows[clampIndex(active + by, rows.length)]
        // Moving onto a group's last visible hit expands the group, so that the keyboard can reach every hit.
        if (row?.hidden) unfold(row)
        open(row)
      }}
      onPick={(index, { target }) =>
        (target as Element).closest('.more-hits') ? unfold(rows[index] as HitRow) : open(rows[index])
      }
      onMenu={(index, anchor) => {
        const { key, snippet, comment } = (rows[index] as HitRow).hit
        const paths = comment ? [{ path: comment.path, line: comment.from ?? undefined }] : pathsIn(snippet)
        offerPaths(
          anchor,
          paths.map(({ path, line }) => ({ key, path, line })),
        )
      }}
      onEnter={() => open(rows[active])}
    />
  )
}
