// Converts groups of files to the rows of a list or a tree, with a filter applied.
import type { Heading } from '../../shared/views.ts'

export interface WithPath {
  path: string
}

export interface FileGroup<File> {
  files: readonly File[]
  heading?: string
  /** Only this many are listed, but a filter searches them all. */
  listed?: number
  /** Puts the files in a folder of this name, which starts collapsed. */
  foldedAs?: string
}

export interface TreeRow<File> {
  id: string
  name: string
  depth: number
  /** Undefined for a file. */
  isOpen?: boolean
  file?: File
  /** The row's file, or every file in its folder. */
  files: File[]
  /** Undefined for the folder of a `foldedAs` group. */
  path?: string
}

export interface TreeOptions {
  /** Without it, each file is one row with its whole path. */
  hasFolders: boolean
  filter: string
  /** The ids of the folders that the user has collapsed, or expanded if they start collapsed. */
  toggledIds: ReadonlySet<string>
}

interface Item<File> {
  file: File
  names: string[]
}

/** A history may come from any system, so both forms of a path count. */
export const isAbsolute = (path: string): boolean => /^([\\/]|\w:)/.test(path)

/** A path outside the project keeps its folder as one name. */
function namesOf(path: string): string[] {
  const cut = Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\'))
  return isAbsolute(path) ? [path.slice(0, cut) || '/', path.slice(cut + 1)] : path.split('/')
}

/** Every word of the filter must be somewhere in the path, in any case. */
export function matcherOf(filter: string): (path: string) => boolean {
  const words = filter.toLowerCase().normalize().split(/\s+/).filter(Boolean)
  return (path) => words.every((word) => path.toLowerCase().normalize().includes(word))
}

/** `level` is the index of the name to group by. A folder that holds only one folder shares its row with it. */
function* rowsOf<File extends WithPath>(
  items: readonly Item<File>[],
  level: number,
  depth: number,
  isOpen: (path: string) => [id: string, isOpen: boolean],
): Generator<TreeRow<File>> {
  const inFolders = items.filter(({ names }) => names.length > level + 1)
  for (const inside of Map.groupBy(inFolders, ({ names }) => names[level]).values()) {
    const first = (inside[0] as Item<File>).names
    let end = level + 1
    while (inside.every(({ names }) => names.length > end + 1 && names[end] === first[end])) end++
    const path = first.slice(0, end).join('/')
    const [id, open] = isOpen(path)
    yield {
      id,
      name: first.slice(level, end).join('/'),
      depth,
      isOpen: open,
      files: inside.map(({ file }) => file),
      path,
    }
    if (open) yield* rowsOf(inside, end, depth + 1, isOpen)
  }
  for (const { file, names } of items)
    if (names.length === level + 1)
      yield { id: file.path, name: names[level] as string, depth, file, files: [file], path: file.path }
}

export function treeRows<File extends WithPath>(
  groups: readonly FileGroup<File>[],
  { hasFolders, filter, toggledIds }: TreeOptions,
): { rows: TreeRow<File>[]; headings: Heading[] } {
  const matches = matcherOf(filter)
  const rows: TreeRow<File>[] = []
  const headings: Heading[] = []
  for (const [index, { files: all, heading, listed, foldedAs }] of groups.entries()) {
    const files = filter.trim() === '' ? all.slice(0, listed) : all.filter(({ path }) => matches(path))
    if (files.length === 0) continue
    if (heading !== undefined) headings.push({ row: rows.length, text: heading })
    // No path holds a NUL, so these ids cannot be a file's.
    const idOf = (path: string): string => `\0${index}/${path}`
    if (foldedAs !== undefined) {
      const isOpen = toggledIds.has(idOf('')) === (filter.trim() === '')
      rows.push({ id: idOf(''), name: foldedAs, depth: 0, isOpen, files })
      if (!isOpen) continue
    }
    const items = files.map((file) => ({ file, names: hasFolders ? namesOf(file.path) : [file.path] }))
    const depth = foldedAs === undefined ? 0 : 1
    for (const row of rowsOf(items, 0, depth, (path) => [idOf(path), !toggledIds.has(idOf(path))])) rows.push(row)
  }
  return { rows, headings }
}
