import type { ReactNode } from 'react'
import type { Task } from '../../shared/library.ts'
import { call } from '../bridge.ts'
import { Button } from '../ui/controls.tsx'
import { useMessages } from './messages.ts'

/** These tasks have no Cancel button: a scan is brief, and a half-finished restore is of no use. */
const UNSTOPPABLE: readonly Task[] = ['scan', 'restore']

export function TaskProgress({ task }: { task: Task }): ReactNode {
  const progress = useMessages((messages) => messages.progress[task])
  return (
    progress && (
      <span className="task">
        <span className="clip">{progress.label}</span>
        <progress aria-label={progress.label} value={progress.fraction ?? undefined} />
        {!UNSTOPPABLE.includes(task) && (
          <Button className="link" onClick={() => call('cancel', task)}>
            Cancel
          </Button>
        )}
      </span>
    )
  )
}
