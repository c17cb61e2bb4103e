// Says on Home that the recorder is on but does not work.
import type { ReactNode } from 'react'
import { useLayout } from '../app/layout.ts'
import { CommandButton } from '../commands/CommandButton.tsx'
import { Notice } from '../ui/notices.tsx'
import { useCall } from '../ui/use-call.ts'

/** The faults are looked for again when `version` changes, and when the recorder's dialog closes. */
export function RecorderFaults({ version }: { version: string }): ReactNode {
  const isEditing = useLayout(({ dialog }) => dialog === 'recorder')
  const faults = useCall('recorderFaults', isEditing ? null : [], version).value ?? []
  if (faults.length === 0) return null
  return (
    <section aria-label="Recorder" className="stack">
      {faults.map((fault) => (
        <Notice key={fault} severity="warning" actions={<CommandButton command="recorder">Recorder…</CommandButton>}>
          {fault}
        </Notice>
      ))}
    </section>
  )
}
