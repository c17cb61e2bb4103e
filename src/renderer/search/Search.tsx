import './search.css'
import { ListFilter } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { counted } from '../../shared/format.ts'
import { useLibrary } from '../library/store.ts'
import { IconButton } from '../ui/controls.tsx'
import { focusSoon } from '../ui/focus.ts'
import { Empty, Notice } from '../ui/notices.tsx'
import { Hits } from './Hits.tsx'
import { hitRows } from './hit-rows.ts'
import { QuickFilters, SearchFilters } from './SearchFilters.tsx'
import { openHit, search, useSearch } from './store.ts'

function openFirst(): void {
  const { results, query } = useSearch.getState()
  const [first] = results.query === query ? hitRows(results.hits, useLibrary.getState().entries, new Set()) : []
  if (first) void openHit(first.hit)
}

export function Search(): ReactNode {
  const { query, filter, results, outcome } = useSearch()
  const isNarrowed = Object.values(filter).some((value) => value !== undefined)
  const [showsFilters, setShowsFilters] = useState(isNarrowed)
  const { hits } = results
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
              if (key === 'Enter') openFirst()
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
        <QuickFilters />
        {showsFilters && <SearchFilters />}
      </div>
      {outcome?.failures[0] && (
        <Notice severity="warning">
          {counted(outcome.failures.length, 'history', 'histories')} could not be searched. {outcome.failures[0]}
        </Notice>
      )}
      {hits.length > 0 ? (
        <Hits key={results.id} hits={hits} query={results.query} />
      ) : query === '' ? (
        <Empty title="Search every history">
          Prompts, answers, thinking, tool calls, stderr and your notes. Words match in any order, and any part of one
          will do. Quotes make a phrase.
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
