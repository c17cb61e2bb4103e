// A list of files with a filter, folders and each path's menu. Files, Changes, comparisons and plans all use it.
import './paths.css'
import { type ReactNode, useMemo, useState } from 'react'
import type { Heading } from '../../shared/views.ts'
import { focusSoon } from '../ui/focus.ts'
import { type MenuGroups, openMenu } from '../ui/Menu.tsx'
import { Empty } from '../ui/notices.tsx'
import { type RowLayout, unequalRows } from '../ui/row-layout.ts'
import { toggled } from '../ui/sets.ts'
import { foldOnArrow, Twisty } from '../ui/Twisty.tsx'
import { clampIndex, ROW_HEIGHT, type RowView, VirtualList } from '../ui/VirtualList.tsx'
import { pathMenu } from './path-menu.ts'
import { type FileGroup, type TreeRow, treeRows, type WithPath } from './tree-rows.ts'

/** A list of up to this many files is quicker to read without folders or a filter. */
export const MOST_IN_PLAIN_LIST = 8

const NONE: ReadonlySet<string> = new Set()

export interface FileRows<File> {
  rows: TreeRow<File>[]
  headings: Heading[]
  /** The files that match the filter in the order of their rows, those in collapsed folders included. */
  files: File[]
  isTree: boolean
  filter: string
  setFilter(filter: string): void
  toggle(id: string): void
}

/** `groups` must be memoised. */
export function useFileRows<File extends WithPath>(
  groups: readonly FileGroup<File>[],
  isTree: boolean,
): FileRows<File> {
  const [typed, setFilter] = useState('')
  const filter = isTree ? typed : ''
  // Each filter starts with its folders open, and the unfiltered tree keeps its own.
  const [toggles, setToggles] = useState<ReadonlyMap<string, ReadonlySet<string>>>(new Map())
  const toggledIds = toggles.get(filter) ?? NONE
  const tree = useMemo(
    () => treeRows(groups, { hasFolders: isTree, filter, toggledIds }),
    [groups, isTree, filter, toggledIds],
  )
  const files = useMemo(() => {
    const { rows } = toggledIds === NONE ? tree : treeRows(groups, { hasFolders: isTree, filter, toggledIds: NONE })
    return rows.flatMap((row) => (row.isOpen ? [] : row.files))
  }, [tree, groups, isTree, filter, toggledIds])
  const toggle = (id: string): void => setToggles(new Map(toggles).set(filter, toggled(toggledIds, id)))
  return { ...tree, files, isTree, filter, setFilter, toggle }
}

interface Props<File> {
  id: string
  label: string
  list: FileRows<File>
  /** The selected file. */
  path: string | undefined
  rowHeight?: number
  /** The height that a row needs beyond `rowHeight`. */
  extraHeight?(row: TreeRow<File>): number
  /** Everything in a row but its indent. */
  view(row: TreeRow<File>): RowView
  /** The row's whole menu. By default, that of its path in the open history. */
  menu?(row: TreeRow<File>, path: string): MenuGroups
  onPick(file: File): void
  /** Called on Space, and on a click on the row's `.tick`. */
  onTick?(row: TreeRow<File>): void
}

function layoutOf(heights: readonly number[], headings: readonly Heading[], headingHeight: number): RowLayout {
  const withHeadings = heights.map(
    (height, index) => height + (headings.some(({ row }) => row === index) ? headingHeight : 0),
  )
  return { ...unequalRows(withHeadings), heightOf: (index) => heights[index] ?? 0 }
}

export function FileList<File extends WithPath>(props: Props<File>): ReactNode {
  const { id, label, list, path, rowHeight = ROW_HEIGHT, extraHeight, view, menu, onPick, onTick } = props
  const { rows, headings, isTree, filter } = list
  // A folder is the active row only until another file is selected.
  const [folder, setFolder] = useState<{ id: string; from: string | undefined }>()
  const activeId = folder && folder.from === path ? folder.id : path
  const active = rows.findIndex((row) => row.id === activeId)
  const layout = useMemo(
    () =>
      extraHeight &&
      layoutOf(
        rows.map((row) => rowHeight + extraHeight(row)),
        headings,
        rowHeight,
      ),
    [rows, headings, rowHeight, extraHeight],
  )

  function moveTo(row: TreeRow<File> | undefined): void {
    setFolder(row && !row.file ? { id: row.id, from: path } : undefined)
    if (row?.file) onPick(row.file)
  }
  function pick(row: TreeRow<File> | undefined): void {
    moveTo(row)
    if (row && !row.file) list.toggle(row.id)
  }
  function rowAt(index: number): RowView {
    const row = rows[index] as TreeRow<File>
    const { content, className = '', aria, title = row.path } = view(row)
    if (!isTree) return { content, className, aria, title }
    const indented = (
      <>
        <Twisty depth={row.depth} isOpen={row.isOpen} />
        {content}
      </>
    )
    const level = { 'aria-level': row.depth + 1, 'aria-expanded': row.isOpen }
    return { content: indented, className: `in-tree ${className}`, title, aria: { ...aria, ...level } }
  }
  return (
    <>
      {isTree && (
        <div className="bar">
          <input
            className="fill"
            type="search"
            aria-label="Filter the files"
            placeholder="Filter by path"
            value={filter}
            onChange={({ target }) => list.setFilter(target.value)}
            onKeyDown={(event) => {
              if (event.nativeEvent.isComposing) return
              const clears = event.key === 'Escape' && filter !== ''
              if (!clears && event.key !== 'ArrowDown' && event.key !== 'Enter') return
              event.preventDefault()
              if (clears) return list.setFilter('')
              moveTo(rows.find(({ file }) => file))
              focusSoon(id)
            }}
          />
        </div>
      )}
      {rows.length === 0 ? (
        <Empty title="No file matches" />
      ) : (
        <VirtualList
          id={id}
          kind={isTree ? 'tree' : 'listbox'}
          label={label}
          count={rows.length}
          headings={headings}
          layout={layout}
          active={active}
          rowHeight={rowHeight}
          row={rowAt}
          onMove={(by) => moveTo(rows[clampIndex(active + by, rows.length)])}
          onPick={(index, { target }) => {
            const row = rows[index]
            if (!row || !onTick || !(target as Element).closest('.tick')) return pick(row)
            moveTo(row)
            onTick(row)
          }}
          onEnter={() => pick(rows[active])}
          onKeyDown={(event) => {
            const row = rows[active]
            if (event.key !== ' ' || !onTick) return foldOnArrow(event, row?.isOpen, () => pick(row))
            event.preventDefault()
            if (row) onTick(row)
          }}
          onMenu={(index, anchor) => {
            const row = rows[index]
            if (row?.path === undefined) return
            moveTo(row)
            openMenu(anchor, menu?.(row, row.path) ?? pathMenu({ path: row.path }, !row.file))
          }}
        />
      )}
    </>
  )
}
