import './export.css'
import { type ReactNode, useState } from 'react'
import { messageOf } from '../../shared/errors.ts'
import { counted } from '../../shared/format.ts'
import { EXPORT_FORMATS, type ExportChoice, type Exported, type ExportFormat } from '../../shared/preferences.ts'
import { closeDialog } from '../app/layout.ts'
import { shortPath } from '../app/preferences.ts'
import { TaskProgress } from '../app/TaskProgress.tsx'
import { call } from '../bridge.ts'
import { currentHistory } from '../history/store.ts'
import { Button } from '../ui/controls.tsx'
import { Dialog } from '../ui/Dialog.tsx'
import { Notice } from '../ui/notes.tsx'

const FORMATS: Record<ExportFormat, string> = {
  html: 'HTML: one offline page, for a bug report',
  md: 'Markdown: to paste into an issue',
  json: 'JSON: for a program',
}

function Saved({ path, masked, wasMasking }: Exported & { wasMasking: boolean }): ReactNode {
  const done = (
    <Button className="primary" data-focus onClick={closeDialog}>
      Done
    </Button>
  )
  return (
    <Dialog title="Exported" footer={done} onClose={closeDialog}>
      <div className="stack padded">
        <pre>{shortPath(path)}</pre>
        <Notice severity={wasMasking ? 'info' : 'warning'}>
          {wasMasking
            ? `Masked ${counted(masked, 'secret')}. Masking knows only common formats, so`
            : 'Secrets were not masked, so'}{' '}
          read the file before you share it.
        </Notice>
      </div>
    </Dialog>
  )
}

export function ExportDialog(): ReactNode {
  const [open] = useState(currentHistory)
  const [choice, setChoice] = useState<ExportChoice>({ format: 'html', branch: null, maskSecrets: true })
  const [outcome, setOutcome] = useState<{ isBusy?: boolean; saved?: Exported | null; failure?: string }>({})
  const choose = (change: Partial<ExportChoice>): void => setChoice({ ...choice, ...change })

  async function save(): Promise<void> {
    if (!open || outcome.isBusy) return
    setOutcome({ isBusy: true })
    setOutcome(
      await call('exportHistory', open.info.key, choice).then(
        (saved) => ({ saved }),
        (error: unknown) => ({ failure: messageOf(error) }),
      ),
    )
  }
  function cancel(): void {
    void call('cancel', 'export')
    closeDialog()
  }

  if (outcome.saved) return <Saved {...outcome.saved} wasMasking={choice.maskSecrets} />
  const footer = (
    <>
      <span className="fill">
        <TaskProgress task="export" />
      </span>
      <Button onClick={cancel}>Cancel</Button>
      <Button className="primary" data-focus disabled={outcome.isBusy} onClick={save}>
        Export…
      </Button>
    </>
  )
  return (
    <Dialog title="Export this history" footer={footer} onClose={cancel} onConfirm={save}>
      {outcome.failure && (
        <Notice severity="error" isAlert>
          {outcome.failure}
        </Notice>
      )}
      <fieldset className="stack padded choices" disabled={outcome.isBusy}>
        <fieldset>
          <legend>Format</legend>
          {EXPORT_FORMATS.map((format) => (
            <label key={format}>
              <input
                type="radio"
                name="format"
                checked={choice.format === format}
                onChange={() => choose({ format })}
              />
              {FORMATS[format]}
            </label>
          ))}
        </fieldset>
        <fieldset>
          <legend>Content</legend>
          <label>
            <input
              type="checkbox"
              checked={choice.branch !== null}
              onChange={({ target }) => choose({ branch: target.checked ? (open?.cursor?.leaf ?? null) : null })}
            />
            Only the branch that the cursor is on
          </label>
          <label>
            <input
              type="checkbox"
              checked={choice.maskSecrets}
              onChange={({ target }) => choose({ maskSecrets: target.checked })}
            />
            Mask API keys, tokens, private keys and passwords in URLs
          </label>
        </fieldset>
      </fieldset>
    </Dialog>
  )
}
