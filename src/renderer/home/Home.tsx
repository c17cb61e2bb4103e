// Lists recent runs across all projects: first those that need the user, then the running, the unread and the rest.
import './home.css'
import { type ReactNode, useEffect, useState } from 'react'
import type { LibraryEntry } from '../../shared/library.ts'
import { call } from '../bridge.ts'
import { showsLastListed, useLibrary } from '../library/store.ts'
import { RecorderFaults } from '../recorder/RecorderFaults.tsx'
import { Button } from '../ui/controls.tsx'
import { Scroller } from '../ui/Scroller.tsx'
import { useNow } from '../ui/use-now.ts'
import { RunCard } from './RunCard.tsx'
import { markSeen } from './seen.ts'
import { useSections } from './use-sections.ts'

const MORE_AT_A_TIME = 25

interface SectionProps {
  title: string
  entries: LibraryEntry[]
  now: number
  atFirst: number
}

function Section({ title, entries, now, atFirst }: SectionProps): ReactNode {
  const [most, setMost] = useState(atFirst)
  const isRefreshing = useLibrary(showsLastListed)
  if (entries.length === 0) return null
  return (
    <section aria-label={title}>
      <header>
        <h2>{title}</h2>
        {!isRefreshing && <span className="count">{entries.length.toLocaleString('en-US')}</span>}
      </header>
      <ul>
        {entries.slice(0, most).map((entry) => (
          <RunCard key={entry.key} entry={entry} now={now} isBusy={title === 'Running'} />
        ))}
      </ul>
      {entries.length > most && (
        <Button className="link" onClick={() => setMost(most + MORE_AT_A_TIME)}>
          Show more
        </Button>
      )}
    </section>
  )
}

export function Home(): ReactNode {
  const size = useLibrary((library) => library.entries.size)
  const isReady = useLibrary((library) => library.isReady)
  const isRefreshing = useLibrary(showsLastListed)
  const now = useNow()
  const { needsUser, running, unread, recent } = useSections(isRefreshing)
  useEffect(() => () => void call('cancel', 'runSummary').catch(() => undefined), [])
  const inbox = [...needsUser, ...unread]
  return (
    <Scroller id="home" label="Home" className="home">
      <header>
        <h1>Home</h1>
        <span className="muted clip fill">
          {isRefreshing ? 'Refreshing…' : inbox.length === 0 && 'Nothing needs you.'}
        </span>
        {!isRefreshing && inbox.some(({ waitingFor }) => !waitingFor) && (
          <Button className="link" onClick={() => markSeen(inbox)}>
            Mark all as read
          </Button>
        )}
      </header>
      <RecorderFaults version={`${isReady} ${size} ${running.length}`} />
      <Section title="Needs you" entries={needsUser} now={now} atFirst={6} />
      <Section title="Running" entries={running} now={now} atFirst={MORE_AT_A_TIME} />
      <Section title="Unread" entries={unread} now={now} atFirst={12} />
      <Section title="Recent" entries={recent} now={now} atFirst={12} />
    </Scroller>
  )
}
