import type { ReactNode } from 'react'
import { counted, formatTime } from '../../shared/format.ts'
import type { PastRestore } from '../../shared/restore.ts'
import { closeDialog } from '../shell/layout.ts'
import { shortPath } from '../shell/preferences.ts'
import { Button } from '../ui/controls.tsx'
import { Dialog } from '../ui/Dialog.tsx'
import { Empty, Notice, Pending } from '../ui/notices.tsx'
import { Scroller } from '../ui/Scroller.tsx'
import { useCall } from '../ui/use-call.ts'
import { preview, useWrites } from './store.ts'
import { isUndo } from './undo-order.ts'

function PastRow({ id, title, time, root, files, state }: PastRestore): ReactNode {
  const isRedo = state !== 'unfinished' && isUndo({ title })
  return (
    <article className="bar past">
      <div className="fill">
        <div className="clip" data-tooltip={title}>
          {title}
        </div>
        <div className="minor clip">
          {[formatTime(time), counted(files, 'file'), root && shortPath(root)].filter(Boolean).join(' · ')}
        </div>
      </div>
      {state !== 'done' && <span className={`badge ${state === 'unfinished' ? 'warning' : ''}`}>{state}</span>}
      {state === 'unfinished' && <Button onClick={() => preview({ action: 'finish', restore: id })}>Finish…</Button>}
      <Button onClick={() => preview({ action: isRedo ? 'redo' : 'undo', restore: id })}>
        {state === 'unfinished' ? 'Roll back…' : isRedo ? 'Redo…' : 'Undo…'}
      </Button>
    </article>
  )
}

/** The section of Settings that lists every restore. */
export function PastRestores(): ReactNode {
  const { value: past, error } = useCall('pastRestores', [], useWrites())
  return (
    <Scroller label="Restores" className="column">
      {!past && <Pending error={error} />}
      {past?.length === 0 && (
        <Empty title="Nothing has been restored">Each restore will be listed here, and can be undone.</Empty>
      )}
      {past?.map((restore) => (
        <PastRow key={restore.id} {...restore} />
      ))}
    </Scroller>
  )
}

/** Shown at launch if a restore was cut off, as by a power cut. */
export function InterruptedRestores(): ReactNode {
  const unfinished = useCall('pastRestores', []).value?.filter(({ state }) => state === 'unfinished')
  return (
    <Dialog title="Interrupted restore" size="medium" onClose={closeDialog}>
      <Notice severity="warning" isAlert>
        A restore was interrupted, so some of its files may be old and others new. None is damaged. Roll it back, or
        finish it.
      </Notice>
      <Scroller label="Restores" data-focus>
        {unfinished?.map((restore) => (
          <PastRow key={restore.id} {...restore} />
        ))}
      </Scroller>
    </Dialog>
  )
}
