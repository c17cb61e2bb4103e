import { FolderOpen } from 'lucide-react'
import { type ReactNode, useMemo } from 'react'
import { menuOf } from '../commands/run.ts'
import { filterEntries } from '../library/rows.ts'
import { filterLibrary, NO_FILTER, useLibrary } from '../library/store.ts'
import { Button } from '../ui/controls.tsx'
import { MenuButton } from '../ui/Menu.tsx'
import { Empty, Pending } from '../ui/notices.tsx'
import { LibraryFilters } from './LibraryFilters.tsx'
import { LibraryTree } from './LibraryTree.tsx'

export function Library(): ReactNode {
  const { entries, filter, isReady } = useLibrary()
  const shown = useMemo(() => filterEntries(entries.values(), filter), [entries, filter])
  const hidden = entries.size - shown.length
  return (
    <>
      <div className="sidebar-heading">
        <h2 className="fill">Histories</h2>
        <MenuButton
          label="Open"
          icon={FolderOpen}
          groups={() => menuOf([['openFolder', 'openFile'], ['openExample']])}
        />
        {entries.size > 0 && <LibraryFilters />}
      </div>
      {shown.length > 0 ? (
        <LibraryTree entries={shown} showsMinor={filter.status !== null} />
      ) : hidden > 0 ? (
        <Empty title="No history matches the filter" />
      ) : isReady ? (
        <Empty title="No histories yet">Backtrail found none in the agents’ own folders.</Empty>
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
