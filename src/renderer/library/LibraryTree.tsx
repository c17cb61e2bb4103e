import { Star } from 'lucide-react'
import { type ReactNode, useMemo, useState } from 'react'
import { formatTime, NO_PROJECT } from '../../shared/format.ts'
import type { LibraryEntry } from '../../shared/library.ts'
import { lastName, shortPath } from '../app/preferences.ts'
import { offerCommands } from '../commands/actions.ts'
import { openHistory, useHistory } from '../history/store.ts'
import { focusSoon } from '../ui/focus.ts'
import { StatusIcon } from '../ui/StatusIcon.tsx'
import { toggled } from '../ui/sets.ts'
import { foldOnArrow, isOnTwisty, Twisty } from '../ui/Twisty.tsx'
import { clampIndex, type RowView, VirtualList } from '../ui/VirtualList.tsx'
import { ageOf } from './age.ts'
import { type LibraryRow, libraryRows } from './rows.ts'
import { sourceName, useLibrary } from './store.ts'

function viewOf({ entry, project, depth, isOpen, count }: LibraryRow, openKey: string | undefined): RowView {
  const aria = { 'aria-level': depth + 1, 'aria-expanded': isOpen }
  if (!entry) {
    const content = (
      <>
        <Twisty depth={0} isOpen={isOpen} />
        <strong className="clip">{project === null ? NO_PROJECT : lastName(project)}</strong>
        <span className="minor clip fill">{project !== null && shortPath(project)}</span>
        <span className="minor">{count}</span>
      </>
    )
    return { content, aria, title: project ?? undefined }
  }
  const { title, status, source, updatedAt, key, starred, kept, bundle } = entry
  const content = (
    <>
      <Twisty depth={depth - 1} isOpen={isOpen} />
      <StatusIcon status={status} />
      <span className="fill clip">{title}</span>
      {starred && <Star className="starred" role="img" aria-label="starred" />}
      {(kept || bundle) && depth === 1 && <span className="badge">{kept ? 'kept' : 'bundle'}</span>}
      <span className="minor">{source.split('-')[0]}</span>
      <span className="minor age">{ageOf(updatedAt)}</span>
    </>
  )
  const facts = [sourceName(source), status, updatedAt !== null && formatTime(updatedAt)].filter(Boolean)
  return { content, aria, className: key === openKey ? 'is-open' : '', title: `${title}\n${facts.join(' · ')}` }
}

export function LibraryTree({ entries }: { entries: readonly LibraryEntry[] }): ReactNode {
  const turned = useLibrary((library) => library.turned)
  const openKey = useHistory(({ open, opening }) => opening ?? open?.info.key)
  const rows = useMemo(() => libraryRows(entries, turned), [entries, turned])
  // The keyboard's place holds only until another history is opened.
  const [moved, setMoved] = useState<{ id: string; from: string | undefined }>()
  const activeId = moved && moved.from === openKey ? moved.id : openKey
  const found = rows.findIndex(({ id }) => id === activeId)
  const active = found < 0 ? clampIndex(1, rows.length) : found

  const fold = ({ id }: LibraryRow): void => useLibrary.setState({ turned: toggled(turned, id) })
  async function pick(row: LibraryRow | undefined, onlyFold = false): Promise<void> {
    if (!row) return
    setMoved({ id: row.id, from: openKey })
    if (!row.entry || onlyFold) fold(row)
    else if (row.id !== openKey) await openHistory(row.id)
  }

  return (
    <VirtualList
      id="library"
      kind="tree"
      label="Library"
      count={rows.length}
      active={active}
      row={(index) => viewOf(rows[index] as LibraryRow, openKey)}
      onMove={(by) => setMoved({ id: rows[clampIndex(active + by, rows.length)]?.id ?? '', from: openKey })}
      onPick={(index, event) => pick(rows[index], rows[index]?.isOpen !== undefined && isOnTwisty(event))}
      onEnter={() => pick(rows[active]).then(() => rows[active]?.entry && focusSoon('steps'))}
      onKeyDown={(event) => foldOnArrow(event, rows[active]?.isOpen, () => pick(rows[active], true))}
      onMenu={async (index) => {
        if (!rows[index]?.entry) return
        await pick(rows[index])
        await offerCommands([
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
        ])
      }}
    />
  )
}
