// The files that a step changed, at the top of the Step tab.
import { type ReactNode, useEffect, useState } from 'react'
import type { ChangeList } from '../../shared/changes.ts'
import { counted } from '../../shared/format.ts'
import type { ShownNode } from '../../shared/views.ts'
import { useOpen } from '../history/store.ts'
import { previewRestore } from '../restore/store.ts'
import { Button } from '../ui/controls.tsx'
import { FileSection } from './FileSection.tsx'
import { LineCounts } from './LineCounts.tsx'
import { showChanges, useReverted } from './store.ts'

const EXCERPT_LINES = 30
const REST_MS = 200

/** Returns the files whose diffs the Step tab shows. A prompt shows none, so that its text comes first. */
export function shownFiles(node: ShownNode, list: ChangeList | undefined): ChangeList['files'] {
  return list && node.kind !== 'prompt' ? list.files.slice(0, Math.min(list.counts.files, list.first?.length ?? 0)) : []
}

export function StepChanges({ node, list }: { node: ShownNode; list: ChangeList | undefined }): ReactNode {
  const files = shownFiles(node, list)
  const scope = { of: 'node', node: node.id } as const
  // Reading the disk waits until the cursor rests, so that scrubbing asks for nothing more.
  const [hasRested, setRested] = useState(false)
  useEffect(() => {
    const timer = setTimeout(() => setRested(true), REST_MS)
    return () => clearTimeout(timer)
  }, [])
  const reverted = useReverted(files.length > 0 && hasRested ? scope : undefined)
  const canRestore = useOpen(({ info }) => info.files !== null)
  const restore = (path: string): void => previewRestore({ moment: node.id, side: 'after', files: [path] })
  const unshown = (list?.counts.files ?? 0) - files.length
  return (
    <>
      {files.map((file, index) => (
        <FileSection
          key={file.path}
          scope={scope}
          reverted={reverted.get(file.path)}
          actions={canRestore ? [{ label: 'Restore this file…', run: () => restore(file.path) }] : []}
          file={file}
          changes={list?.first?.[index]}
          layout="unified"
          maxLines={EXCERPT_LINES}
          isReadOnly
        />
      ))}
      {list && (unshown > 0 || list.counts.hasBlindSpots) && (
        <div>
          <Button className="link" onClick={() => showChanges(node.kind === 'prompt' ? 'turn' : 'step')}>
            {files.length > 0 && unshown > 0 ? (
              `And ${counted(unshown, 'more file')}`
            ) : list.counts.files === 0 ? (
              'Its effect on files is not recorded'
            ) : (
              <LineCounts counts={list.counts} />
            )}
          </Button>
        </div>
      )}
    </>
  )
}
