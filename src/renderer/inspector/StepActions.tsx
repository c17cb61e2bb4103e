// The two ways to write files back from a step.
import type { ReactNode } from 'react'
import type { ChangeList } from '../../shared/changes.ts'
import type { ShownNode } from '../../shared/views.ts'
import { CommandButton } from '../commands/CommandButton.tsx'
import { useOpen } from '../history/store.ts'

export function StepActions({ node, changes }: { node: ShownNode; changes: ChangeList | undefined }): ReactNode {
  const hasFiles = useOpen(({ info }) => info.files !== null)
  const isTurn = node.kind === 'prompt'
  const canRevert = changes ? changes.files.some(({ place }) => place !== 'harness') : isTurn || Boolean(node.edits)
  if (!hasFiles && !canRevert) return null
  return (
    <div className="step-actions">
      {hasFiles && (
        <CommandButton
          command="restoreSnapshot"
          data-tooltip={`Put the files as they were ${isTurn ? 'before this prompt' : 'after this step'}. You see a plan first. (Shift+R)`}
        />
      )}
      {canRevert && (
        <CommandButton
          command={isTurn ? 'revertTurn' : 'revertStep'}
          data-tooltip={`Take out what this ${isTurn ? 'turn' : 'step'} changed, and keep later work. You see a plan first. (${isTurn ? 'Shift+' : ''}Z)`}
        >
          Revert{isTurn && ' turn'}…
        </CommandButton>
      )}
    </div>
  )
}
