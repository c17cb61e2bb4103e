// The one search field, and its results: the histories that it names, and then the matches in their content.
import { type KeyboardEvent, type ReactNode, useMemo } from 'react'
import { counted } from '../../shared/format.ts'
import { openHistory } from '../history/store.ts'
import { FilterPopover } from '../library/filters.tsx'
import { entriesNamed } from '../library/rows.ts'
import { useLibrary } from '../library/store.ts'
import { Hits } from '../search/Hits.tsx'
import { hitRows } from '../search/hit-rows.ts'
import { SearchFilters } from '../search/SearchFilters.tsx'
import { openHit, search, useSearch } from '../search/store.ts'
import { Button } from '../ui/controls.tsx'
import { focusSoon } from '../ui/focus.ts'
import { Empty, ErrorNotice, Notice } from '../ui/notices.tsx'
import { LibraryTree } from './LibraryTree.tsx'

const HELP =
  'Searches titles, prompts, answers, thinking, tool calls, stderr and your notes. Words match in any order, and quotes make a phrase.'

function onKeyDown(event: KeyboardEvent): void {
  if (event.nativeEvent.isComposing || (event.key !== 'Enter' && event.key !== 'ArrowDown')) return
  const { results, query } = useSearch.getState()
  const { entries } = useLibrary.getState()
  const [first] = results.query === query ? hitRows(results.hits, entries, new Set()) : []
  const [named] = entriesNamed(entries.values(), query)
  focusSoon(first && (event.key === 'Enter' || !named) ? 'hits' : 'library')
  if (event.key !== 'Enter') return
  if (first) void openHit(first.hit)
  else if (named) void openHistory(named.key)
}

export function SearchField(): ReactNode {
  const query = useSearch((state) => state.query)
  return (
    <input
      id="search"
      className="fill"
      type="search"
      aria-label="Search every history"
      placeholder="Search"
      data-tooltip={query === '' ? HELP : undefined}
      value={query}
      onChange={({ target }) => search({ query: target.value })}
      onKeyDown={onKeyDown}
    />
  )
}

export function SearchResults(): ReactNode {
  const { query, filter, results, outcome } = useSearch()
  const entries = useLibrary((library) => library.entries)
  const named = useMemo(() => entriesNamed(entries.values(), query), [entries, query])
  const isFiltering = Object.values(filter).some((value) => value !== undefined)
  const { hits } = results
  const isComplete = outcome !== null && outcome.error === undefined
  const histories = counted(new Set(hits.map(({ key }) => key)).size, 'history', 'histories')
  return (
    <>
      {named.length > 0 && !isFiltering && (
        <>
          <div className="sidebar-heading">
            <h2 className="fill">In titles</h2>
            <span className="count">{named.length.toLocaleString('en-US')}</span>
          </div>
          <LibraryTree entries={named} showsMinor maxHeight={hits.length > 0 ? '30%' : '55%'} />
        </>
      )}
      <div className="sidebar-heading">
        <h2 className="fill">In the content</h2>
        <FilterPopover label="Filter the search" isFiltering={isFiltering}>
          <SearchFilters />
        </FilterPopover>
      </div>
      <ErrorNotice error={outcome?.error} />
      {outcome?.failures[0] && (
        <Notice severity="warning">
          {counted(outcome.failures.length, 'history', 'histories')} could not be searched. {outcome.failures[0]}
        </Notice>
      )}
      {hits.length > 0 ? (
        <Hits key={results.id} hits={hits} query={results.query} />
      ) : isComplete ? (
        <Empty title="No history holds that text">
          {isFiltering && <Button onClick={() => search({ filter: {} })}>Search without the filters</Button>}
        </Empty>
      ) : (
        <div className="fill" />
      )}
      <div className="tally">
        <output className="fill clip" aria-label="Search status">
          {isComplete
            ? `${outcome.truncated ? 'The first ' : ''}${counted(hits.length, 'match', 'matches')} in ${histories}`
            : outcome
              ? 'The search failed'
              : 'Searching…'}
        </output>
        <Button className="link" aria-label="Clear the search" onClick={() => search({ query: '' })}>
          Clear
        </Button>
      </div>
    </>
  )
}
