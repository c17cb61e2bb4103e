// The filters that the library and search share.
import { ListFilter } from 'lucide-react'
import type { ReactNode } from 'react'
import { STATUSES, type Status } from '../../shared/model.ts'
import { IconButton, Select } from '../ui/controls.tsx'
import { Popover } from '../ui/Popover.tsx'
import { useLibrary } from './store.ts'

interface Props<Value> {
  value: Value | null
  onChange(value: Value | null): void
}

export function FilterPopover(props: { label: string; isFiltering: boolean; children: ReactNode }): ReactNode {
  const { label, isFiltering, children } = props
  return (
    <Popover
      label={label}
      className="filters"
      button={(button) => <IconButton icon={ListFilter} label={label} data-is-on={isFiltering} {...button} />}
    >
      {children}
    </Popover>
  )
}

/** Returns the values that some history has, and `picked`, which may have been chosen when one still had it. */
function useOccurring(field: 'source' | 'status', picked: string | null): Set<string | null> {
  const entries = useLibrary((library) => library.entries)
  return new Set([picked, ...entries.values().map((entry) => entry[field])])
}

export function SourceFilter(props: Props<string>): ReactNode {
  const occurring = useOccurring('source', props.value)
  const sources = useLibrary((library) => library.sources).filter(({ source }) => occurring.has(source))
  const options = sources.map(({ source, name }) => [source, name] as const)
  return <Select label="Source" options={[[null, 'Any source'], ...options]} {...props} />
}

export function StatusFilter(props: Props<Status>): ReactNode {
  const occurring = useOccurring('status', props.value)
  const options = STATUSES.filter((status) => occurring.has(status)).map((status) => [status, status] as const)
  return <Select label="Status" options={[[null, 'Any status'], ...options]} {...props} />
}
