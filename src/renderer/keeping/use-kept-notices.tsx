import { formatMinute } from '../../shared/format.ts'
import { call } from '../bridge.ts'
import { CommandButton } from '../commands/CommandButton.tsx'
import { useOpenEntry } from '../history/entry.ts'
import type { HistoryNotice } from '../history/notice.ts'
import { sourceName } from '../library/store.ts'
import { shortPath } from '../shell/preferences.ts'
import { Button } from '../ui/controls.tsx'
import { useCall } from '../ui/use-call.ts'
import { useKeeping } from './store.ts'

const MOST_OTHERS = 2

/** Says where the history is read from, when that is not its agent's own store. */
export function useKeptNotices(): HistoryNotice[] {
  const { key, kept, bundle, source } = useOpenEntry()
  const version = useKeeping((keeping) => keeping.version)
  const { time, others = [], isFromBundle } = useCall('keptCopies', [key], version).value ?? {}
  const notices = others.slice(-MOST_OTHERS).map(
    (other): HistoryNotice => ({
      name: 'Earlier copy',
      severity: 'warning',
      text: `This history was shortened or rewritten. The copy from ${formatMinute(other)} is also kept.`,
      actions: <Button onClick={() => call('openOtherCopy', key, other)}>Open that copy</Button>,
    }),
  )
  if (kept && time) {
    const why = isFromBundle ? ', from a bundle.' : `. ${sourceName(source)} no longer has all of it.`
    const text = `This is the copy that was kept on ${formatMinute(time)}${why}`
    const actions = !isFromBundle && <CommandButton command="putBack">Put back…</CommandButton>
    notices.push({ name: 'Kept copy', severity: 'info', text, actions })
  }
  if (bundle) {
    const actions = !time && <CommandButton command="keep">Keep a copy</CommandButton>
    notices.push({ name: 'Bundle', severity: 'info', text: `From the bundle ${shortPath(bundle)}.`, actions })
  }
  return notices
}
