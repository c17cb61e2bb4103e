import { useAction } from '../ui/use-action.ts'
import './export.css'
import { type ReactNode, useState } from 'react'
import { counted } from '../../shared/format.ts'
import { EXPORT_FORMATS, type ExportChoice, type ExportFormat } from '../../shared/preferences.ts'
import { call } from '../bridge.ts'
import { currentHistory, type OpenHistoryState } from '../history/store.ts'
import { closeDialog } from '../shell/layout.ts'
import { TaskProgress } from '../shell/TaskProgress.tsx'
import { Button } from '../ui/controls.tsx'
import { Dialog } from '../ui/Dialog.tsx'
import { ErrorNotice } from '../ui/notices.tsx'
import { useCall } from '../ui/use-call.ts'
import { BundleFacts } from './BundleFacts.tsx'
import { Saved, type SavedFile } from './Saved.tsx'

type Format = ExportFormat | 'bundle'
type Content = Omit<ExportChoice, 'format'>

const FORMATS: Record<Format, string> = {
  html: 'HTML: one offline page, for a bug report',
  md: 'Markdown: to paste into an issue',
  json: 'JSON: for a program',
  bundle: 'Bundle: an exact copy, for someone who has Backtrail',
}

function Tick({
  isOn,
  onChange,
  children,
}: {
  isOn: boolean
  onChange(isOn: boolean): void
  children: ReactNode
}): ReactNode {
  return (
    <label>
      <input type="checkbox" checked={isOn} onChange={({ target }) => onChange(target.checked)} />
      {children}
    </label>
  )
}

interface ContentProps {
  open: OpenHistoryState
  format: ExportFormat
  content: Content
  choose(change: Partial<Content>): void
}

function ContentChoices({ open: { range, cursor }, format, content, choose }: ContentProps): ReactNode {
  return (
    <fieldset>
      <legend>Content</legend>
      {range && (
        <Tick isOn={content.range !== undefined} onChange={(isOn) => choose({ range: isOn ? range : undefined })}>
          Only the selected range, of {counted(range.to - range.from + 1, 'step')}
        </Tick>
      )}
      {!content.range && (
        <Tick
          isOn={content.branch !== null}
          onChange={(isOn) => choose({ branch: isOn ? (cursor?.leaf ?? null) : null })}
        >
          Only the branch of the selected step
        </Tick>
      )}
      {format !== 'json' && (
        <Tick isOn={!content.withoutChildren} onChange={(isOn) => choose({ withoutChildren: !isOn })}>
          Include subagents
        </Tick>
      )}
      <Tick isOn={content.maskSecrets} onChange={(maskSecrets) => choose({ maskSecrets })}>
        Mask API keys, tokens, private keys and passwords in URLs
      </Tick>
    </fieldset>
  )
}

/** Returns null if the user cancels. */
async function write(key: string, format: Format, content: Content): Promise<SavedFile | null> {
  if (format === 'bundle') {
    const path = await call('saveBundle', key)
    return path === null ? null : { path, masked: null }
  }
  const saved = await call('exportHistory', key, { ...content, format })
  return saved && { ...saved, masked: content.maskSecrets ? saved.masked : null }
}

export function ExportDialog(): ReactNode {
  const [open] = useState(() => currentHistory() as OpenHistoryState)
  const [format, setFormat] = useState<Format>('html')
  const [content, setContent] = useState<Content>({ branch: null, range: open.range ?? undefined, maskSecrets: true })
  const [saved, setSaved] = useState<SavedFile | null>(null)
  const { isBusy, failure, run } = useAction()
  const [withUnchanged, setWithUnchanged] = useState(false)
  const bundle = useCall('planBundle', format === 'bundle' ? [open.info.key, withUnchanged] : null)
  // What is saved is the last plan, so it must be the one for the checkbox as it is now.
  const plan = bundle.isStale ? undefined : bundle.value
  const hasUnchanged = withUnchanged || Boolean(bundle.args?.[1] || bundle.value?.unchanged)
  const canSave = !isBusy && (format !== 'bundle' || plan !== undefined)

  async function save(): Promise<void> {
    if (canSave) await run(() => write(open.info.key, format, content).then(setSaved))
  }
  function cancel(): void {
    void call('cancel', 'export')
    closeDialog()
  }

  if (saved) return <Saved {...saved} />
  const footer = (
    <>
      <span className="fill">
        <TaskProgress task="export" />
      </span>
      <Button onClick={cancel}>Cancel</Button>
      <Button className="primary" data-focus disabled={!canSave} onClick={save}>
        Export…
      </Button>
    </>
  )
  return (
    <Dialog title="Export this history" footer={footer} onClose={cancel} onConfirm={save}>
      <ErrorNotice error={failure} />
      <fieldset className="stack padded choices" disabled={isBusy}>
        <fieldset>
          <legend>Format</legend>
          {([...EXPORT_FORMATS, 'bundle'] as const).map((each) => (
            <label key={each}>
              <input type="radio" name="format" checked={format === each} onChange={() => setFormat(each)} />
              {FORMATS[each]}
            </label>
          ))}
        </fieldset>
        {format === 'bundle' ? (
          <>
            {hasUnchanged && (
              <fieldset>
                <legend>Content</legend>
                <Tick isOn={withUnchanged} onChange={setWithUnchanged}>
                  Include the project’s unchanged files, but never ignored ones
                </Tick>
              </fieldset>
            )}
            <BundleFacts plan={plan} error={bundle.isStale ? undefined : bundle.error} />
          </>
        ) : (
          <ContentChoices
            open={open}
            format={format}
            content={content}
            choose={(change) => setContent({ ...content, ...change })}
          />
        )}
      </fieldset>
    </Dialog>
  )
}
