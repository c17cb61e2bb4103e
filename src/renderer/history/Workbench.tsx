import './history.css'
import type { ReactNode } from 'react'
import { show, useLayout } from '../app/layout.ts'
import { Split } from '../app/Split.tsx'
import { Conversation } from '../conversation/Conversation.tsx'
import { Graph } from '../graph/Graph.tsx'
import { Inspector } from '../inspector/Inspector.tsx'
import { Problems } from '../inspector/Problems.tsx'
import { Player } from '../player/Player.tsx'
import { FindBar } from '../search/FindBar.tsx'
import { Timeline } from '../timeline/Timeline.tsx'
import { Empty } from '../ui/notes.tsx'
import { Tabs } from '../ui/Tabs.tsx'
import { Banners } from './Banners.tsx'
import { Header } from './Header.tsx'
import { useOpen } from './store.ts'

const STEP_TABS = [
  { name: 'graph', label: 'Graph' },
  { name: 'conversation', label: 'Conversation' },
] as const

function Steps(): ReactNode {
  const current = useLayout(({ steps }) => steps)
  return (
    <Tabs label="Steps" tabs={STEP_TABS} current={current} onChange={(steps) => show({ steps })}>
      <FindBar />
      {current === 'graph' ? <Graph /> : <Conversation />}
    </Tabs>
  )
}

export function Workbench(): ReactNode {
  const isEmpty = useOpen(({ cursor }) => cursor === null)
  const isDamaged = useOpen(({ info }) => info.problemCount > 0)
  return (
    <div className="column">
      <Header />
      <Banners />
      {!isEmpty ? (
        <>
          <Player />
          <Timeline />
          <Split
            name="steps"
            label="Width of the steps"
            share={44}
            least={[240, 340]}
            first={<Steps />}
            second={<Inspector />}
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
