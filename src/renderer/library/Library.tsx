import './library.css'
import { ArchiveRestore, FolderMinus, Star, TriangleAlert } from 'lucide-react'
import { type ReactNode, useMemo } from 'react'
import { forgetPlace } from '../app/opening.ts'
import { baseName, shortPath, toggleSwitch, usePreferences, useSwitch } from '../app/preferences.ts'
import { CommandButton } from '../commands/CommandButton.tsx'
import { Button, IconButton, Select } from '../ui/controls.tsx'
import { focusSoon } from '../ui/focus.ts'
import { Empty, Pending } from '../ui/notices.tsx'
import { SourceFilter, StatusFilter } from './filters.tsx'
import { LibraryTree } from './LibraryTree.tsx'
import { filterEntries } from './rows.ts'
import { filterLibrary, NO_FILTER, useLibrary } from './store.ts'

const MARKED = [
  ['starred', Star, 'Only starred'],
  ['kept', ArchiveRestore, 'Only those that their tool no longer has'],
  ['damaged', TriangleAlert, 'Only damaged'],
] as const

const SEVERAL = Symbol('several')

function PlaceFilter({ picked }: { picked: string[] | null }): ReactNode {
  const places = usePreferences((preferences) => preferences.places)
  const place = picked && (picked.length > 1 ? SEVERAL : (picked[0] ?? null))
  return (
    places.length > 0 && (
      <div className="place">
        <Select<string | typeof SEVERAL | null>
          label="Place"
          value={place}
          options={[
            [null, 'Every place'],
            ['', 'The tools’ default stores'],
            ...(place === SEVERAL ? [[SEVERAL, `${picked?.length} places`] as const] : []),
            ...places.map((path) => [path, `${baseName(path)} — ${shortPath(path)}`] as const),
          ]}
          onChange={(next) => next === SEVERAL || filterLibrary({ places: next === null ? null : [next] })}
        />
        {place && place !== SEVERAL && (
          <IconButton icon={FolderMinus} label="Forget this place" onClick={() => forgetPlace(place)} />
        )}
      </div>
    )
  )
}

export function Library(): ReactNode {
  const { entries, filter, isReady } = useLibrary()
  const shown = useMemo(() => filterEntries(entries.values(), filter), [entries, filter])
  const isByTime = useSwitch('byTime')
  const hidden = entries.size - shown.length
  return (
    <>
      <div className="filters">
        <div className="whole">
          <input
            id="library-filter"
            className="fill"
            type="search"
            aria-label="Filter the library"
            placeholder="Filter"
            value={filter.text}
            onChange={({ target }) => filterLibrary({ text: target.value })}
            onKeyDown={({ key }) => (key === 'ArrowDown' || key === 'Enter') && focusSoon('library')}
          />
          {MARKED.map(([only, icon, label]) => (
            <IconButton
              key={only}
              icon={icon}
              label={label}
              aria-pressed={filter.only === only}
              onClick={() => filterLibrary({ only: filter.only === only ? null : only })}
            />
          ))}
        </div>
        <SourceFilter value={filter.source} onChange={(source) => filterLibrary({ source })} />
        <StatusFilter value={filter.status} onChange={(status) => filterLibrary({ status })} />
        <Select
          label="Order"
          value={isByTime}
          options={[
            [false, 'By project'],
            [true, 'By time'],
          ]}
          onChange={() => toggleSwitch('byTime')}
        />
        <PlaceFilter picked={filter.places} />
      </div>
      {shown.length > 0 ? (
        <LibraryTree entries={shown} />
      ) : hidden > 0 ? (
        <Empty title="No history matches">
          This filter reads titles and projects.
          <CommandButton command="search">Search their content</CommandButton>
        </Empty>
      ) : isReady ? (
        <Empty title="No histories yet">The tools’ default stores hold none.</Empty>
      ) : (
        <Pending />
      )}
      {hidden > 0 && (
        <div className="tally">
          <span className="fill">{hidden.toLocaleString('en-US')} hidden</span>
          <Button className="link" onClick={() => filterLibrary(NO_FILTER)}>
            Show all
          </Button>
        </div>
      )}
    </>
  )
}
