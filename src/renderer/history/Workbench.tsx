import './history.css'
import type { ReactNode } from 'react'
import { type Layout, show, useLayout } from '../app/layout.ts'
import { usePanes } from '../app/panes.ts'
import { Split } from '../app/Split.tsx'
import { Changes } from '../changes/Changes.tsx'
import { useTotalCounts } from '../changes/store.ts'
import { Conversation } from '../conversation/Conversation.tsx'
import { ReadingSwitches } from '../conversation/ReadingSwitches.tsx'
import { Graph } from '../graph/Graph.tsx'
import { Inspector } from '../inspector/Inspector.tsx'
import { Problems } from '../inspector/Problems.tsx'
import { Player } from '../player/Player.tsx'
import { FindBar } from '../search/FindBar.tsx'
import { Timeline } from '../timeline/Timeline.tsx'
import { Empty } from '../ui/notices.tsx'
import { type Tab, Tabs } from '../ui/Tabs.tsx'
import { Banners } from './Banners.tsx'
import { Header } from './Header.tsx'
import { useOpen } from './store.ts'
import { useChangedFileCount } from './tab-counts.ts'

const VIEWS = { graph: Graph, conversation: Conversation, changes: Changes }

function Steps({ changedFiles }: { changedFiles: number | undefined }): ReactNode {
  const current = useLayout(({ steps }) => steps)
  const View = VIEWS[current]
  const tabs: Tab<Layout['steps']>[] = [
    { name: 'graph', label: 'Graph' },
    { name: 'conversation', label: 'Conversation' },
    { name: 'changes', label: 'Changes', count: changedFiles },
  ]
  return (
    <Tabs
      label="Steps"
      tabs={tabs}
      current={current}
      extra={current === 'conversation' && <ReadingSwitches />}
      onChange={(steps) => show({ steps })}
    >
      <FindBar />
      <View />
    </Tabs>
  )
}

export function Workbench(): ReactNode {
  const isEmpty = useOpen(({ cursor }) => cursor === null)
  const isDamaged = useOpen(({ info }) => info.problemCount > 0)
  const view = useLayout(({ steps }) => steps)
  const panes = usePanes()
  const counts = useTotalCounts()
  const changedFiles = useChangedFileCount(counts?.files)
  const steps = <Steps changedFiles={changedFiles} />
  return (
    <div className="column">
      <Header counts={counts} />
      <Banners />
      {!isEmpty ? (
        <>
          <Player />
          {panes.timeline && <Timeline />}
          <Split
            key={view === 'conversation' ? 'reading' : 'steps'}
            name={view === 'conversation' ? 'reading' : 'steps'}
            label="Width of the steps"
            defaultPercent={view === 'conversation' ? 66 : 44}
            minSizes={[270, 320]}
            first={steps}
            second={panes.inspector && view !== 'changes' && <Inspector />}
          />
        </>
      ) : isDamaged ? (
        <Problems />
      ) : (
        <Empty title="This history is empty">Nothing is recorded in it yet. New steps will appear here.</Empty>
      )}
    </div>
  )
}
