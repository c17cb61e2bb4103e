// Says on Home that the recorder is on but does not work.
import type { ReactNode } from 'react'
import { CommandButton } from '../commands/CommandButton.tsx'
import { Warnings } from '../ui/notices.tsx'
import { useCall } from '../ui/use-call.ts'

/** The faults are looked for again when `version` changes. */
export function RecorderFaults({ version }: { version: string }): ReactNode {
  const faults = useCall('recorderFaults', [], version).value ?? []
  if (faults.length === 0) return null
  return (
    <section aria-label="Recorder" className="stack">
      <Warnings texts={faults} actions={<CommandButton command="recorder" />} />
    </section>
  )
}
