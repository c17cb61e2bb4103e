import type { ReactNode } from 'react'
import { FilterPopover, SourceFilter, StatusFilter } from '../library/filters.tsx'
import { filterLibrary, useLibrary } from '../library/store.ts'
import { baseName, setSwitch, shortPath, usePreferences, useSwitch } from '../shell/preferences.ts'
import { Select } from '../ui/controls.tsx'

const MARKS = [
  ['starred', 'Only starred'],
  ['kept', 'Only those that their agent deleted'],
  ['damaged', 'Only damaged'],
] as const

const ORDERS = [
  [false, 'By project'],
  [true, 'By time'],
] as const

const SEVERAL = Symbol('several')

function FolderFilter({ picked }: { picked: string[] | null }): ReactNode {
  const entries = useLibrary((library) => library.entries)
  const occurs = (place: string): boolean => entries.values().some(({ places }) => places.includes(place))
  const places = usePreferences((preferences) => preferences.places).filter(occurs)
  const place = picked && (picked.length > 1 ? SEVERAL : (picked[0] ?? null))
  return (
    places.length > 0 && (
      <Select<string | typeof SEVERAL | null>
        label="Folder"
        value={place}
        options={[
          [null, 'Any folder'],
          ...(occurs('') ? [['', 'The agents’ own folders'] as const] : []),
          ...(place === SEVERAL ? [[SEVERAL, `${picked?.length} folders`] as const] : []),
          ...places.map((path) => [path, `${baseName(path)} — ${shortPath(path)}`] as const),
        ]}
        onChange={(next) => next === SEVERAL || filterLibrary({ places: next === null ? null : [next] })}
      />
    )
  )
}

function Fields(): ReactNode {
  const { entries, filter } = useLibrary()
  const isByTime = useSwitch('byTime')
  const marks = MARKS.filter(([mark]) => mark === filter.only || entries.values().some((entry) => entry[mark]))
  return (
    <>
      <SourceFilter value={filter.source} onChange={(source) => filterLibrary({ source })} />
      <StatusFilter value={filter.status} onChange={(status) => filterLibrary({ status })} />
      {marks.length > 0 && (
        <Select
          label="Marked"
          value={filter.only}
          options={[[null, 'Marked or not'], ...marks]}
          onChange={(only) => filterLibrary({ only })}
        />
      )}
      <FolderFilter picked={filter.places} />
      <Select<boolean> label="Order" value={isByTime} options={ORDERS} onChange={(isOn) => setSwitch('byTime', isOn)} />
    </>
  )
}

export function LibraryFilters(): ReactNode {
  const isFiltering = useLibrary(({ filter }) => Object.values(filter).some((value) => value !== null))
  return (
    <FilterPopover label="Filter the histories" isFiltering={isFiltering}>
      <Fields />
    </FilterPopover>
  )
}
