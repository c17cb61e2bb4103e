import { type ReactNode, useDeferredValue, useLayoutEffect, useRef, useState } from 'react'
import { durationOf, formatDuration, formatTime } from '../../shared/format.ts'
import type { Field } from '../../shared/model.ts'
import { describeSpend } from '../../shared/usage.ts'
import type { NodeContent } from '../../shared/views.ts'
import { show, useLayout } from '../app/layout.ts'
import { StepChanges, shownFiles } from '../changes/StepChanges.tsx'
import { Blocks } from '../content/Blocks.tsx'
import { EditsAreShown } from '../content/CallContent.tsx'
import { keyed } from '../content/keyed.ts'
import { StepActivityContext } from '../content/ToolCall.tsx'
import { useOpenEntry, useRunning } from '../history/entry.ts'
import { KIND_NAMES } from '../history/kind-names.ts'
import { Marks } from '../history/Marks.tsx'
import { useSettledCursor } from '../history/scrubbing.ts'
import { openChild, useOpen } from '../history/store.ts'
import { relativeOf } from '../library/store.ts'
import { useFind } from '../search/find.ts'
import { useMatchHighlights } from '../search/use-match-highlights.ts'
import { Button } from '../ui/controls.tsx'
import { Notice, Pending } from '../ui/notices.tsx'
import { Scroller } from '../ui/Scroller.tsx'
import { useCall } from '../ui/use-call.ts'
import { ReplayNotice } from './RequestDialog.tsx'
import { SameSnapshotLinks } from './SameSnapshotLinks.tsx'
import { StopDetails } from './StopDetails.tsx'
import { type NodeDetail, useDetail } from './use-detail.ts'

function fieldsOf({ node, body, spend }: NodeContent): Field[] {
  const duration = durationOf(node)
  const own = {
    Time: node.time === null ? undefined : formatTime(node.time),
    Took: duration === null ? undefined : formatDuration(duration),
    Context: node.contextTokens ? `${node.contextTokens.toLocaleString('en-US')} tokens` : undefined,
    [node.kind === 'prompt' ? 'Cost of the turn' : 'Cost']: spend && describeSpend(spend),
    Node: node.id,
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
        actions={<Button onClick={() => show({ dialog: 'request' })}>What the model saw</Button>}
      />
    )
  )
}

function NodeView({
  content,
  changes,
  isWhole,
  onWhole,
}: NodeDetail & { isWhole: boolean; onWhole(): void }): ReactNode {
  const { node, body, clipped, sameSnapshot } = content
  const { stop, canReplay } = useOpen(({ info }) => info)
  const entry = useOpenEntry()
  const activity = useRunning().at(node.id)
  // The Conversation tab already shows the content, so it is repeated here only when the user asks for all of a long
  // text.
  const isShownInConversation = useLayout(({ steps }) => steps === 'conversation') && !isWhole
  const isLabelRepeated = !node.tools?.length && body.blocks.some(({ type }) => type === 'text')
  const showsAllFiles = Boolean(changes?.counts.files) && shownFiles(node, changes).length === changes?.counts.files
  const unlinked = node.children?.filter(
    (child) => !body.blocks.some((block) => block.type === 'tool' && block.child === child),
  )
  return (
    <div className="stack padded">
      <div className="node-title">
        <h2 className={`clip ${activity ? '' : node.outcome}`} title={node.label}>
          {isLabelRepeated ? KIND_NAMES[node.kind] : node.label}
        </h2>
        <Marks node={node} />
      </div>
      {stop?.node === node.id && entry.status !== 'running' && <StopDetails stop={stop} blocks={body.blocks} />}
      {sameSnapshot && <SameSnapshotLinks {...sameSnapshot} />}
      <StepChanges node={node} list={changes} />
      {clipped && (
        <Notice actions={<Button onClick={onWhole}>Show all</Button>}>
          The middle of some very long text is left out.
        </Notice>
      )}
      {!isShownInConversation && (
        <EditsAreShown value={showsAllFiles}>
          <StepActivityContext value={activity}>
            <Blocks blocks={body.blocks} />
          </StepActivityContext>
        </EditsAreShown>
      )}
      {unlinked?.map((child) => (
        <div key={child}>
          <Button className="link" onClick={() => openChild(child)}>
            Open the child agent: {relativeOf(entry, child)?.title ?? child}
          </Button>
        </div>
      ))}
      {canReplay && node.kind === 'step' && <Request node={node.id} />}
      <dl className="fields">
        {keyed(fieldsOf(content)).map(([key, { name, value }]) => (
          <div key={key}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
    </div>
  )
}

export function Detail(): ReactNode {
  const { node, row } = useSettledCursor()
  const [wholeOf, setWholeOf] = useState<string>()
  // A node with a find match is loaded in full, because the match may be in the part that would be truncated.
  const hasMatch = useFind(({ matches }) => matches?.has(row) ?? false)
  const answer = useDetail(node, hasMatch || wholeOf === node.id)
  const detail = useDeferredValue(answer.detail)
  const shownId = detail?.content.node.id
  const pane = useRef<HTMLElement>(null)
  useLayoutEffect(() => {
    if (shownId) pane.current?.scrollTo(0, 0)
  }, [shownId])
  useMatchHighlights(pane, shownId)
  return (
    <Scroller ref={pane} id="inspector" label="Detail of the step">
      {detail ? (
        <NodeView key={shownId} {...detail} isWhole={wholeOf === shownId} onWhole={() => setWholeOf(shownId)} />
      ) : (
        <Pending error={answer.error} />
      )}
    </Scroller>
  )
}
