// The window while a history is open: its header, notice line and timeline, the main view, and the inspector.
import './workbench.css'
import { PanelRight } from 'lucide-react'
import type { ReactNode } from 'react'
import { Changes } from '../changes/Changes.tsx'
import { useTotalCounts } from '../changes/store.ts'
import { useChangedFileCount } from '../changes/use-file-count.ts'
import { CommandIcon } from '../commands/CommandButton.tsx'
import { Conversation } from '../conversation/Conversation.tsx'
import { ReadingSwitches } from '../conversation/ReadingSwitches.tsx'
import { Files } from '../files/Files.tsx'
import { Graph } from '../graph/Graph.tsx'
import { useOpen } from '../history/store.ts'
import { Inspector } from '../inspector/Inspector.tsx'
import { Problems } from '../inspector/Problems.tsx'
import { showView, useIsInspectorShown, useLayout, type ViewName } from '../shell/layout.ts'
import { Split } from '../shell/Split.tsx'
import { Player } from '../timeline/Player.tsx'
import { Empty } from '../ui/notices.tsx'
import { RemembersScroll } from '../ui/scroll-memory.ts'
import { type Tab, Tabs } from '../ui/Tabs.tsx'
import { ExampleHint } from './ExampleHint.tsx'
import { FindBar } from './FindBar.tsx'
import { Header } from './Header.tsx'
import { NoticeLine } from './NoticeLine.tsx'

const VIEWS: Record<ViewName, () => ReactNode> = {
  graph: Graph,
  conversation: Conversation,
  changes: Changes,
  files: Files,
}

/** Files shows no list of steps, so this says which step its files belong to. */
function StepName(): ReactNode {
  const label = useOpen(({ cursor }) => cursor?.node.label)
  return (
    <span className="minor fill clip step-name" data-tooltip={label}>
      At: {label}
    </span>
  )
}

function MainView({ changedFiles }: { changedFiles: number | undefined }): ReactNode {
  const current = useLayout(({ view }) => view)
  const hasInspector = useIsInspectorShown()
  const hasConversation = useOpen(({ info }) => info.hasConversation)
  const View = VIEWS[current]
  const tabs: Tab<ViewName>[] = [
    { name: 'graph', label: 'Graph' },
    ...(hasConversation ? [{ name: 'conversation', label: 'Conversation' } as const] : []),
    { name: 'changes', label: 'Changes', count: changedFiles },
    { name: 'files', label: 'Files' },
  ]
  const extra = (
    <>
      {current === 'conversation' ? (
        <ReadingSwitches />
      ) : current === 'files' ? (
        <StepName />
      ) : (
        <span className="fill" />
      )}
      {(current !== 'graph' || !hasInspector) && (
        <CommandIcon command="toggleInspector" icon={PanelRight} aria-pressed={hasInspector} />
      )}
    </>
  )
  return (
    <Tabs label="Views" tabs={tabs} current={current} extra={extra} onChange={showView}>
      <FindBar />
      <View />
    </Tabs>
  )
}

export function Workbench(): ReactNode {
  const isEmpty = useOpen(({ cursor }) => cursor === null)
  const isDamaged = useOpen(({ info }) => info.problemCount > 0)
  const split = useLayout(({ view }) => (view === 'graph' ? 'steps' : 'reading'))
  const hasInspector = useIsInspectorShown()
  const counts = useTotalCounts()
  const changedFiles = useChangedFileCount(counts?.files)
  return (
    <div className="column">
      <Header counts={counts} />
      <NoticeLine />
      {!isEmpty ? (
        <>
          <Player />
          <Split
            key={split}
            name={split}
            label="Width of the main view"
            defaultPercent={split === 'steps' ? 50 : 62}
            minSizes={[330, 300]}
            first={<MainView changedFiles={changedFiles} />}
            second={
              hasInspector && (
                <RemembersScroll value={false}>
                  <Inspector />
                </RemembersScroll>
              )
            }
          />
          <ExampleHint />
        </>
      ) : isDamaged ? (
        <Problems />
      ) : (
        <Empty title="This history is empty">Nothing is recorded in it yet. New steps will appear here.</Empty>
      )}
    </div>
  )
}
