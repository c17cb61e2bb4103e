// Converts a snapshot's paths to the rows of a tree.
import type { FileEntry } from '../../shared/views.ts'

export interface TreeRow {
  id: string
  name: string
  depth: number
  /** Undefined for a file. */
  isOpen?: boolean
  file?: FileEntry
  /** For a folder: something in it changed. */
  holdsChange?: boolean
}

interface Item {
  file: FileEntry
  names: string[]
}

const HARNESS = 'Harness files'

/** A path outside the project keeps its folder as one name. */
function namesOf({ path, harness }: FileEntry): string[] {
  const cut = Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\'))
  const names = /^([\\/]|\w:)/.test(path) ? [path.slice(0, cut) || '/', path.slice(cut + 1)] : path.split('/')
  return harness ? [HARNESS, ...names] : names
}

function* rowsOf(
  items: readonly Item[],
  depth: number,
  parent: string,
  toggledIds: ReadonlySet<string>,
): Generator<TreeRow> {
  const inFolders = items.filter(({ names }) => names.length > depth + 1)
  for (const [name, inside] of Map.groupBy(inFolders, ({ names }) => names[depth] as string)) {
    const id = `${parent}${name}/`
    const isOpen = !toggledIds.has(id)
    yield { id, name, depth, isOpen, holdsChange: inside.some(({ file }) => file.change) }
    if (isOpen) yield* rowsOf(inside, depth + 1, id, toggledIds)
  }
  for (const { file, names } of items)
    if (names.length === depth + 1) yield { id: file.path, name: names[depth] as string, depth, file }
}

/**
 * `toggledIds` holds the folders that the user has collapsed. The "Harness files" folder starts collapsed, so it is in
 * the set when the user has expanded it.
 */
export function treeRows(files: readonly FileEntry[], toggledIds: ReadonlySet<string>): TreeRow[] {
  const items = files.map((file) => ({ file, names: namesOf(file) }))
  const harness = items.filter(({ file }) => file.harness)
  const folded = toggledIds.symmetricDifference(new Set([`\0${HARNESS}/`]))
  return [
    ...rowsOf(
      items.filter(({ file }) => !file.harness),
      0,
      '',
      toggledIds,
    ),
    ...rowsOf(harness, 0, '\0', folded),
  ]
}
