import './library.css'
import { ArchiveRestore, FolderMinus, Star } from 'lucide-react'
import { type ReactNode, useMemo } from 'react'
import { lastName, shortPath, usePreferences } from '../app/preferences.ts'
import { call } from '../bridge.ts'
import { CommandButton } from '../commands/CommandButton.tsx'
import { Button, IconButton, Select } from '../ui/controls.tsx'
import { focusSoon } from '../ui/focus.ts'
import { Empty, Pending } from '../ui/notes.tsx'
import { SourceFilter, StatusFilter } from './filters.tsx'
import { LibraryTree } from './LibraryTree.tsx'
import { passing } from './rows.ts'
import { filterLibrary, NO_FILTER, useLibrary } from './store.ts'

const MARKED = [
  ['starred', Star, 'Only starred'],
  ['kept', ArchiveRestore, 'Only those that their tool no longer has'],
] as const

function PlaceFilter({ place }: { place: string | null }): ReactNode {
  const places = usePreferences((preferences) => preferences.places)
  async function forget(forgotten: string): Promise<void> {
    filterLibrary({ place: null })
    await call('forgetPlace', forgotten)
  }
  return (
    places.length > 0 && (
      <div className="whole">
        <Select
          label="Place"
          value={place}
          options={[
            [null, 'Every place'],
            ['', 'The tools’ default stores'],
            ...places.map((path) => [path, `${lastName(path)} — ${shortPath(path)}`] as const),
          ]}
          onChange={(picked) => filterLibrary({ place: picked })}
        />
        {place && <IconButton icon={FolderMinus} label="Forget this place" onClick={() => forget(place)} />}
      </div>
    )
  )
}

export function Library(): ReactNode {
  const { entries, filter, isReady } = useLibrary()
  const shown = useMemo(() => passing(entries.values(), filter), [entries, filter])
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
            placeholder="Filter by title or project"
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
        <PlaceFilter place={filter.place} />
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
