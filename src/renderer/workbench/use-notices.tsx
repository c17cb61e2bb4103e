// Gathers the notices about the open history, most important first.

import type { ReactNode } from 'react'
import { counted } from '../../shared/format.ts'
import { currentStop, runningNode } from '../../shared/liveness.ts'
import { CommandButton } from '../commands/CommandButton.tsx'
import { useFindingNotices } from '../findings/use-finding-notices.tsx'
import { useAttemptNotices } from '../fork/use-attempt-notices.tsx'
import { useOpenEntry } from '../history/entry.ts'
import { goToStep } from '../history/go-to-step.ts'
import type { HistoryNotice } from '../history/notice.ts'
import { useOpen } from '../history/store.ts'
import { useProblems } from '../history/verification.ts'
import { useKeptNotices } from '../keeping/use-kept-notices.tsx'
import { waitingPlace } from '../library/waiting-place.ts'
import { useCoverageNotices } from '../recorder/coverage.tsx'
import { Button } from '../ui/controls.tsx'
import { useNow } from '../ui/use-now.ts'

const STORE_CHANGES = {
  rewritten: 'This history was rewritten or cut short while it was open. This is what it holds now.',
  deleted: 'This history was deleted while it was open. Its graph is still shown, but its content cannot be read.',
}

function ShowButton({ node }: { node: string | null | undefined }): ReactNode {
  return node && <Button onClick={() => goToStep(node)}>Show</Button>
}

/** What the agent is waiting for, or why it stopped. */
function useRunNotices(): HistoryNotice[] {
  const info = useOpen((open) => open.info)
  const entry = useOpenEntry()
  const { status, kept, bundle, waitingFor, doing = '' } = entry
  const stop = currentStop(entry, info, Math.max(useNow(), entry.updatedAt ?? 0))
  if (waitingFor) {
    const place = waitingPlace(entry)
    const lead = `Waiting for you (${waitingFor})`
    const text = [place && `in ${place}`, doing].filter(Boolean).join(': ')
    const actions = <ShowButton node={runningNode(entry, info)} />
    return [{ name: 'Waiting for you', severity: 'warning', lead, text, actions }]
  }
  if (!stop || info.loaded < 1) return []
  const actions = (
    <>
      <ShowButton node={stop.node} />
      {info.resume && !kept && !bundle && (
        <CommandButton command="copyResume" data-tooltip={`Copy the command that resumes it:\n${info.resume}`}>
          Resume
        </CommandButton>
      )}
    </>
  )
  const severity = status === 'failed' ? 'error' : 'warning'
  return [{ name: 'Why it stopped', severity, lead: 'Why it stopped:', text: stop.reason, actions }]
}

function useDamageNotices(): HistoryNotice[] {
  const { damaged } = useOpenEntry()
  const hasSteps = useOpen(({ cursor }) => cursor !== null)
  const { count, problems } = useProblems()
  if (!hasSteps || (count === 0 && !damaged)) return []
  const first = problems[0]?.message ?? 'Verify it to see where.'
  const text = count > 1 ? `${counted(count, 'problem')}. The first: ${first}` : first
  const actions = <CommandButton command="showProblems">Show</CommandButton>
  return [{ name: 'Damage', severity: 'warning', lead: 'Damaged:', text, actions }]
}

export function useNotices(): HistoryNotice[] {
  const { storeChange, notices } = useOpen(({ info }) => info)
  const { status } = useOpenEntry()
  const changed: HistoryNotice[] = storeChange
    ? [{ name: 'Changed on disk', severity: 'warning', text: STORE_CHANGES[storeChange] }]
    : []
  // A running history often ends in a half-written line, which is not worth a notice.
  const fromSource = status === 'running' ? [] : notices
  return [
    ...changed,
    ...useRunNotices(),
    ...useFindingNotices(),
    ...useDamageNotices(),
    ...useAttemptNotices(),
    ...useCoverageNotices(),
    ...useKeptNotices(),
    ...fromSource.map((text): HistoryNotice => ({ name: 'About the record', severity: 'info', text })),
  ]
}
