import './files.css'
import { GitCompare, HardDrive } from 'lucide-react'
import { type ReactNode, useEffect } from 'react'
import type { FileEntry, Side } from '../../shared/views.ts'
import { CommandButton, CommandIcon } from '../commands/CommandButton.tsx'
import { useOpen } from '../history/store.ts'
import { sourceName } from '../library/store.ts'
import { RecorderOffer } from '../recorder/coverage.tsx'
import { PutBack } from '../restore/PutBack.tsx'
import { Segmented } from '../ui/controls.tsx'
import { Empty, Pending } from '../ui/notices.tsx'
import { FilePane } from './FilePane.tsx'
import { FileTree } from './FileTree.tsx'
import { useFiles, useSide } from './store.ts'

const SIDES = [
  ['before', 'Before'],
  ['after', 'After'],
] as const

interface Props {
  /** The files at `node` and `side`, which lag the cursor while it moves. */
  entries: FileEntry[] | undefined
  node: string
  side: Side
  error: string | undefined
}

function fileToShow(entries: readonly FileEntry[], last: string | null): string | undefined {
  const own = entries.filter(({ harness }) => !harness)
  const changed = own.filter(({ change }) => change)
  const present = own.filter(({ exists }) => exists)
  const choices = [changed, present].find((some) => some.length > 0) ?? own
  return (choices.find(({ path }) => path === last) ?? choices.find(({ exists }) => exists) ?? choices[0])?.path
}

export function Files({ entries, node, side, error }: Props): ReactNode {
  const source = useOpen(({ entry }) => entry.source)
  const caveat = useOpen(({ info }) => info.files?.caveat)
  const { path: last, isPinned, base } = useFiles()
  const wantedSide = useSide()
  const path = isPinned && last !== null ? last : fileToShow(entries ?? [], last)
  useEffect(() => {
    if (path !== undefined) useFiles.setState({ path })
  }, [path])

  if (caveat === undefined) {
    return (
      <>
        <Empty title="No files are recorded">
          {sourceName(source)} keeps no snapshot of this history’s files, so there is nothing to show or restore. Edits
          appear as tool calls in the conversation.
        </Empty>
        <RecorderOffer />
      </>
    )
  }
  return (
    <>
      <div className="bar">
        <Segmented
          label="Files before or after the step"
          value={wantedSide}
          options={SIDES}
          onChange={(picked) => useFiles.setState({ side: picked })}
        />
        <span className="fill" />
        <CommandIcon command={base ? 'compare' : 'markBase'} icon={GitCompare} aria-pressed={base !== null} />
        <CommandIcon command="compareDisk" icon={HardDrive} />
        <CommandButton command="restoreSnapshot">Restore all…</CommandButton>
      </div>
      <div className="files-body">
        <div className="files">
          {entries && entries.length > 0 && (
            <div className="file-tree">
              <FileTree
                id="inspector"
                files={entries}
                path={path}
                menu={['restoreFile', 'blame']}
                onPick={(picked) => useFiles.setState({ path: picked, isPinned: true })}
              />
            </div>
          )}
          <div className="column">
            {!entries ? (
              <Pending error={error} />
            ) : path === undefined ? (
              <Empty title={`No project file is known ${side} this step`} />
            ) : (
              <>
                <FilePane node={node} side={side} path={path} />
                <PutBack node={node} files={[path]} />
              </>
            )}
          </div>
        </div>
      </div>
      {entries?.some(({ origin }) => origin === null) && <RecorderOffer />}
      <details className="caveat">
        <summary className="clip">What {sourceName(source)} cannot know</summary>
        {caveat}
      </details>
    </>
  )
}
