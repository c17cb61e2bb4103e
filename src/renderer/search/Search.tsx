import './search.css'
import { ListFilter } from 'lucide-react'
import { type ReactNode, useMemo, useState } from 'react'
import { counted } from '../../shared/format.ts'
import type { Hit, LibraryEntry } from '../../shared/library.ts'
import { literalPattern } from '../../shared/searchable.ts'
import { lastName } from '../app/preferences.ts'
import { ageOf } from '../library/age.ts'
import { useLibrary } from '../library/store.ts'
import { IconButton } from '../ui/controls.tsx'
import { focusSoon } from '../ui/focus.ts'
import { Empty, Notice } from '../ui/notes.tsx'
import { StatusIcon } from '../ui/StatusIcon.tsx'
import { clampIndex, type RowView, VirtualList } from '../ui/VirtualList.tsx'
import { SearchFilters } from './SearchFilters.tsx'
import { openHit, search, useSearch } from './store.ts'

const HIT_HEIGHT = 62
/** The sidebar is narrow, and the match must be on the snippet's first lines. */
const LEAD_IN = 22

function viewOf({ snippet, time, inNotes, node }: Hit, entry: LibraryEntry | undefined, query: string): RowView {
  const at = snippet.search(literalPattern(query))
  const from = Math.max(0, at - LEAD_IN)
  const content = (
    <>
      <div className="hit-title">
        {entry && <StatusIcon status={entry.status} />}
        <span className="fill clip">{entry?.title}</span>
        <span className="minor clip">{entry?.project && lastName(entry.project)}</span>
        <span className="minor">{ageOf(time)}</span>
      </div>
      <div className="snippet">
        {inNotes && <span className="badge">{node === null ? 'note' : 'bookmark'}</span>} {from > 0 && '…'}
        {snippet.slice(from, Math.max(0, at)).toWellFormed()}
        {at >= 0 && <mark>{snippet.slice(at, at + query.length)}</mark>}
        {snippet.slice(at < 0 ? 0 : at + query.length)}
      </div>
    </>
  )
  return { content, className: 'hit', title: snippet }
}

export function Search(): ReactNode {
  const { query, filter, found, outcome } = useSearch()
  const entries = useLibrary((library) => library.entries)
  const isNarrowed = Object.values(filter).some((value) => value !== undefined)
  const [showsFilters, setShowsFilters] = useState(isNarrowed)
  const [picked, setPicked] = useState<Hit>()
  const hits = useMemo(() => {
    const recency = ({ key }: Hit): number => entries.get(key)?.updatedAt ?? 0
    return found.hits.toSorted(
      (a, b) => recency(b) - recency(a) || a.key.localeCompare(b.key) || (a.time ?? 0) - (b.time ?? 0),
    )
  }, [found, entries])
  const active = Math.max(0, picked ? hits.indexOf(picked) : 0)
  function open(hit: Hit | undefined): void {
    setPicked(hit)
    if (hit) void openHit(hit)
  }
  const histories = counted(new Set(hits.map(({ key }) => key)).size, 'history', 'histories')

  return (
    <>
      <div className="filters">
        <div className="whole">
          <input
            id="search"
            className="fill"
            type="search"
            aria-label="Search every history"
            placeholder="Search every history"
            value={query}
            onChange={({ target }) => search({ query: target.value })}
            onKeyDown={({ key, nativeEvent }) => {
              if (nativeEvent.isComposing) return
              if (key === 'Enter' && found.query === query) open(hits[active])
              if (key === 'Enter' || key === 'ArrowDown') focusSoon('hits')
            }}
          />
          <IconButton
            icon={ListFilter}
            label="Filters"
            aria-expanded={showsFilters}
            aria-pressed={isNarrowed}
            onClick={() => setShowsFilters(!showsFilters)}
          />
        </div>
        {showsFilters && <SearchFilters />}
      </div>
      {outcome?.failures[0] && (
        <Notice severity="warning">
          {counted(outcome.failures.length, 'history', 'histories')} could not be searched. {outcome.failures[0]}
        </Notice>
      )}
      {hits.length > 0 ? (
        <VirtualList
          id="hits"
          label="Search results"
          count={hits.length}
          active={active}
          rowHeight={HIT_HEIGHT}
          row={(index) => viewOf(hits[index] as Hit, entries.get(hits[index]?.key ?? ''), found.query)}
          onMove={(by) => open(hits[clampIndex(active + by, hits.length)])}
          onPick={(index) => open(hits[index])}
          onEnter={() => open(hits[active])}
        />
      ) : query === '' ? (
        <Empty title="Search every history">
          Prompts, answers, thinking, tool calls, stderr and your notes. Any part of a word will do.
        </Empty>
      ) : outcome ? (
        <Empty title="No history holds that text">{isNarrowed && 'Filters are narrowing the search.'}</Empty>
      ) : (
        <div className="fill" />
      )}
      {query !== '' && (
        <output className="tally" aria-label="Search status">
          {outcome
            ? `${outcome.truncated ? 'The first ' : ''}${counted(hits.length, 'match', 'matches')} in ${histories}`
            : 'Searching…'}
        </output>
      )}
    </>
  )
}
