import type { ReactNode } from 'react'
import { describeForgetting } from '../../shared/keeping.ts'
import { call } from '../bridge.ts'
import { closeHistory, currentHistory, reopenHistory } from '../history/store.ts'
import { useLibrary } from '../library/store.ts'
import { closeDialog } from '../shell/layout.ts'
import { showStatus } from '../shell/messages.ts'
import { Button } from '../ui/controls.tsx'
import { Dialog } from '../ui/Dialog.tsx'
import { Notice, Pending } from '../ui/notices.tsx'
import { useAction } from '../ui/use-action.ts'
import { useCall } from '../ui/use-call.ts'
import { noteKeepingChanged, useKeeping } from './store.ts'

/** Reopens or closes the open history, because it may use copies and recordings that were just removed. */
async function showWhatIsLeft(): Promise<void> {
  const key = currentHistory()?.info.key
  if (key !== undefined && useLibrary.getState().entries.has(key)) await reopenHistory()
  else closeHistory()
}

export function ForgetDialog(): ReactNode {
  const { key = '', title } = useKeeping(({ forgetting }) => forgetting) ?? {}
  const { value: plan, error } = useCall('planForget', [key])
  const { isBusy, failure, run } = useAction()

  async function forget(): Promise<void> {
    await call('forget', key).finally(noteKeepingChanged)
    closeDialog()
    showStatus(`Forgot “${title}”.`)
    await showWhatIsLeft()
  }
  const [removed, remains] = plan ? describeForgetting(plan) : []
  const footer = (
    <>
      <Button data-focus disabled={isBusy} onClick={closeDialog}>
        Cancel
      </Button>
      <Button className="danger" disabled={!plan || isBusy || failure !== undefined} onClick={() => run(forget)}>
        Forget permanently
      </Button>
    </>
  )
  return (
    <Dialog title={`Forget “${title}”?`} footer={footer} onClose={isBusy ? undefined : closeDialog}>
      {plan && failure === undefined ? (
        <div className="stack padded">
          <div>{removed}</div>
          <Notice severity={plan.remains === null ? 'warning' : 'info'}>{remains}</Notice>
        </div>
      ) : (
        <Pending error={failure ?? error} />
      )}
    </Dialog>
  )
}
