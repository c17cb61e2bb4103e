import { type ReactNode, useState } from 'react'
import { describeLeftAlone, type RestorePlan } from '../../shared/restore.ts'
import type { Result } from '../bridge.ts'
import { Output } from '../content/Output.tsx'
import { copy, showStatus } from '../shell/messages.ts'
import { shortPath } from '../shell/preferences.ts'
import { Button } from '../ui/controls.tsx'
import { Dialog } from '../ui/Dialog.tsx'
import { keyed } from '../ui/keyed.ts'
import { Notice } from '../ui/notices.tsx'
import { Scroller } from '../ui/Scroller.tsx'
import { describeEffect } from './effect.ts'
import { preview } from './store.ts'
import { isUndo } from './undo-order.ts'

const MOST_LISTED = 10
const MOST_REASONS = 6

function Reasons({ title, lines }: { title: string; lines: readonly string[] }): ReactNode {
  const [isUnfolded, setUnfolded] = useState(false)
  if (lines.length === 0) return null
  return (
    <>
      <h3>{title}</h3>
      <ul className="left-alone" aria-label={title}>
        {keyed(isUnfolded ? lines : lines.slice(0, MOST_REASONS)).map(([key, line]) => (
          <li key={key}>{line}</li>
        ))}
      </ul>
      {!isUnfolded && lines.length > MOST_REASONS && (
        <div>
          <Button className="link" onClick={() => setUnfolded(true)}>
            Show {(lines.length - MOST_REASONS).toLocaleString('en-US')} more
          </Button>
        </div>
      )}
    </>
  )
}

export function Restored({
  result: { id, changed, followUp, notDone = [] },
  plan,
  ticked,
}: {
  result: Result<'applyPlan'>
  plan: RestorePlan
  ticked: ReadonlySet<string>
}): ReactNode {
  const written = new Set(changed)
  const writtenFiles = plan.files.filter(({ path, target }) => ticked.has(path) && written.has(target))
  const done = describeEffect(writtenFiles, 'done') || 'Changed no file'
  const title =
    notDone.length > 0 ? `${done}, ${notDone.length} not done` : changed.length > 0 ? done : 'Nothing needed to change'
  const marked = plan.files.filter(
    ({ path, conflicts }) => ticked.has(path) && conflicts?.some(({ resolution }) => resolution === 'markers'),
  )
  // A file that is listed as not done is not listed again.
  const leftAlone = describeLeftAlone(plan, new Set([...ticked, ...notDone.map(({ path }) => path)]))
  const [action, label] = isUndo(plan) ? (['redo', 'Redo'] as const) : (['undo', 'Undo'] as const)
  const undo = id === null ? undefined : (): void => preview({ action, restore: id })
  function close(): void {
    preview(null)
    if (undo) showStatus(`${title}.`, { label, run: undo })
  }
  const footer = (
    <>
      {undo && <Button onClick={undo}>{label}…</Button>}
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
          notDone.length === 0 && 'The files on disk already have this content.'
        )}
        {marked.length > 0 && (
          <Notice severity="warning">Conflict markers are in {marked.map(({ path }) => path).join(', ')}.</Notice>
        )}
        <Reasons title="Not done" lines={notDone.map(({ path, reason }) => `${path}: ${reason}`)} />
        <Reasons title="Not put back" lines={leftAlone} />
        {followUp.map((command) => (
          <div key={command} className="follow-up">
            <span className="minor">Next, run</span>
            <code className="fill">{command}</code>
            <Button onClick={() => copy(command, 'the command')}>Copy</Button>
          </div>
        ))}
      </Scroller>
    </Dialog>
  )
}
