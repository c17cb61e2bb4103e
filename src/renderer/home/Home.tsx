// Lists recent runs across all projects: first those that need the user, then those that are running.
import './home.css'
import { type ReactNode, useEffect, useMemo, useState } from 'react'
import type { LibraryEntry } from '../../shared/library.ts'
import { call } from '../bridge.ts'
import { useLibrary } from '../library/store.ts'
import { RecorderFaults } from '../recorder/RecorderFaults.tsx'
import { usePreferences } from '../shell/preferences.ts'
import { Button } from '../ui/controls.tsx'
import { Scroller } from '../ui/Scroller.tsx'
import { useNow } from '../ui/use-now.ts'
import { sectionsOf } from './attention.ts'
import { RunCard } from './RunCard.tsx'
import { markSeen } from './seen.ts'

const MORE_AT_A_TIME = 25

interface SectionProps {
  title: string
  entries: LibraryEntry[]
  now: number
  atFirst: number
  action?: ReactNode
}

function Section({ title, entries, now, atFirst, action }: SectionProps): ReactNode {
  const [most, setMost] = useState(atFirst)
  if (entries.length === 0) return null
  return (
    <section aria-label={title}>
      <header>
        <h2>{title}</h2>
        <span className="count">{entries.length.toLocaleString('en-US')}</span>
        <span className="fill" />
        {action}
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
  const entries = useLibrary((library) => library.entries)
  const isReady = useLibrary((library) => library.isReady)
  const seen = usePreferences((preferences) => preferences.seen)
  const dismissed = usePreferences((preferences) => preferences.dismissed)
  const now = useNow()
  const { needsUser, running, recent } = useMemo(
    () => sectionsOf([...entries.values()], seen, now, dismissed),
    [entries, seen, now, dismissed],
  )
  useEffect(() => () => void call('cancel', 'runSummary').catch(() => undefined), [])
  const dismiss = needsUser.some(({ waitingFor }) => !waitingFor) && (
    <Button className="link" onClick={() => markSeen(needsUser)}>
      Mark all as seen
    </Button>
  )
  return (
    <Scroller id="home" label="Home" className="home">
      <header>
        <h1>Home</h1>
        <span className="muted clip fill">{needsUser.length === 0 && 'Nothing needs you.'}</span>
      </header>
      <RecorderFaults version={`${isReady} ${entries.size} ${running.length}`} />
      <Section title="Needs you" entries={needsUser} now={now} atFirst={6} action={dismiss} />
      <Section title="Running" entries={running} now={now} atFirst={MORE_AT_A_TIME} />
      <Section title="Recent" entries={recent} now={now} atFirst={12} />
    </Scroller>
  )
}
