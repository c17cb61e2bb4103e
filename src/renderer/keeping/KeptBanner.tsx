import type { ReactNode } from 'react'
import { formatTime } from '../../shared/format.ts'
import { shortPath } from '../app/preferences.ts'
import { call } from '../bridge.ts'
import { CommandButton } from '../commands/CommandButton.tsx'
import { useOpenEntry } from '../history/entry.ts'
import { sourceName } from '../library/store.ts'
import { Button } from '../ui/controls.tsx'
import { Notice } from '../ui/notices.tsx'
import { useCall } from '../ui/use-call.ts'
import { useKeeping } from './store.ts'

const MOST_OTHERS = 2

const minute = (time: number): string => formatTime(time).slice(0, -3)

/** Says where the history is read from, when that is not its tool's store. */
export function KeptBanner(): ReactNode {
  const { key, kept, bundle, source } = useOpenEntry()
  const version = useKeeping((keeping) => keeping.version)
  const { time, others = [], isFromBundle } = useCall('keptCopies', [key], version).value ?? {}
  return (
    <>
      {kept && time && (
        <Notice actions={!isFromBundle && <CommandButton command="putBack">Put back…</CommandButton>}>
          This is the copy that was kept on {minute(time)}
          {isFromBundle ? ', from a bundle.' : `. ${sourceName(source)} no longer has all of it.`}
        </Notice>
      )}
      {bundle && (
        <Notice actions={!time && <CommandButton command="keep">Keep a copy</CommandButton>}>
          From the bundle {shortPath(bundle)}.
        </Notice>
      )}
      {others.slice(-MOST_OTHERS).map((other) => (
        <Notice
          key={other}
          severity="warning"
          actions={<Button onClick={() => call('openOtherCopy', key, other)}>Open that copy</Button>}
        >
          This history was cut or rewritten. The copy of {minute(other)} is kept too.
        </Notice>
      ))}
    </>
  )
}
