import type { ReactNode } from 'react'
import { formatTime } from '../../shared/format.ts'
import { useLibrary } from '../library/store.ts'
import { shortPath } from '../shell/preferences.ts'
import { Button } from '../ui/controls.tsx'
import { Empty, Pending } from '../ui/notices.tsx'
import { Scroller } from '../ui/Scroller.tsx'
import { useCall } from '../ui/use-call.ts'
import { showFork, useForks } from './store.ts'

/** The section of Settings that lists the forks, newest first. */
export function ForkSettings(): ReactNode {
  const { value: forks, error } = useCall(
    'forks',
    [],
    useForks(({ version }) => version),
  )
  const entries = useLibrary((library) => library.entries)
  return (
    <Scroller label="Forks" className="column">
      {!forks && <Pending error={error} />}
      {forks?.length === 0 && (
        <Empty title="There are no forks">
          “Try again from here…” in the menu of a prompt or a step makes a new working folder, which is listed here.
        </Empty>
      )}
      {forks?.toReversed().map((fork) => {
        const { id, folder, branch, createdAt, origin } = fork
        const from = entries.values().find((entry) => entry.source === origin.source && entry.id === origin.id)
        return (
          <article key={id} className="bar past">
            <div className="fill">
              <div className="clip">{shortPath(folder)}</div>
              <div className="minor clip">
                {[formatTime(createdAt), branch, from && `from “${from.title}”`].filter(Boolean).join(' · ')}
              </div>
            </div>
            <Button onClick={() => showFork({ action: 'continue', fork })}>Continue…</Button>
            <Button onClick={() => showFork({ action: 'remove', id })}>Remove…</Button>
          </article>
        )
      })}
    </Scroller>
  )
}
