import type { ReactNode } from 'react'
import { counted } from '../../shared/format.ts'
import { call } from '../bridge.ts'
import { closeDialog } from '../shell/layout.ts'
import { shortPath } from '../shell/preferences.ts'
import { Button } from '../ui/controls.tsx'
import { Dialog } from '../ui/Dialog.tsx'
import { Notice } from '../ui/notices.tsx'

export interface SavedFile {
  path: string
  /** The number of secrets that were masked, or null if masking was off. */
  masked: number | null
}

export function Saved({ path, masked }: SavedFile): ReactNode {
  const done = (
    <>
      {!path.endsWith('.backtrail') && <Button onClick={() => call('showSaved', 'open')}>Open</Button>}
      <Button onClick={() => call('showSaved', 'reveal')}>Reveal</Button>
      <Button className="primary" data-focus onClick={closeDialog}>
        Done
      </Button>
    </>
  )
  return (
    <Dialog title="Exported" footer={done} onClose={closeDialog}>
      <div className="stack padded">
        <pre>{shortPath(path)}</pre>
        <Notice severity={masked === null ? 'warning' : 'info'}>
          {masked === null
            ? 'Secrets were not masked, so'
            : `Masked ${counted(masked, 'secret')}. Masking finds only common formats, so`}{' '}
          read the file before you share it.
        </Notice>
      </div>
    </Dialog>
  )
}
