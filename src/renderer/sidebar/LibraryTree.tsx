import { type ReactNode, useMemo, useRef, useState } from 'react'
import type { LibraryEntry } from '../../shared/library.ts'
import { HISTORY_MENU } from '../commands/menus.ts'
import { menuOf } from '../commands/run.ts'
import { openHistory, useHistory } from '../history/store.ts'
import { isMinor, type LibraryRow, libraryRows } from '../library/rows.ts'
import { useLibrary } from '../library/store.ts'
import { hideSidebarIfCramped } from '../shell/panes.ts'
import { useSwitch } from '../shell/preferences.ts'
import { focusSoon } from '../ui/focus.ts'
import { openMenu } from '../ui/Menu.tsx'
import { unequalRows } from '../ui/row-layout.ts'
import { toggled } from '../ui/sets.ts'
import { foldOnArrow, isOnTwisty } from '../ui/Twisty.tsx'
import { useNow } from '../ui/use-now.ts'
import { useSize } from '../ui/use-size.ts'
import { clampIndex, VirtualList } from '../ui/VirtualList.tsx'
import { heightOf, viewOf } from './row-views.tsx'

interface Props {
  entries: readonly LibraryEntry[]
  /** Lists warm-ups and empty sessions like the others, and not in a collapsed group. */
  showsMinor: boolean
  /** Limits the height to that of the rows, and to this CSS length. */
  maxHeight?: string
}

export function LibraryTree({ entries, showsMinor, maxHeight }: Props): ReactNode {
  const toggledIds = useLibrary((library) => library.toggledIds)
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
    () => libraryRows(entries, { isByTime, toggledIds, isWanted: ({ key }) => showsMinor || key === openMinor }),
    [entries, isByTime, toggledIds, showsMinor, openMinor],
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
    <div
      ref={frame}
      className="column"
      style={maxHeight ? { flex: 'none', height: layout.total, maxHeight } : undefined}
    >
      <VirtualList
        id="library"
        kind="tree"
        label="Histories"
        count={rows.length}
        layout={layout}
        active={active}
        row={(index) => viewOf(rows[index] as LibraryRow, { width, isByTime, openKey, now })}
        onMove={(by) => setMoved({ id: rows[clampIndex(active + by, rows.length)]?.id ?? '', from: openKey })}
        onPick={(index, event) => pick(rows[index], rows[index]?.isOpen !== undefined && isOnTwisty(event))}
        onEnter={() => pick(rows[active]).then(() => rows[active]?.type === 'history' && focusSoon('steps'))}
        onKeyDown={(event) => foldOnArrow(event, rows[active]?.isOpen, () => pick(rows[active], true))}
        onMenu={(index, anchor) => {
          const row = rows[index]
          if (row?.type !== 'history') return
          setMoved({ id: row.id, from: openKey })
          openMenu(anchor, menuOf([['star', 'export'], ...HISTORY_MENU], row.entry))
        }}
      />
    </div>
  )
}
