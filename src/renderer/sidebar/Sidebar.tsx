import './sidebar.css'
import {
  ChartColumn,
  ChevronLeft,
  ChevronRight,
  FileClock,
  House,
  type LucideIcon,
  PanelLeft,
  Settings,
} from 'lucide-react'
import type { ReactNode } from 'react'
import type { CommandId } from '../../shared/commands.ts'
import { TASKS } from '../../shared/library.ts'
import { CommandButton, CommandIcon } from '../commands/CommandButton.tsx'
import { useNavigation } from '../history/navigation.ts'
import { type Page, usePage } from '../history/pages.ts'
import { useHistory } from '../history/store.ts'
import { INBOX_COUNT_ID, InboxCount } from '../home/InboxCount.tsx'
import { useSearch } from '../search/store.ts'
import { TaskProgress } from '../shell/TaskProgress.tsx'
import { Library } from './Library.tsx'
import { SearchField, SearchResults } from './Search.tsx'

interface PageLinkProps {
  command: CommandId
  icon: LucideIcon
  /** The pages that this link stands for. */
  pages: Page['name'][]
  describedBy?: string
  children: ReactNode
}

function PageLink({ command, icon: Icon, pages, describedBy, children }: PageLinkProps): ReactNode {
  const page = usePage(({ name }) => name)
  const isCurrent = useHistory(({ open }) => !open && pages.includes(page))
  return (
    <CommandButton
      command={command}
      className="page-link"
      aria-current={isCurrent && 'page'}
      aria-describedby={describedBy}
    >
      <Icon />
      {children}
    </CommandButton>
  )
}

function BackAndForward(): ReactNode {
  const canGoBack = useNavigation(({ back }) => back.length > 0)
  const canGoForward = useNavigation(({ forward }) => forward.length > 0)
  return (
    <>
      <CommandIcon command="back" icon={ChevronLeft} disabled={!canGoBack} />
      <CommandIcon command="forward" icon={ChevronRight} disabled={!canGoForward} />
    </>
  )
}

function Activity(): ReactNode {
  const isOpening = useHistory(({ opening }) => opening !== null)
  return (
    <div className="activity">
      {isOpening && <span className="late">Opening…</span>}
      {TASKS.map((task) => (
        <TaskProgress key={task} task={task} />
      ))}
    </div>
  )
}

export function Sidebar(): ReactNode {
  const isSearching = useSearch(({ query }) => query.trim() !== '')
  return (
    <nav className="column sidebar" aria-label="Sidebar">
      <div className="sidebar-top">
        <BackAndForward />
        <SearchField />
      </div>
      {isSearching ? (
        <SearchResults />
      ) : (
        <>
          <PageLink command="home" icon={House} pages={['home']} describedBy={INBOX_COUNT_ID}>
            Home
            <InboxCount />
          </PageLink>
          <PageLink command="changedFiles" icon={FileClock} pages={['files', 'log']}>
            Files
          </PageLink>
          <PageLink command="usage" icon={ChartColumn} pages={['usage']}>
            Usage
          </PageLink>
          <Library />
        </>
      )}
      <div className="sidebar-bottom">
        <Activity />
        <PageLink command="settings" icon={Settings} pages={['settings']}>
          Settings
        </PageLink>
      </div>
    </nav>
  )
}

/** What remains of the sidebar while it is hidden. */
export function CollapsedSidebar(): ReactNode {
  return (
    <nav className="sidebar is-collapsed" aria-label="Sidebar">
      <CommandIcon command="toggleSidebar" icon={PanelLeft} aria-label="Show the sidebar" />
      <BackAndForward />
      <CommandIcon command="home" icon={House} aria-describedby={INBOX_COUNT_ID} />
      <InboxCount />
    </nav>
  )
}
