// The top of the Detail tab: the buttons to restore, revert and compare a node, and the files that it changed.
import type { ReactNode } from 'react'
import type { ChangeList } from '../../shared/changes.ts'
import { counted } from '../../shared/format.ts'
import type { ShownNode } from '../../shared/views.ts'
import { CommandButton } from '../commands/CommandButton.tsx'
import { useFiles } from '../files/store.ts'
import { useOpen } from '../history/store.ts'
import { PutBack } from '../restore/PutBack.tsx'
import { Button } from '../ui/controls.tsx'
import { FileSection } from './FileSection.tsx'
import { LineCounts } from './LineCounts.tsx'
import { showChanges } from './store.ts'

const EXCERPT_LINES = 30

/** Returns the files whose diffs the Detail tab shows. A prompt shows none, so that its text comes first. */
export function shownFiles(node: ShownNode, list: ChangeList | undefined): ChangeList['files'] {
  return list && node.kind !== 'prompt' ? list.files.slice(0, Math.min(list.counts.files, list.first?.length ?? 0)) : []
}

export function StepChanges({ node, list }: { node: ShownNode; list: ChangeList | undefined }): ReactNode {
  const hasFiles = useOpen(({ info }) => info.files !== null)
  const hasBase = useFiles(({ base }) => base !== null && base.node.id !== node.id)
  const isTurn = node.kind === 'prompt'
  const changed = list?.counts.files ?? 0
  const canRevert = list ? list.files.some(({ place }) => place !== 'harness') : isTurn || Boolean(node.edits)
  const canReview = canRevert || Boolean(list?.counts.hasBlindSpots)
  const files = shownFiles(node, list)
  const review = (): void => showChanges(isTurn ? 'turn' : 'step')
  if (!hasFiles && !canReview) return null
  return (
    <>
      <div className="step-actions">
        {hasFiles && <CommandButton command="restoreStep">Restore…</CommandButton>}
        {canRevert && (
          <CommandButton command={isTurn ? 'revertTurn' : 'revertStep'}>Revert{isTurn && ' turn'}…</CommandButton>
        )}
        {hasFiles && <CommandButton command={hasBase ? 'compare' : 'compareDisk'}>Compare…</CommandButton>}
        <span className="fill" />
        {canReview && (
          <Button className="link" aria-label="Review the changes" onClick={review}>
            {list && (changed > 0 || list.counts.hasBlindSpots) ? <LineCounts counts={list.counts} /> : 'Changes'}
          </Button>
        )}
      </div>
      {files.map((file, index) => (
        <FileSection
          key={file.path}
          scope={{ of: 'node', node: node.id }}
          file={file}
          changes={list?.first?.[index]}
          layout="unified"
          maxLines={EXCERPT_LINES}
        >
          {hasFiles && (
            <PutBack node={node.id} files={file.from === undefined ? [file.path] : [file.path, file.from]} />
          )}
        </FileSection>
      ))}
      {files.length > 0 && changed > files.length && (
        <div>
          <Button className="link" onClick={review}>
            And {counted(changed - files.length, 'more file')}
          </Button>
        </div>
      )}
    </>
  )
}
