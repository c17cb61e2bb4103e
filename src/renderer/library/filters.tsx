// The filters that the library and search share.
import type { ReactNode } from 'react'
import { STATUSES, type Status } from '../../shared/model.ts'
import { Select } from '../ui/controls.tsx'
import { useLibrary } from './store.ts'

interface Props<Value> {
  value: Value | null
  onChange(value: Value | null): void
}

export function SourceFilter(props: Props<string>): ReactNode {
  const sources = useLibrary((library) => library.sources)
  return (
    <Select
      label="Source"
      options={[[null, 'Any source'], ...sources.map(({ source, name }) => [source, name] as const)]}
      {...props}
    />
  )
}

export function StatusFilter(props: Props<Status>): ReactNode {
  return (
    <Select
      label="Status"
      options={[[null, 'Any status'], ...STATUSES.map((status) => [status, status] as const)]}
      {...props}
    />
  )
}
