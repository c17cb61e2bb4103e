import { type ReactNode, useMemo } from 'react'
import { formatDay } from '../../shared/format.ts'
import type { SearchFilter } from '../../shared/library.ts'
import { NODE_KINDS } from '../../shared/model.ts'
import { groupByProject } from '../../shared/projects.ts'
import { SourceFilter, StatusFilter } from '../library/filters.tsx'
import { useLibrary } from '../library/store.ts'
import { baseName, shortPath } from '../shell/preferences.ts'
import { Button, Select } from '../ui/controls.tsx'
import { search, useSearch } from './store.ts'

const DAYS = [
  ['since', 'From', '00:00:00'],
  ['until', 'To', '23:59:59.999'],
] as const

const PERIODS = [
  ['Today', 0],
  ['Last week', 7],
] as const

/** Local midnight, that many days ago. */
function startOfDay(daysAgo: number): number {
  const now = new Date()
  return new Date(now.getFullYear(), now.getMonth(), now.getDate() - daysAgo).getTime()
}

const narrow = (change: SearchFilter): Promise<void> =>
  search({ filter: { ...useSearch.getState().filter, ...change } })

function QuickFilters(): ReactNode {
  const { since, until, typed } = useSearch((state) => state.filter)
  return (
    <div className="chips">
      {PERIODS.map(([label, days]) => {
        const isOn = since === startOfDay(days) && until === undefined
        return (
          <Button
            key={label}
            aria-pressed={isOn}
            onClick={() => narrow({ since: isOn ? undefined : startOfDay(days), until: undefined })}
          >
            {label}
          </Button>
        )
      })}
      <Button aria-pressed={typed === true} onClick={() => narrow({ typed: typed ? undefined : true })}>
        Only what I typed
      </Button>
    </div>
  )
}

export function SearchFilters(): ReactNode {
  const filter = useSearch((state) => state.filter)
  const entries = useLibrary((library) => library.entries)
  const projects = useMemo(
    () => [...groupByProject(entries.values(), ({ project }) => project).keys()].filter((name) => name !== null).sort(),
    [entries],
  )
  return (
    <>
      <QuickFilters />
      <Select
        label="Project"
        value={filter.project}
        options={[
          [undefined, 'Any project'],
          ...projects.map((project) => [project, `${baseName(project)} — ${shortPath(project)}`] as const),
        ]}
        onChange={(project) => narrow({ project })}
      />
      <Select
        label="Kind of step"
        value={filter.kind}
        options={[[undefined, 'Any kind'], ...NODE_KINDS.map((kind) => [kind, `${kind}s`] as const)]}
        onChange={(kind) => narrow({ kind })}
      />
      <SourceFilter value={filter.source ?? null} onChange={(source) => narrow({ source: source ?? undefined })} />
      <StatusFilter value={filter.status ?? null} onChange={(status) => narrow({ status: status ?? undefined })} />
      {DAYS.map(([end, label, timeOfDay]) => (
        <label key={end}>
          {label}
          <input
            type="date"
            defaultValue={filter[end] === undefined ? '' : formatDay(filter[end])}
            onChange={({ target }) => narrow({ [end]: Date.parse(`${target.value}T${timeOfDay}`) || undefined })}
          />
        </label>
      ))}
    </>
  )
}
