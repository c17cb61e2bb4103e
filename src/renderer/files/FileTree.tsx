import { type ReactNode, useMemo } from 'react'
import type { CommandId } from '../../shared/commands.ts'
import type { FileEntry } from '../../shared/views.ts'
import { menuOf } from '../commands/run.ts'
import { FileList, useFileRows } from '../paths/FileList.tsx'
import { pathMenu } from '../paths/path-menu.ts'
import type { TreeRow } from '../paths/tree-rows.ts'
import type { RowView } from '../ui/VirtualList.tsx'
import { DoubtMark } from './DoubtMark.tsx'

const FILE_ROW_HEIGHT = 24

function folderView({ name, isOpen, files, path }: TreeRow<FileEntry>): ReactNode {
  return (
    <>
      <span className="fill clip muted">{name}</span>
      {!isOpen && files.some(({ change }) => change) && <span className="change modified">changed</span>}
      {path === undefined && <span className="count">{files.length}</span>}
    </>
  )
}

function fileView(name: string, { exists, origin, change, doubt }: FileEntry): ReactNode {
  const isGone = origin !== null && !exists
  return (
    <>
      <span className={`fill clip ${isGone ? 'gone' : ''}`}>{name}</span>
      {origin === null && <span className="minor">content unknown</span>}
      {doubt?.isLikely && <DoubtMark doubt={doubt} />}
      {change ? (
        <span className={`change ${change}`}>{change}</span>
      ) : (
        isGone && <span className="minor">does not exist</span>
      )}
    </>
  )
}

const viewOf = (row: TreeRow<FileEntry>): RowView => ({
  content: row.file ? fileView(row.name, row.file) : folderView(row),
})

interface Props {
  id: string
  files: readonly FileEntry[]
  path: string | undefined
  /** Commands for a file's menu, which act on the selected file. */
  menu?: CommandId[]
  onPick(path: string): void
}

export function FileTree({ id, files, path, menu = [], onPick }: Props): ReactNode {
  const groups = useMemo(
    () => [
      { files: files.filter(({ harness, isIgnored }) => !harness && !isIgnored) },
      { files: files.filter(({ harness, isIgnored }) => !harness && isIgnored), foldedAs: 'Ignored files' },
      { files: files.filter(({ harness }) => harness), foldedAs: 'The agent’s internal files' },
    ],
    [files],
  )
  return (
    <FileList
      id={id}
      label="Files"
      list={useFileRows(groups, true)}
      path={path}
      rowHeight={FILE_ROW_HEIGHT}
      view={viewOf}
      menu={({ file }, own) => [...pathMenu({ path: own }, !file), ...(file ? menuOf([menu]) : [])]}
      onPick={(file) => onPick(file.path)}
    />
  )
}
