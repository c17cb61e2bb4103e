// What the model saw at a step, and how that differs from what the step's commit would have sent.
import { type ReactNode, useMemo, useState } from 'react'
import { diffTexts } from '../../shared/diff.ts'
import type { ModelRequest, ReplayResult } from '../../shared/model.ts'
import { DiffView } from '../content/DiffView.tsx'
import { Output } from '../content/Output.tsx'
import { currentHistory } from '../history/store.ts'
import { closeDialog } from '../shell/layout.ts'
import { Segmented } from '../ui/controls.tsx'
import { Dialog } from '../ui/Dialog.tsx'
import { keyed } from '../ui/keyed.ts'
import { Empty, Notice, Pending } from '../ui/notices.tsx'
import { Scroller } from '../ui/Scroller.tsx'
import { useCall } from '../ui/use-call.ts'

const EXCERPT_LINES = 14
const DIFF_MS = 2000
const REPLAY_MESSAGES: Record<ReplayResult, string> = {
  match: 'The request matches the one rebuilt from this step’s commit.',
  differs: 'The request differs from the one rebuilt from this step’s commit.',
  unavailable: 'The request cannot be rebuilt from a commit.',
}

export function ReplayNotice({
  result,
  reason,
  actions,
}: {
  result: ReplayResult
  reason?: string
  actions?: ReactNode
}): ReactNode {
  return (
    <Notice severity={result === 'differs' ? 'warning' : 'info'} actions={actions}>
      {REPLAY_MESSAGES[result]} {reason}
    </Notice>
  )
}

function partsOf({ model, system, messages }: ModelRequest): ModelRequest['messages'] {
  return [{ role: 'model', text: model ?? '(not recorded)' }, { role: 'system', text: system }, ...messages]
}

function asText(request: ModelRequest): string {
  return partsOf(request)
    .map(({ role, text }) => `[${role}]\n${text}\n`)
    .join('\n')
}

export function RequestDialog(): ReactNode {
  const [open] = useState(currentHistory)
  const { value: replay, error } = useCall('replay', open?.cursor ? [open.info.key, open.cursor.node.id] : null)
  const [view, setView] = useState<'difference' | 'request'>('difference')
  const diff = useMemo(
    () =>
      replay?.result === 'differs' && replay.rebuilt && replay.recorded
        ? diffTexts(asText(replay.rebuilt), asText(replay.recorded), DIFF_MS)
        : null,
    [replay],
  )
  const request = replay?.recorded ?? replay?.rebuilt
  const views = [
    ['difference', 'Rebuilt → sent'],
    ['request', 'As sent'],
  ] as const
  return (
    <Dialog title="What the model saw" size="large" onClose={closeDialog}>
      {replay && (
        <ReplayNotice
          {...replay}
          actions={
            diff && <Segmented label="View" value={view} options={views} onChange={(picked) => setView(picked)} />
          }
        />
      )}
      <Scroller label="Request" data-focus>
        {replay === undefined ? (
          <Pending error={error} />
        ) : diff && view === 'difference' ? (
          <DiffView diff={diff} path="" layout="unified" />
        ) : request ? (
          <div className="stack padded">
            {keyed(partsOf(request)).map(([key, { role, text }]) => (
              <div key={key}>
                <h3 className="diagnostic-title">{role}</h3>
                <Output text={text} maxLines={EXCERPT_LINES} />
              </div>
            ))}
          </div>
        ) : (
          <Empty title="No request is recorded for this step" />
        )}
      </Scroller>
    </Dialog>
  )
}
