// Lists every file that any history changed. This is how the user reaches a deleted file, which cannot be dropped on
// the window.

import { type ReactNode, useMemo, useState } from 'react'
import type { ChangedPath } from '../../shared/file-log.ts'
import { counted } from '../../shared/format.ts'
import { Location } from '../content/Location.tsx'
import { showLog } from '../history/pages.ts'
import { ageOf } from '../library/age.ts'
import { useLibraryVersion } from '../library/use-library-version.ts'
import { pathMenu } from '../paths/path-menu.ts'
import { matcherOf } from '../paths/tree-rows.ts'
import { PageHeader } from '../shell/PageHeader.tsx'
import { baseName, shortPath } from '../shell/preferences.ts'
import { Segmented } from '../ui/controls.tsx'
import { focusSoon } from '../ui/focus.ts'
import { openMenu } from '../ui/Menu.tsx'
import { Empty, Pending } from '../ui/notices.tsx'
import { useCall } from '../ui/use-call.ts'
import { clampIndex, type RowView, VirtualList } from '../ui/VirtualList.tsx'
import { useLog } from './store.ts'

const KINDS = [
  ['all', 'All'],
  ['deleted', 'Deleted'],
] as const

function viewOf({ file, changes, time, isDeleted }: ChangedPath): RowView {
  const name = baseName(file)
  const content = (
    <>
      <span className="clip file-title">{name}</span>
      {isDeleted && <span className="badge deleted">deleted</span>}
      <Location file={file.slice(0, -name.length - 1)} />
      <span className="fill" />
      <span className="minor">{counted(changes, 'change')}</span>
      <span className="minor log-age">{ageOf(time)}</span>
    </>
  )
  return { content, title: file }
}

export function ChangedFiles(): ReactNode {
  const { value: all, error } = useCall('changedPaths', [], useLibraryVersion())
  const filter = useLog((log) => log.filter)
  const [kind, setKind] = useState<(typeof KINDS)[number][0]>('all')
  const [moved, setMoved] = useState(0)
  const files = useMemo(() => {
    const matches = matcherOf(filter)
    const isNamed = (file: string): boolean => matches(`${file} ${shortPath(file)}`)
    return all?.filter(({ file, isDeleted }) => (kind === 'all' || isDeleted) && (filter === '' || isNamed(file))) ?? []
  }, [all, filter, kind])
  const active = clampIndex(moved, files.length)
  function open(index: number): void {
    const path = files[index]?.file
    if (path !== undefined) showLog({ path })
  }

  return (
    <div className="column">
      <PageHeader title="History of a file">
        <span>Pick a file that an agent changed, or drop one on the window.</span>
      </PageHeader>
      <div className="bar">
        <input
          id="changed-files-filter"
          className="fill"
          type="search"
          aria-label="Filter the files"
          placeholder="Filter by any part of the path"
          value={filter}
          onChange={({ target }) => {
            useLog.setState({ filter: target.value })
            setMoved(0)
          }}
          onKeyDown={({ key, nativeEvent }) => {
            if (key === 'Enter' && !nativeEvent.isComposing) open(active)
            if (key === 'ArrowDown') focusSoon('changed-files')
          }}
        />
        <Segmented label="Which files" value={kind} options={KINDS} onChange={(next) => setKind(next)} />
        {all && <span className="minor">{counted(files.length, 'file')}</span>}
      </div>
      {!all ? (
        <Pending error={error} />
      ) : files.length === 0 ? (
        <Empty title={all.length > 0 ? 'No changed file matches' : 'No history has changed a file'} />
      ) : (
        <VirtualList
          id="changed-files"
          label="Files that agents changed"
          count={files.length}
          active={active}
          row={(index) => viewOf(files[index] as ChangedPath)}
          onMove={(by) => setMoved(clampIndex(active + by, files.length))}
          onPick={open}
          onMenu={(index, anchor) => {
            setMoved(index)
            openMenu(anchor, pathMenu({ path: (files[index] as ChangedPath).file }))
          }}
          onEnter={() => open(active)}
        />
      )}
    </div>
  )
}
