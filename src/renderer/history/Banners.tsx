// What must be known about a history wherever the cursor is.
import type { ReactNode } from 'react'
import { show } from '../app/layout.ts'
import { CommandButton } from '../commands/CommandButton.tsx'
import { KeptBanner } from '../keeping/KeptBanner.tsx'
import { NotesBanner } from '../notes/NotesBanner.tsx'
import { CoverageBanner } from '../recorder/coverage.tsx'
import { Button } from '../ui/controls.tsx'
import { Notice } from '../ui/notes.tsx'
import { useOpenEntry } from './entry.ts'
import { moveTo, useOpen } from './store.ts'

const STORE_CHANGES = {
  rewritten: 'This history was rewritten or cut short while it was open. This is what it holds now.',
  deleted: 'This history was deleted while it was open. Its graph is still shown, but its content cannot be read.',
}

function showEvidence(moment: string): Promise<void> {
  show({ inspector: 'detail' })
  return moveTo({ moment })
}

export function Banners(): ReactNode {
  const { stop, resume, storeChange, loaded } = useOpen(({ info }) => info)
  const { status, kept, bundle } = useOpenEntry()
  const stopNode = stop?.node
  const actions = (
    <>
      {stopNode && <Button onClick={() => showEvidence(stopNode)}>Show</Button>}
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
      {stop && status !== 'running' && loaded === 1 && (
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
