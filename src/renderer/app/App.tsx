import './app.css'
import type { ReactNode } from 'react'
import { BisectDialog } from '../bisect/BisectDialog.tsx'
import { AllComments } from '../changes/AllComments.tsx'
import { Palette } from '../commands/Palette.tsx'
import { Shortcuts } from '../commands/Shortcuts.tsx'
import { ExportDialog } from '../export/ExportDialog.tsx'
import { CompareDialog } from '../files/CompareDialog.tsx'
import { ForkDialog } from '../fork/ForkDialog.tsx'
import { usePage } from '../history/pages.ts'
import { useHistory } from '../history/store.ts'
import { Home } from '../home/Home.tsx'
import { RequestDialog } from '../inspector/RequestDialog.tsx'
import { ForgetDialog } from '../keeping/ForgetDialog.tsx'
import { KeepOffer } from '../keeping/KeepOffer.tsx'
import { showsLastListed, useLibrary } from '../library/store.ts'
import { Welcome } from '../library/Welcome.tsx'
import { ChangedFiles } from '../log/ChangedFiles.tsx'
import { FileLog } from '../log/FileLog.tsx'
import { NotesDialog } from '../notes/NotesDialog.tsx'
import { OpeningDialog } from '../paths/OpeningDialog.tsx'
import { InterruptedRestores } from '../restore/PastRestores.tsx'
import { RestoreDialog } from '../restore/RestoreDialog.tsx'
import { Settings } from '../settings/Settings.tsx'
import { type DialogName, useLayout } from '../shell/layout.ts'
import { usePanes } from '../shell/panes.ts'
import { Split } from '../shell/Split.tsx'
import { CollapsedSidebar, Sidebar } from '../sidebar/Sidebar.tsx'
import { ErrorBoundary } from '../ui/ErrorBoundary.tsx'
import { Menu } from '../ui/Menu.tsx'
import { Pending } from '../ui/notices.tsx'
import { RemembersScroll, useScrollRestores } from '../ui/scroll-memory.ts'
import { Tooltip } from '../ui/Tooltip.tsx'
import { Usage } from '../usage/Usage.tsx'
import { AboutDialog } from '../workbench/AboutDialog.tsx'
import { GoTo } from '../workbench/GoTo.tsx'
import { Workbench } from '../workbench/Workbench.tsx'
import { DropTarget } from './DropTarget.tsx'
import { FailureMessage, StatusMessage } from './Messages.tsx'

const DIALOGS: Record<DialogName, () => ReactNode> = {
  palette: Palette,
  shortcuts: Shortcuts,
  goTo: GoTo,
  about: AboutDialog,
  export: ExportDialog,
  interruptedRestores: InterruptedRestores,
  request: RequestDialog,
  notes: NotesDialog,
  comments: AllComments,
  forget: ForgetDialog,
}

const WIDEST_SIDEBAR_AT_FIRST = 300

function FirstScreen(): ReactNode {
  const hasHistories = useLibrary(({ entries }) => entries.values().some(({ example }) => !example))
  const isReady = useLibrary((library) => library.isReady)
  const isRefreshing = useLibrary(showsLastListed)
  return hasHistories || isRefreshing ? <Home /> : isReady ? <Welcome /> : <Pending />
}

function CurrentPage(): ReactNode {
  const page = usePage()
  switch (page.name) {
    case 'home':
      return <FirstScreen />
    case 'files':
      return <ChangedFiles />
    case 'log':
      return <FileLog key={JSON.stringify(page.target)} {...page} />
    case 'usage':
      return <Usage />
    case 'settings':
      return <Settings {...page} />
  }
}

function Main(): ReactNode {
  const key = useHistory(({ open }) => open?.info.key)
  const page = usePage(({ name }) => name)
  const scrollRestores = useScrollRestores()

  return (
    <main className="column">
      <FailureMessage />
      <ErrorBoundary
        key={`${key ?? page} ${scrollRestores}`}
        fallback={(message) => <Pending error={`This view cannot be shown: ${message}`} />}
      >
        <RemembersScroll value>{key ? <Workbench /> : <CurrentPage />}</RemembersScroll>
      </ErrorBoundary>
      <StatusMessage />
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
      <div className="window">
        {!hasSidebar && <CollapsedSidebar />}
        <Split
          name="sidebar"
          label="Width of the sidebar"
          defaultPercent={Math.min(23, (100 * WIDEST_SIDEBAR_AT_FIRST) / innerWidth)}
          minSizes={[236, 380]}
          first={hasSidebar && <Sidebar />}
          second={<Main />}
        />
      </div>
      <KeepOffer />
      <OpenDialog />
      <CompareDialog />
      <ForkDialog />
      <BisectDialog />
      <RestoreDialog />
      <OpeningDialog />
      <DropTarget />
      <Menu />
      <Tooltip />
    </div>
  )
}
