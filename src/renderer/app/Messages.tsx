// Shows the failures and confirmations that belong to no single view.
import { X } from 'lucide-react'
import type { ReactNode } from 'react'
import { createPortal } from 'react-dom'
import { hideStatus, useMessages } from '../shell/messages.ts'
import { Button, IconButton } from '../ui/controls.tsx'
import { ErrorNotice } from '../ui/notices.tsx'
import { useOpenDialogs } from '../ui/open-dialogs.ts'

/** A modal dialog covers the page and makes it inert, so a message that it caused is shown inside it. */
function InDialog({ dialog, children }: { dialog: HTMLElement | undefined; children: ReactNode }): ReactNode {
  const slot = useOpenDialogs((open) => open.find((each) => each === dialog))
  return slot ? createPortal(children, slot) : children
}

export function FailureMessage(): ReactNode {
  const failure = useMessages((messages) => messages.failure)
  const dialog = useMessages((messages) => messages.failureDialog)
  const dismiss = <IconButton icon={X} label="Dismiss" onClick={() => useMessages.setState({ failure: null })} />
  return (
    <InDialog dialog={dialog}>
      <ErrorNotice error={failure ?? undefined} actions={dismiss} />
    </InDialog>
  )
}

/** A confirmation that appears over the bottom of the window for a few seconds. */
export function StatusMessage(): ReactNode {
  const status = useMessages((messages) => messages.status)
  const action = useMessages((messages) => messages.action)
  const dialog = useMessages((messages) => messages.statusDialog)
  function runAction(): void {
    hideStatus()
    action?.run()
  }
  // The status element stays mounted, because screen readers announce only changes to one that is already there.
  return (
    <InDialog dialog={status === null ? undefined : dialog}>
      <div className={`status-message ${status ? 'is-shown' : ''}`}>
        <span role="status">{status}</span>
        {action && (
          <>
            <Button className="link fixed" onClick={runAction}>
              {action.label}
            </Button>
            <IconButton icon={X} label="Hide this message" onClick={hideStatus} />
          </>
        )}
      </div>
    </InDialog>
  )
}
