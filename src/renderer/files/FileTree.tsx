import { type ReactNode, useMemo, useState } from 'react'
import type { CommandId } from '../../shared/commands.ts'
import type { FileEntry } from '../../shared/views.ts'
import { menuOf } from '../commands/run.ts'
import { openMenu } from '../ui/Menu.tsx'
import { toggled } from '../ui/sets.ts'
import { foldOnArrow, Twisty } from '../ui/Twisty.tsx'
import { clampIndex, type RowView, VirtualList } from '../ui/VirtualList.tsx'
import { certaintyOf } from './certainty.ts'
import { type TreeRow, treeRows } from './tree-rows.ts'

const FILE_ROW_HEIGHT = 24

function viewOf({ name, depth, isOpen, file, holdsChange }: TreeRow): RowView {
  const content = (
    <>
      <Twisty depth={depth} isOpen={isOpen} />
      <span className={`fill clip ${file ? (file.exists || !file.origin ? '' : 'gone') : 'muted'}`}>{name}</span>
      {file?.change ? (
        <span className={`change ${file.change}`}>{file.change}</span>
      ) : (
        file?.origin && !file.exists && <span className="minor">absent</span>
      )}
      {holdsChange && !isOpen && <span className="minor">changed</span>}
      {file && (
        <span className={`minor origin ${file.doubt?.isLikely ? 'interrupted' : ''}`} data-tooltip={file.doubt?.reason}>
          {certaintyOf(file)}
        </span>
      )}
    </>
  )
  return { content, title: file?.path, aria: { 'aria-level': depth + 1, 'aria-expanded': isOpen } }
}

interface Props {
  id: string
  files: readonly FileEntry[]
  path: string | undefined
  menu?: CommandId[]
  onPick(path: string): void
}

export function FileTree({ id, files, path, menu, onPick }: Props): ReactNode {
  const [toggledIds, setToggledIds] = useState<ReadonlySet<string>>(new Set())
  const [folder, setFolder] = useState<{ id: string; from: string | undefined }>()
  const rows = useMemo(() => treeRows(files, toggledIds), [files, toggledIds])
  const activeId = folder && folder.from === path ? folder.id : path
  const active = rows.findIndex((row) => row.id === activeId)

  function moveTo(row: TreeRow | undefined): void {
    setFolder(row && !row.file ? { id: row.id, from: path } : undefined)
    if (row?.file) onPick(row.file.path)
  }
  function pick(row: TreeRow | undefined): void {
    moveTo(row)
    if (row && !row.file) setToggledIds(toggled(toggledIds, row.id))
  }
  return (
    <VirtualList
      id={id}
      kind="tree"
      label="Files"
      count={rows.length}
      active={active}
      rowHeight={FILE_ROW_HEIGHT}
      row={(index) => viewOf(rows[index] as TreeRow)}
      onMove={(by) => moveTo(rows[clampIndex(active + by, rows.length)])}
      onPick={(index) => pick(rows[index])}
      onEnter={() => pick(rows[active])}
      onKeyDown={(event) => foldOnArrow(event, rows[active]?.isOpen, () => pick(rows[active]))}
      onMenu={(index, anchor) => {
        moveTo(rows[index])
        if (menu && rows[index]?.file) openMenu(anchor, menuOf([menu]))
      }}
    />
  )
}
