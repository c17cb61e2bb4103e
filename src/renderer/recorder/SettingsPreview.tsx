// What switching the recorder does to the tools' own settings, shown before anything is written.

import type { ReactNode } from 'react'
import { counted } from '../../shared/format.ts'
import type { SettingsChange } from '../../shared/recording.ts'
import { call } from '../bridge.ts'
import { Diff } from '../content/Diff.tsx'
import { shortPath } from '../shell/preferences.ts'
import { Button } from '../ui/controls.tsx'
import { Dialog } from '../ui/Dialog.tsx'
import { ErrorNotice, Notice, Pending } from '../ui/notices.tsx'
import { Scroller } from '../ui/Scroller.tsx'
import { useAction } from '../ui/use-action.ts'
import { useCall } from '../ui/use-call.ts'

export interface RecorderToggle {
  isOn: boolean
  /** An empty list means every tool that is in use. */
  sources: string[]
}

function Change({ name, path, lines, refusal, notes }: SettingsChange): ReactNode {
  return (
    <article className="changed-file" aria-label={name}>
      <header className="bar">
        <strong>{name}</strong>
        <span className="minor clip">{shortPath(path)}</span>
      </header>
      {refusal && <Notice severity="error">{refusal}</Notice>}
      {notes.map((note) => (
        <Notice key={note}>{note}</Notice>
      ))}
      <Diff lines={lines} path={path} layout="unified" />
    </article>
  )
}

export function SettingsPreview({ isOn, sources, onDone }: RecorderToggle & { onDone(): void }): ReactNode {
  const { value: all, error } = useCall('planRecorder', [isOn, sources])
  const { isBusy, failure, run } = useAction()
  const changes = all?.filter(({ lines, refusal }) => lines.length > 0 || refusal)
  const canApply = changes?.every(({ refusal }) => !refusal)
  const apply = (): unknown => canApply && run(() => call('applyRecorder').then(onDone))
  const footer = (
    <>
      <span className="fill minor">
        {canApply && changes && `This changes ${counted(changes.length, 'file')}. Your other settings are not changed.`}
      </span>
      <Button data-focus onClick={onDone}>
        Cancel
      </Button>
      <Button className="primary" disabled={!canApply || isBusy} onClick={apply}>
        Turn {isOn ? 'on' : 'off'}
      </Button>
    </>
  )
  return (
    <Dialog
      title={`Turn the recorder ${isOn ? 'on' : 'off'}`}
      size="medium"
      footer={footer}
      onClose={onDone}
      onConfirm={apply}
    >
      <ErrorNotice error={failure} />
      <Scroller label="Changes to settings">
        {changes ? changes.map((change) => <Change key={change.source} {...change} />) : <Pending error={error} />}
      </Scroller>
    </Dialog>
  )
}
