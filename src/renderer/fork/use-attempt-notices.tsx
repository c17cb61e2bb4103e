import { CommandButton } from '../commands/CommandButton.tsx'
import { useOpenEntry } from '../history/entry.ts'
import type { HistoryNotice } from '../history/notice.ts'
import { followLink } from '../history/open-by-id.ts'
import { Button } from '../ui/controls.tsx'

export function useAttemptNotices(): HistoryNotice[] {
  const { attemptOf } = useOpenEntry()
  if (!attemptOf) return []
  const actions = (
    <>
      <Button onClick={() => followLink(attemptOf)}>Show the first</Button>
      <CommandButton command="compareAttempts">Compare…</CommandButton>
    </>
  )
  const text = 'Its changes and cost are only its own.'
  return [{ name: 'A new attempt', severity: 'info', lead: 'A new attempt.', text, actions }]
}
