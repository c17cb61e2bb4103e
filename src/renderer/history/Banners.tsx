// The notices above a history, which stay visible wherever the cursor is.

import type { ReactNode } from 'react'
import { currentStop, runningNode } from '../../shared/liveness.ts'
import { show, useLayout } from '../app/layout.ts'
import { CommandButton } from '../commands/CommandButton.tsx'
import { KeptBanner } from '../keeping/KeptBanner.tsx'
import { NotesBanner } from '../notes/NotesBanner.tsx'
import { CoverageBanner } from '../recorder/coverage.tsx'
import { Button } from '../ui/controls.tsx'
import { Notice } from '../ui/notices.tsx'
import { useNow } from '../ui/use-now.ts'
import { useOpenEntry } from './entry.ts'
import { moveTo, useOpen } from './store.ts'

const STORE_CHANGES = {
  rewritten: 'This history was rewritten or cut short while it was open. This is what it holds now.',
  deleted: 'This history was deleted while it was open. Its graph is still shown, but its content cannot be read.',
}

function showNode(moment: string): Promise<void> {
  if (useLayout.getState().steps !== 'conversation') show({ inspector: 'detail' })
  return moveTo({ moment })
}

export function Banners(): ReactNode {
  const info = useOpen((open) => open.info)
  const entry = useOpenEntry()
  const { resume, storeChange, loaded } = info
  const { status, kept, bundle, waitingFor, doing } = entry
  const stop = currentStop(entry, info, Math.max(useNow(), entry.updatedAt ?? 0))
  const running = runningNode(entry, info)
  const stopNode = stop?.node
  const actions = (
    <>
      {stopNode && <Button onClick={() => showNode(stopNode)}>Show</Button>}
      {resume && !kept && !bundle && <CommandButton command="copyResume">Copy resume command</CommandButton>}
    </>
  )
  return (
    <div className="banners">
      {storeChange && (
        <Notice severity="warning" isAlert>
          {STORE_CHANGES[storeChange]}
        </Notice>
      )}
      <KeptBanner />
      <NotesBanner />
      <CoverageBanner />
      {waitingFor && (
        <section aria-label="Waiting for you">
          <Notice severity="warning" actions={running && <Button onClick={() => showNode(running)}>Show</Button>}>
            <div className="reason">
              <strong>Waiting for you ({waitingFor})</strong>
              {doing && `: ${doing}`}
            </div>
          </Notice>
        </section>
      )}
      {stop && loaded === 1 && (
        <section aria-label="Why it stopped">
          <Notice severity={status === 'failed' ? 'error' : 'warning'} actions={actions}>
            <div className="reason" title={stop.reason}>
              <strong>Why it stopped:</strong> {stop.reason}
            </div>
          </Notice>
        </section>
      )}
    </div>
  )
}
