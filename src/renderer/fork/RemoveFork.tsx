import { type ReactNode, useState } from 'react'
import { losesWork } from '../../shared/fork.ts'
import { shortHash } from '../../shared/format.ts'
import { call } from '../bridge.ts'
import { showStatus } from '../shell/messages.ts'
import { shortPath } from '../shell/preferences.ts'
import { Button } from '../ui/controls.tsx'
import { Dialog } from '../ui/Dialog.tsx'
import { ErrorNotice, Notice, Pending } from '../ui/notices.tsx'
import { Scroller } from '../ui/Scroller.tsx'
import { useAction } from '../ui/use-action.ts'
import { useCall } from '../ui/use-call.ts'
import { closeFork, noteForksChanged } from './store.ts'

const MOST_LISTED = 200

export function RemoveFork({ id }: { id: string }): ReactNode {
  const { isBusy, failure, run } = useAction()
  const [tries, setTries] = useState(0)
  const { value: plan, error, isStale } = useCall('planForkRemoval', [id], tries)
  async function remove(): Promise<void> {
    try {
      await call('removeFork', id)
    } catch (cause) {
      // The folder may have changed since the plan was made.
      setTries(tries + 1)
      throw cause
    }
    noteForksChanged()
    closeFork()
    showStatus(`Removed ${shortPath(plan?.folder ?? '')}.`)
  }
  const isLoss = plan !== undefined && losesWork(plan)
  const { unsaved = [], branch, detachedAt } = plan ?? {}
  const footer = (
    <>
      <Button data-focus disabled={isBusy} onClick={closeFork}>
        Cancel
      </Button>
      <Button
        className={isLoss ? 'danger' : 'primary'}
        disabled={!plan || isStale || isBusy}
        onClick={() => run(remove)}
      >
        {isLoss ? 'Delete the folder and this work' : 'Delete the folder'}
      </Button>
    </>
  )
  return (
    <Dialog title="Remove the fork?" footer={footer} onClose={isBusy ? undefined : closeFork}>
      <ErrorNotice error={failure} />
      {!plan ? (
        <Pending error={error} />
      ) : (
        <Scroller label="What is removed" className="stack padded">
          <div className="wraps">
            This deletes <code>{shortPath(plan.folder)}</code>.{' '}
            {branch &&
              `The branch “${branch.name}” ${branch.isKept ? 'is kept' : 'has no new commits, and is deleted too'}. `}
            The sessions that ran there stay.
          </div>
          {detachedAt && (
            <Notice severity="warning">
              It is on a detached HEAD at {shortHash(detachedAt)}, which may be on no branch.
            </Notice>
          )}
          {unsaved.length > 0 && (
            <>
              <Notice severity="warning">This work is not committed. Deleting it cannot be undone.</Notice>
              <pre>{[...unsaved.slice(0, MOST_LISTED), ...(unsaved.length > MOST_LISTED ? ['…'] : [])].join('\n')}</pre>
            </>
          )}
        </Scroller>
      )}
    </Dialog>
  )
}
