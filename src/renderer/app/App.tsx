import './app.css'
import { Archive, ChartColumn, History, House, X } from 'lucide-react'
import type { ReactNode } from 'react'
import { CommandIcon } from '../commands/CommandButton.tsx'
import { GoTo } from '../commands/GoTo.tsx'
import { Palette } from '../commands/Palette.tsx'
import { Shortcuts } from '../commands/Shortcuts.tsx'
import { ExportDialog } from '../export/ExportDialog.tsx'
import { CompareDialog } from '../files/CompareDialog.tsx'
import { useHistory } from '../history/store.ts'
import { Workbench } from '../history/Workbench.tsx'
import { Home } from '../home/Home.tsx'
import { RequestDialog } from '../inspector/RequestDialog.tsx'
import { ForgetDialog } from '../keeping/ForgetDialog.tsx'
import { KeepOffer } from '../keeping/KeepOffer.tsx'
import { StoragePage } from '../keeping/StoragePage.tsx'
import { Library } from '../library/Library.tsx'
import { useLibrary } from '../library/store.ts'
import { FileLog } from '../log/FileLog.tsx'
import { NotesDialog } from '../notes/NotesDialog.tsx'
import { RecorderDialog } from '../recorder/RecorderDialog.tsx'
import { PastRestores } from '../restore/PastRestores.tsx'
import { RestoreDialog } from '../restore/RestoreDialog.tsx'
import { Search } from '../search/Search.tsx'
import { IconButton } from '../ui/controls.tsx'
import { ErrorBoundary } from '../ui/ErrorBoundary.tsx'
import { Notice, Pending } from '../ui/notices.tsx'
import { Tabs } from '../ui/Tabs.tsx'
import { Usage } from '../usage/Usage.tsx'
import { DropTarget } from './DropTarget.tsx'
import { type DialogName, show, useLayout } from './layout.ts'
import { useMessages } from './messages.ts'
import { type PageName, usePages } from './pages.ts'
import { usePanes } from './panes.ts'
import { Split } from './Split.tsx'
import { StatusBar } from './StatusBar.tsx'
import { Welcome } from './Welcome.tsx'

const DIALOGS: Record<DialogName, () => ReactNode> = {
  palette: Palette,
  shortcuts: Shortcuts,
  goTo: GoTo,
  export: ExportDialog,
  pastRestores: PastRestores,
  recorder: RecorderDialog,
  request: RequestDialog,
  notes: NotesDialog,
  forget: ForgetDialog,
}

const PAGES: Record<PageName, () => ReactNode> = { log: FileLog, usage: Usage, storage: StoragePage }

const WIDEST_SIDEBAR_AT_FIRST = 340

const SIDEBAR_TABS = [
  { name: 'library', label: 'Library' },
  { name: 'search', label: 'Search' },
] as const

function Sidebar(): ReactNode {
  const current = useLayout(({ sidebar }) => sidebar)
  const pages = (
    <>
      <span className="fill" />
      <CommandIcon command="home" icon={House} />
      <CommandIcon command="changedFiles" icon={History} />
      <CommandIcon command="usage" icon={ChartColumn} />
      <CommandIcon command="storage" icon={Archive} />
    </>
  )
  return (
    <nav className="column sidebar" aria-label="Histories">
      <Tabs
        label="Histories"
        tabs={SIDEBAR_TABS}
        current={current}
        extra={pages}
        onChange={(sidebar) => show({ sidebar })}
      >
        {current === 'library' ? <Library /> : <Search />}
      </Tabs>
    </nav>
  )
}

function FirstScreen(): ReactNode {
  const hasHistories = useLibrary(({ entries }) => entries.size > 0)
  const isReady = useLibrary((library) => library.isReady)
  return hasHistories ? <Home /> : isReady ? <Welcome /> : <Pending />
}

function Main(): ReactNode {
  const key = useHistory(({ open }) => open?.info.key)
  const page = usePages((pages) => pages.page)
  const Page = page ? PAGES[page] : FirstScreen
  const failure = useMessages((messages) => messages.failure)
  const dismiss = <IconButton icon={X} label="Dismiss" onClick={() => useMessages.setState({ failure: null })} />
  return (
    <main className="column">
      {failure && (
        <Notice severity="error" isAlert actions={dismiss}>
          {failure}
        </Notice>
      )}
      <ErrorBoundary
        key={key ?? page}
        fallback={(message) => <Pending error={`This history cannot be shown: ${message}`} />}
      >
        {key ? <Workbench /> : <Page />}
      </ErrorBoundary>
    </main>
  )
}

function OpenDialog(): ReactNode {
  const name = useLayout(({ dialog }) => dialog)
  const Current = name && DIALOGS[name]
  return Current && <Current />
}

export function App(): ReactNode {
  const hasSidebar = usePanes(({ sidebar }) => sidebar)
  return (
    <div className="column">
      <Split
        name="sidebar"
        label="Width of the library"
        defaultPercent={Math.min(23, (100 * WIDEST_SIDEBAR_AT_FIRST) / innerWidth)}
        minSizes={[260, 380]}
        first={hasSidebar && <Sidebar />}
        second={<Main />}
      />
      <KeepOffer />
      <StatusBar />
      <OpenDialog />
      <CompareDialog />
      <RestoreDialog />
      <DropTarget />
    </div>
  )
}
