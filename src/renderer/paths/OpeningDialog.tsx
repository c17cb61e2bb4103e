// Says why a file could not be opened, and offers to choose an editor or a folder.
import type { ReactNode } from 'react'
import { call } from '../bridge.ts'
import { baseName } from '../shell/preferences.ts'
import { Button } from '../ui/controls.tsx'
import { Dialog } from '../ui/Dialog.tsx'
import { EditorChoice } from './EditorChoice.tsx'
import { openOutside, showHistoryOf, useFailedOpening } from './path-menu.ts'

const ADVICE = {
  editor: 'You can change this later in Settings.',
  folder: 'Choose the folder that holds this project now. Backtrail remembers it for this history.',
  file: 'The file’s history shows its recorded versions, and can restore one.',
}

const close = (): void => useFailedOpening.setState(null, true)

export function OpeningDialog(): ReactNode {
  const failed = useFailedOpening()
  if (!failed) return null
  const { how, target, needs, reason, canChooseFolder } = failed
  const { key } = target
  const retry = (): Promise<void> => openOutside(how, target)
  const footer = (
    <>
      <Button onClick={close}>Cancel</Button>
      {key !== undefined && canChooseFolder && (
        <Button
          className={needs === 'folder' ? 'primary' : undefined}
          onClick={async () => (await call('chooseFolder', key)) !== null && retry()}
        >
          {needs === 'folder' ? 'Choose a folder…' : 'Choose another folder…'}
        </Button>
      )}
      {needs !== 'editor' && (
        <Button className={needs === 'file' ? 'primary' : undefined} onClick={() => showHistoryOf(target)}>
          Show its history
        </Button>
      )}
    </>
  )
  return (
    <Dialog
      title={`${how === 'revealFile' ? 'Reveal' : 'Open'} ${baseName(target.path)}`}
      footer={footer}
      onClose={close}
    >
      <div className="stack padded opening">
        <span role="alert">{reason}</span>
        {needs === 'editor' && <EditorChoice onChosen={retry} />}
        {(needs !== 'folder' || canChooseFolder) && <span className="muted">{ADVICE[needs]}</span>}
      </div>
    </Dialog>
  )
}
