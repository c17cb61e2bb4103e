// The files that differ between two states, beside the diff of the selected one.
import { type ReactNode, useEffect, useState } from 'react'
import type { FileDiff } from '../../shared/diff.ts'
import type { FileEntry } from '../../shared/views.ts'
import { DiffView } from '../content/DiffView.tsx'
import { Location } from '../content/Location.tsx'
import { focusSoon } from '../ui/focus.ts'
import { Empty, Pending } from '../ui/notices.tsx'
import { Scroller } from '../ui/Scroller.tsx'
import { FileTree } from './FileTree.tsx'

interface SelectedFile {
  /** Undefined if only the agent's internal files differ, and none of them is selected. */
  path: string | undefined
  /** The user asked for this file's diff although it is very large. */
  isForced: boolean
  select(path: string): void
  force(): void
}

export function useSelectedFile(files: readonly FileEntry[] | undefined): SelectedFile {
  const [picked, select] = useState<string>()
  const [forcedPath, setForcedPath] = useState<string>()
  const path = (files?.find((file) => file.path === picked) ?? files?.find(({ harness }) => !harness))?.path
  return { path, isForced: forcedPath === path, select, force: () => setForcedPath(path) }
}

interface Props {
  files: readonly FileEntry[]
  selected: SelectedFile
  /** The last diff that arrived. Its `path` is that of the previous file until the selected one's is ready. */
  diff: { path: string | undefined; value?: FileDiff; error?: string }
  /** Fetches a file's lines on the old side, so that folded context can be expanded. */
  loadSource?(path: string): Promise<string[]>
}

export function ComparedFiles({ files, selected, diff: { path, value, error }, loadSource }: Props): ReactNode {
  useEffect(() => focusSoon('compared'), [])
  return (
    <div className="side-by-side">
      <div className="column">
        <FileTree id="compared" files={files} path={selected.path} onPick={selected.select} />
      </div>
      <div className="column">
        <div className="bar">{path !== undefined && <Location file={path} target={{ path }} />}</div>
        <Scroller key={path} label="Diff">
          {selected.path === undefined ? (
            <Empty title="Only the agent’s internal files differ" />
          ) : value && path !== undefined ? (
            <DiffView
              diff={value}
              path={path}
              target={{ path }}
              loadSource={loadSource && (() => loadSource(path))}
              onShowAnyway={selected.isForced ? undefined : selected.force}
            />
          ) : (
            <Pending error={error} />
          )}
        </Scroller>
      </div>
    </div>
  )
}
