import type { ReactNode } from 'react'
import { useMessages } from '../shell/messages.ts'
import { Button } from '../ui/controls.tsx'

/** A confirmation that appears over the bottom of the window for a few seconds. */
export function StatusMessage(): ReactNode {
  const status = useMessages((messages) => messages.status)
  const action = useMessages((messages) => messages.action)
  function runAction(): void {
    useMessages.setState({ status: null, action: undefined })
    action?.run()
  }
  // The status element stays mounted, because screen readers announce only changes to one that is already there.
  return (
    <div className={`status-message ${status ? 'is-shown' : ''}`}>
      <span role="status">{status}</span>
      {action && (
        <Button className="link" onClick={runAction}>
          {action.label}
        </Button>
      )}
    </div>
  )
}
