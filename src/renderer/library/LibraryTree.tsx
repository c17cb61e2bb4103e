import { type ReactNode, useMemo, useRef, useState } from 'react'
import type { LibraryEntry } from '../../shared/library.ts'
import { hideSidebarIfCramped } from '../app/panes.ts'
import { useSwitch } from '../app/preferences.ts'
import { offerCommandsFor } from '../commands/actions.ts'
import { openHistory, useHistory } from '../history/store.ts'
import { focusSoon } from '../ui/focus.ts'
import { unequalRows } from '../ui/row-layout.ts'
import { toggled } from '../ui/sets.ts'
import { foldOnArrow, isOnTwisty } from '../ui/Twisty.tsx'
import { useNow } from '../ui/use-now.ts'
import { useSize } from '../ui/use-size.ts'
import { clampIndex, VirtualList } from '../ui/VirtualList.tsx'
import { heightOf, viewOf } from './row-views.tsx'
import { isMinor, type LibraryRow, libraryRows } from './rows.ts'
import { useLibrary } from './store.ts'

const MENU = [
  'star',
  'rename',
  'note',
  'export',
  'verify',
  'reveal',
  'copyResume',
  'copyHistoryId',
  'keep',
  'forget',
] as const

export function LibraryTree({ entries }: { entries: readonly LibraryEntry[] }): ReactNode {
  const toggledIds = useLibrary((library) => library.toggledIds)
  const isFiltering = useLibrary(({ filter }) => filter.text !== '' || filter.status !== null)
  const openKey = useHistory(({ open, opening }) => opening ?? open?.info.key)
  const openMinor = useLibrary((library) => {
    const open = library.entries.get(openKey ?? '')
    return open && isMinor(open) && !toggledIds.values().some((id) => id.startsWith('minor ')) ? openKey : undefined
  })
  const isByTime = useSwitch('byTime')
  const now = useNow()
  const frame = useRef<HTMLDivElement>(null)
  const { width } = useSize(frame)
  const rows = useMemo(
    () => libraryRows(entries, { isByTime, toggledIds, isWanted: ({ key }) => isFiltering || key === openMinor }),
    [entries, isByTime, toggledIds, isFiltering, openMinor],
  )
  const layout = useMemo(() => unequalRows(rows.map((row) => heightOf(row, width, isByTime))), [rows, width, isByTime])
  // The row selected with the keyboard. It applies only until another history is opened.
  const [moved, setMoved] = useState<{ id: string; from: string | undefined }>()
  const activeId = moved && moved.from === openKey ? moved.id : openKey
  const found = rows.findIndex(({ id }) => id === activeId)
  const active = found < 0 ? clampIndex(isByTime ? 0 : 1, rows.length) : found

  async function pick(row: LibraryRow | undefined, onlyFold = false): Promise<void> {
    if (!row) return
    setMoved({ id: row.id, from: openKey })
    if (row.type !== 'history' || onlyFold) return useLibrary.setState({ toggledIds: toggled(toggledIds, row.id) })
    if (row.id !== openKey) await openHistory(row.id)
    hideSidebarIfCramped()
  }

  return (
    <div ref={frame} className="column">
      <VirtualList
        id="library"
        kind="tree"
        label="Library"
        count={rows.length}
        layout={layout}
        active={active}
        row={(index) => viewOf(rows[index] as LibraryRow, { width, isByTime, openKey, now })}
        onMove={(by) => setMoved({ id: rows[clampIndex(active + by, rows.length)]?.id ?? '', from: openKey })}
        onPick={(index, event) => pick(rows[index], rows[index]?.isOpen !== undefined && isOnTwisty(event))}
        onEnter={() => pick(rows[active]).then(() => rows[active]?.type === 'history' && focusSoon('steps'))}
        onKeyDown={(event) => foldOnArrow(event, rows[active]?.isOpen, () => pick(rows[active], true))}
        onMenu={async (index) => {
          const row = rows[index]
          if (row?.type !== 'history') return
          setMoved({ id: row.id, from: openKey })
          await offerCommandsFor(row.entry, MENU)
        }}
      />
    </div>
  )
}
