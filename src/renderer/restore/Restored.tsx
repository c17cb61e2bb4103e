import type { ReactNode } from 'react'
import { counted } from '../../shared/format.ts'
import type { PlannedFile } from '../../shared/restore.ts'
import { copy, showStatus } from '../app/messages.ts'
import { shortPath } from '../app/preferences.ts'
import type { Result } from '../bridge.ts'
import { Output } from '../content/Output.tsx'
import { Button } from '../ui/controls.tsx'
import { Dialog } from '../ui/Dialog.tsx'
import { Notice } from '../ui/notices.tsx'
import { Scroller } from '../ui/Scroller.tsx'
import { preview } from './store.ts'

const MOST_LISTED = 10

export function Restored({
  result: { id, changed, followUp, notDone = [] },
  verb,
  files,
}: {
  result: Result<'applyPlan'>
  verb: string
  /** The files that were ticked. */
  files: readonly PlannedFile[]
}): ReactNode {
  const done = `${verb} ${counted(changed.length, 'file')}`
  const title =
    notDone.length > 0 ? `${done}, ${notDone.length} not done` : changed.length > 0 ? done : 'Nothing needed to change'
  const marked = files.filter(({ conflicts }) => conflicts?.some(({ resolution }) => resolution === 'markers'))
  const undo = id === null ? undefined : (): void => preview({ action: 'undo', restore: id })
  function close(): void {
    preview(null)
    if (undo) showStatus(`${title}.`, { label: 'Undo', run: undo })
  }
  const footer = (
    <>
      {undo && <Button onClick={undo}>Undo…</Button>}
      <Button className="primary" data-focus onClick={close}>
        Done
      </Button>
    </>
  )
  return (
    <Dialog title={title} footer={footer} onClose={close}>
      <Scroller label="Result" className="stack padded">
        {changed.length > 0 ? (
          <Output text={changed.map(shortPath).join('\n')} maxLines={MOST_LISTED} />
        ) : (
          notDone.length === 0 && 'The disk already holds these files.'
        )}
        {marked.length > 0 && (
          <Notice severity="warning">Conflict markers are in {marked.map(({ path }) => path).join(', ')}.</Notice>
        )}
        {notDone.length > 0 && (
          <>
            <h3>Not done</h3>
            <Output text={notDone.map(({ path, reason }) => `${path}: ${reason}`).join('\n')} maxLines={MOST_LISTED} />
          </>
        )}
        {followUp.map((command) => (
          <div key={command} className="resume">
            <span className="minor">Next, run</span>
            <code className="fill">{command}</code>
            <Button onClick={() => copy(command, 'the command')}>Copy</Button>
          </div>
        ))}
      </Scroller>
    </Dialog>
  )
}
