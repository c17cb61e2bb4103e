// A step's times, tokens, ids and raw record. They are folded, and stay as the user leaves them from step to step.

import type { ReactNode } from 'react'
import { durationOf, formatDuration, formatTime } from '../../shared/format.ts'
import type { Block, Field } from '../../shared/model.ts'
import type { SwitchName } from '../../shared/preferences.ts'
import { describeSpend } from '../../shared/usage.ts'
import type { NodeContent } from '../../shared/views.ts'
import { Blocks } from '../content/Blocks.tsx'
import { EditsAreShown } from '../content/CallContent.tsx'
import { useOpen } from '../history/store.ts'
import { openDialog } from '../shell/layout.ts'
import { setSwitch, useSwitch } from '../shell/preferences.ts'
import { Button } from '../ui/controls.tsx'
import { Fields } from '../ui/Fields.tsx'
import { useCall } from '../ui/use-call.ts'
import { Raw } from './Raw.tsx'
import { ReplayNotice } from './RequestDialog.tsx'

function fieldsOf({ node, body, spend }: NodeContent): Field[] {
  const duration = durationOf(node)
  const own = {
    Time: node.time === null ? undefined : formatTime(node.time),
    Took: duration === null ? undefined : formatDuration(duration),
    Context: node.contextTokens ? `${node.contextTokens.toLocaleString('en-US')} tokens` : undefined,
    [node.kind === 'prompt' ? 'Cost of the turn' : 'Cost']: spend && describeSpend(spend),
    Id: node.id,
  }
  const isNew = (name: string): boolean => !body.fields.some((field) => field.name === name)
  return [
    ...body.fields,
    ...Object.entries(own).flatMap(([name, value]) => (value && isNew(name) ? { name, value } : [])),
  ]
}

function Request({ node }: { node: string }): ReactNode {
  const { key, revision } = useOpen(({ info }) => info)
  const result = useCall('replayMarks', [key, [node]], revision).value?.[node]
  return (
    result && (
      <ReplayNotice
        result={result}
        actions={<Button onClick={() => openDialog('request')}>What the model saw</Button>}
      />
    )
  )
}

function Disclosure({ name, label, children }: { name: SwitchName; label: string; children: ReactNode }): ReactNode {
  const isOpen = useSwitch(name)
  return (
    <details open={isOpen}>
      {/* biome-ignore lint/a11y/noStaticElementInteractions: a summary is a button */}
      <summary
        id={name}
        onClick={(event) => {
          event.preventDefault()
          setSwitch(name, !isOpen)
        }}
      >
        {label}
      </summary>
      {isOpen && <div className="stack">{children}</div>}
    </details>
  )
}

/** `calls` are the step's calls that are not shown above. */
export function StepDetails({ content, calls }: { content: NodeContent; calls: Block[] }): ReactNode {
  const canReplay = useOpen(({ info }) => info.canReplay)
  return (
    <div className="stack step-details">
      {canReplay && content.node.kind === 'step' && <Request node={content.node.id} />}
      <Disclosure name="details" label="Details">
        <EditsAreShown value>
          <Blocks blocks={calls} />
        </EditsAreShown>
        <Fields fields={fieldsOf(content)} />
        <Disclosure name="raw" label="Raw record">
          <Raw node={content.node.id} />
        </Disclosure>
      </Disclosure>
    </div>
  )
}
