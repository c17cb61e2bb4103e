import '../shell/header.css'
import { Star } from 'lucide-react'
import { type ReactNode, useEffect } from 'react'
import type { ChangeCounts } from '../../shared/changes.ts'
import { formatMinute, NO_PROJECT } from '../../shared/format.ts'
import { LineCounts } from '../changes/LineCounts.tsx'
import { CommandButton, CommandIcon } from '../commands/CommandButton.tsx'
import { HISTORY_MENU } from '../commands/menus.ts'
import { isAvailable, menuItemOf, menuOf } from '../commands/run.ts'
import { useOpenEntry } from '../history/entry.ts'
import { parentOfOpen, useOpen } from '../history/store.ts'
import { EntryStatus } from '../library/EntryStatus.tsx'
import { sourceName } from '../library/store.ts'
import { NotesPopover } from '../notes/NotesPopover.tsx'
import { baseName, shortPath, usePreferences } from '../shell/preferences.ts'
import { MenuButton, type MenuGroups } from '../ui/Menu.tsx'
import { HistoryCost } from '../usage/CostLabel.tsx'
import { GitFacts } from './GitFacts.tsx'

function headerMenu(): MenuGroups {
  const { costs = false, times = false } = usePreferences.getState().switches
  const columns = [
    ...(isAvailable('toggleCosts') ? [{ ...menuItemOf('toggleCosts'), isChecked: costs }] : []),
    { ...menuItemOf('toggleTimes'), isChecked: times },
  ]
  return [
    ...menuOf([['find', 'goTo', 'showDismissed'], ...HISTORY_MENU, ['putBack', 'undoRestore']]),
    columns,
    ...menuOf([['toggleInspector', 'toggleSidebar']]),
  ]
}

function Breadcrumbs(): ReactNode {
  const { project, filedUnder = project } = useOpenEntry()
  const parent = parentOfOpen()
  return (
    <>
      <span className="crumb" data-tooltip={project === null ? undefined : shortPath(project)}>
        <span className="clip">{filedUnder === null ? NO_PROJECT : baseName(filedUnder)}</span>
      </span>
      {parent && (
        <span className="crumb">
          <CommandButton command="openParent" className="link" aria-label={`Up to ${parent.title}`}>
            {parent.title}
          </CommandButton>
        </span>
      )}
    </>
  )
}

export function Header({ counts }: { counts: ChangeCounts | undefined }): ReactNode {
  const entry = useOpenEntry()
  const { title, status, source, startedAt, starred = false, kept, example, toolTitle, waitingFor } = entry
  const hasConversation = useOpen(({ info }) => info.hasConversation)
  const loaded = useOpen(({ info }) => info.loaded)
  useEffect(() => {
    document.title = `${title} — Backtrail`
    return () => {
      document.title = 'Backtrail'
    }
  }, [title])
  return (
    <header className="history-header">
      <div className="title-line">
        <Breadcrumbs />
        <h1
          className="clip"
          data-tooltip={toolTitle ? `${title}\n${sourceName(source)} calls it: ${toolTitle}` : title}
        >
          {title}
        </h1>
        {hasConversation && (
          <span className={`state ${waitingFor ? 'waiting' : status}`}>
            <span aria-hidden className="state-icon">
              <EntryStatus entry={entry} />
            </span>
            {waitingFor ? 'waiting' : status}
          </span>
        )}
        {example && <span className="badge name">example</span>}
        {kept && <span className="badge name">kept</span>}
        <span className="fill" />
        {loaded < 1 && <progress aria-label="Reading the history" value={loaded} />}
        <NotesPopover />
        <CommandIcon
          command="star"
          icon={Star}
          className={`icon-button ${starred ? 'starred' : ''}`}
          aria-pressed={starred}
        />
        <CommandButton command="export" />
        <MenuButton label="More for this history" groups={headerMenu} />
      </div>
      <div className="facts">
        <span>{sourceName(source)}</span>
        {startedAt !== null && <span className="optional">{formatMinute(startedAt)}</span>}
        <GitFacts />
        {counts && (counts.files > 0 || counts.hasBlindSpots) && (
          <span>
            <LineCounts counts={counts} />
          </span>
        )}
        <HistoryCost />
      </div>
    </header>
  )
}
