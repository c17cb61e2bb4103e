import { type ReactNode, useDeferredValue, useLayoutEffect, useRef, useState } from 'react'
import { isFailedCommand } from '../../shared/bisecting.ts'
import { toolFailed } from '../../shared/diagnostics.ts'
import type { Block } from '../../shared/model.ts'
import { StepChanges, shownFiles } from '../changes/StepChanges.tsx'
import { CommandButton } from '../commands/CommandButton.tsx'
import { STEP_MENU } from '../commands/menus.ts'
import { menuOf } from '../commands/run.ts'
import { Blocks } from '../content/Blocks.tsx'
import { EditsAreShown } from '../content/CallContent.tsx'
import { StepActivityContext } from '../content/ToolCall.tsx'
import { GreenToRed } from '../findings/GreenToRed.tsx'
import { StepMarks } from '../findings/marks.tsx'
import { CommitMarks } from '../git/marks.tsx'
import { useOpenEntry, useRunning } from '../history/entry.ts'
import { useFind } from '../history/find.ts'
import { KIND_NAMES } from '../history/kind-names.ts'
import { Marks } from '../history/Marks.tsx'
import { useSettledCursor } from '../history/scrubbing.ts'
import { openChild, useOpen } from '../history/store.ts'
import { useMatchHighlights } from '../history/use-match-highlights.ts'
import { relativeOf } from '../library/store.ts'
import { useLayout } from '../shell/layout.ts'
import { Button } from '../ui/controls.tsx'
import { MenuButton } from '../ui/Menu.tsx'
import { Notice, Pending } from '../ui/notices.tsx'
import { Scroller } from '../ui/Scroller.tsx'
import { SameSnapshotLinks } from './SameSnapshotLinks.tsx'
import { StepActions } from './StepActions.tsx'
import { StepDetails } from './StepDetails.tsx'
import { StopDetails } from './StopDetails.tsx'
import { type NodeDetail, useDetail } from './use-detail.ts'

function isPlainEdit(block: Block): boolean {
  if (block.type !== 'tool' || block.kind === 'mcp' || block.command !== undefined) return false
  return Boolean(block.edits?.length) && block.output !== null && !block.stderr && !block.declined && !toolFailed(block)
}

function NodeView({
  content,
  changes,
  isWhole,
  onWhole,
}: NodeDetail & { isWhole: boolean; onWhole(): void }): ReactNode {
  const { node, body, clipped, sameSnapshot } = content
  const { stop } = useOpen(({ info }) => info)
  const entry = useOpenEntry()
  const activity = useRunning().at(node.id)
  // The Conversation tab already shows the content, so it is repeated here only when the user asks for all of a long
  // text.
  const isShownInConversation = useLayout(({ view }) => view === 'conversation') && !isWhole
  const isLabelRepeated = !node.tools?.length && body.blocks.some(({ type }) => type === 'text' || type === 'note')
  const showsAllFiles = Boolean(changes?.counts.files) && shownFiles(node, changes).length === changes?.counts.files
  // An edit that went well says nothing that its diff does not, unless it holds a match of the find bar.
  const isFinding = useFind(({ pattern }) => pattern !== null)
  const folded = showsAllFiles && !isFinding ? body.blocks.filter(isPlainEdit) : []
  const unlinked = node.children?.filter(
    (child) => !body.blocks.some((block) => block.type === 'tool' && block.child === child),
  )
  return (
    <div className="stack padded">
      <div className="node-title">
        <h2 className={`clip ${activity ? '' : node.outcome}`} data-tooltip={node.label}>
          {isLabelRepeated ? (node.outcome === 'failed' ? 'Error' : KIND_NAMES[node.kind]) : node.label}
        </h2>
        <CommitMarks node={node.id} />
        <StepMarks node={node} />
        <Marks node={node} />
        <span className="fill" />
        <MenuButton label="More for this step" groups={() => menuOf(STEP_MENU)} />
      </div>
      <StepActions node={node} changes={changes} />
      <GreenToRed node={node} />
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
            <Blocks blocks={body.blocks.filter((block) => !folded.includes(block))} />
          </StepActivityContext>
        </EditsAreShown>
      )}
      {body.blocks.some(isFailedCommand) && (
        <div>
          <CommandButton command="bisect" className="link" />
        </div>
      )}
      {stop?.node === node.id && entry.status !== 'running' && <StopDetails stop={stop} blocks={body.blocks} />}
      {unlinked?.map((child) => (
        <div key={child}>
          <Button className="link" onClick={() => openChild(child)}>
            Open the subagent: {relativeOf(entry, child)?.title ?? child}
          </Button>
        </div>
      ))}
      <StepDetails content={content} calls={folded} />
    </div>
  )
}

export function Step(): ReactNode {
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
    <Scroller ref={pane} id="inspector" label="Step">
      {detail ? (
        <NodeView key={shownId} {...detail} isWhole={wholeOf === shownId} onWhole={() => setWholeOf(shownId)} />
      ) : (
        <Pending error={answer.error} />
      )}
    </Scroller>
  )
}
