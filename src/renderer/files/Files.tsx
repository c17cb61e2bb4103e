import { menuOf } from '../commands/run.ts'
import { useSettledCursor } from '../history/scrubbing.ts'
import { MenuButton } from '../ui/Menu.tsx'
import { useCall } from '../ui/use-call.ts'
import './files.css'
import { type ReactNode, useEffect } from 'react'
import type { FileEntry } from '../../shared/views.ts'
import { CommandButton } from '../commands/CommandButton.tsx'
import { useOpen } from '../history/store.ts'
import { sourceName } from '../library/store.ts'
import { RecorderOffer } from '../recorder/coverage.tsx'
import { Segmented } from '../ui/controls.tsx'
import { Empty, Pending } from '../ui/notices.tsx'
import { FilePane } from './FilePane.tsx'
import { FileTree } from './FileTree.tsx'
import { useFiles, useSide } from './store.ts'

const SIDES = [
  ['before', 'Before'],
  ['after', 'After'],
] as const

/** An ignored file often holds secrets, so it is shown only when the user picks it. */
function fileToShow(entries: readonly FileEntry[], last: string | null): string | undefined {
  const own = entries.filter(({ harness, isIgnored }) => !harness && !isIgnored)
  const changed = own.filter(({ change }) => change)
  const present = own.filter(({ exists }) => exists)
  const choices = [changed, present].find((some) => some.length > 0) ?? own
  return (choices.find(({ path }) => path === last) ?? choices.find(({ exists }) => exists) ?? choices[0])?.path
}

export function Files(): ReactNode {
  const { key, revision } = useOpen(({ info }) => info)
  const source = useOpen(({ entry }) => entry.source)
  const caveat = useOpen(({ info }) => info.files?.caveat)
  const { path: last, isPinned } = useFiles()
  const wantedSide = useSide()
  const wantedNode = useSettledCursor().node.id
  const listing = useCall('files', caveat === undefined ? null : [key, wantedNode, wantedSide], revision)
  const { value: entries, error } = listing
  // The listing lags the cursor while it moves, and the file that is shown must belong to it.
  const node = listing.args?.[1] ?? wantedNode
  const side = listing.args?.[2] ?? wantedSide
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
        <CommandButton command="restoreSnapshot">Restore to here…</CommandButton>
        {path !== undefined && <CommandButton command="restoreFile" />}
        <MenuButton
          label="More for these files"
          groups={() => menuOf([['markBase', 'clearBase', 'compare', 'compareDisk']])}
        />
      </div>
      <div className={entries?.length ? 'side-by-side' : 'column'}>
        {entries && entries.length > 0 && (
          <div className="column">
            <FileTree
              id="steps"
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
            <Empty
              title={
                entries.some(({ isIgnored }) => isIgnored)
                  ? 'Pick a file to see it'
                  : `No project file is known ${side} this step`
              }
            />
          ) : (
            <FilePane node={node} side={side} path={path} />
          )}
        </div>
      </div>
      {entries?.some(({ origin }) => origin === null) && <RecorderOffer />}
      <details className="caveat">
        <summary className="clip">What {sourceName(source)} does not record</summary>
        {caveat}
      </details>
    </>
  )
}
