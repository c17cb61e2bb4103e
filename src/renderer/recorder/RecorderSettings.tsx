// Shows the recorder's status, with switches to turn it on and off.

import { create } from 'zustand'
import { useAction } from '../ui/use-action.ts'
import './recorder.css'
import { type FormEvent, type ReactNode, useState } from 'react'
import { counted, formatBytes, formatTime } from '../../shared/format.ts'
import type { RecorderLimits, ToolStatus } from '../../shared/recording.ts'
import { call } from '../bridge.ts'
import { shortPath } from '../shell/preferences.ts'
import { Button, Switch } from '../ui/controls.tsx'
import { Dialog } from '../ui/Dialog.tsx'
import { ErrorNotice, Notice, Pending, Warnings } from '../ui/notices.tsx'
import { Scroller } from '../ui/Scroller.tsx'
import { useCall } from '../ui/use-call.ts'
import { type RecorderToggle, SettingsPreview } from './SettingsPreview.tsx'

function ToolRow({ tool, onSwitch }: { tool: ToolStatus; onSwitch(switching: RecorderToggle): void }): ReactNode {
  const { source, name, isOn, isPresent, lastWorked, lastGap, notes } = tool
  const state = isOn ? 'No snapshot yet' : isPresent ? 'Off' : 'Not used on this computer'
  return (
    <li>
      <div className="recorder-row">
        <Switch label={name} isOn={isOn} onChange={() => onSwitch({ isOn: !isOn, sources: [source] })} />
        <span className="minor">{isOn && lastWorked ? `Last snapshot ${formatTime(lastWorked)}` : state}</span>
      </div>
      {isOn && lastGap && (
        <Notice severity="warning">
          No snapshot of {shortPath(lastGap.project)} at {formatTime(lastGap.time)}. {lastGap.reason}
        </Notice>
      )}
      <Warnings texts={notes} />
    </li>
  )
}

function ToolChoice({
  tools,
  onPick,
  onCancel,
}: {
  tools: ToolStatus[]
  onPick(source: string): void
  onCancel(): void
}): ReactNode {
  return (
    <Dialog
      title="Which agent do you want to record?"
      footer={<Button onClick={onCancel}>Cancel</Button>}
      onClose={onCancel}
    >
      <div className="stack padded">
        <p className="muted">
          Backtrail found none of these agents on this computer. Choose one, and it is recorded from its first session.
        </p>
        {tools.map(({ source, name }) => (
          <Button key={source} onClick={() => onPick(source)}>
            {name}
          </Button>
        ))}
      </div>
    </Dialog>
  )
}

/** The limits that are typed but not saved. They are kept while the user looks at something else. */
const useTypedLimits = create<FormData | null>(() => null)

function Limits({ limits, onSaved }: { limits: RecorderLimits; onSaved(): void }): ReactNode {
  const typed = useTypedLimits()
  const { failure, run } = useAction()
  const onType = (form: FormData | null): void => useTypedLimits.setState(form, true)
  const shown = (name: keyof RecorderLimits): string => String(typed?.get(name) ?? limits[name])
  async function save(event: FormEvent<HTMLFormElement>): Promise<void> {
    event.preventDefault()
    const form = new FormData(event.currentTarget)
    const days = Number(form.get('days'))
    const gigabytes = Number(form.get('gigabytes'))
    await run(async () => {
      await call('setRecorderLimits', { days, gigabytes })
      onType(null)
      onSaved()
    })
  }
  return (
    <form className="limits" onChange={({ currentTarget }) => onType(new FormData(currentTarget))} onSubmit={save}>
      Delete recordings after
      <input type="number" name="days" aria-label="Days" min={1} required defaultValue={shown('days')} />
      days, or when they exceed
      <input
        type="number"
        name="gigabytes"
        aria-label="Gigabytes"
        min={0.001}
        step="any"
        required
        defaultValue={shown('gigabytes')}
      />
      GB.
      {typed && <button type="submit">Save, and delete recordings over the limits</button>}
      <ErrorNotice error={failure} />
    </form>
  )
}

export function RecorderSettings(): ReactNode {
  const [version, setVersion] = useState(0)
  const [switching, setSwitching] = useState<RecorderToggle | null>(null)
  const { value: status, error } = useCall('recorderStatus', [], version)
  function refresh(): void {
    setSwitching(null)
    setVersion(version + 1)
  }
  if (!status) return <Pending error={error} />
  const isOn = status.tools.some((tool) => tool.isOn)
  const needsChoice = switching?.isOn && switching.sources.length === 0 && !status.tools.some((tool) => tool.isPresent)
  return (
    <Scroller label="Recorder" className="settings-form recorder">
      <Switch
        label="Record what agents do to files"
        isOn={isOn}
        onChange={() => setSwitching({ isOn: !isOn, sources: [] })}
      />
      <p className="muted">
        Backtrail takes a snapshot of the project around each tool call that can write, so you can also revert what a
        shell command did. It works with this window closed, and writes nothing in the project.
      </p>
      <ul aria-label="Tools">
        {status.tools.map((tool) => (
          <ToolRow key={tool.source} tool={tool} onSwitch={setSwitching} />
        ))}
      </ul>
      <p className="muted">
        Start any other agent with <code>backtrail record run -- COMMAND</code>.
      </p>
      <p>
        {status.snapshots === 0 && status.bytes === 0
          ? 'Nothing is recorded yet.'
          : `${counted(status.snapshots, 'snapshot')} of ${counted(status.projects, 'project')}, in ${formatBytes(status.bytes)}.`}
      </p>
      <Limits limits={status.limits} onSaved={refresh} />
      {needsChoice ? (
        <ToolChoice
          tools={status.tools}
          onPick={(source) => setSwitching({ isOn: true, sources: [source] })}
          onCancel={refresh}
        />
      ) : (
        switching && <SettingsPreview {...switching} onDone={refresh} />
      )}
    </Scroller>
  )
}
