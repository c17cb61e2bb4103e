// From a snapshot's paths to the rows of a tree.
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
  turned: ReadonlySet<string>,
): Generator<TreeRow> {
  const inFolders = items.filter(({ names }) => names.length > depth + 1)
  for (const [name, inside] of Map.groupBy(inFolders, ({ names }) => names[depth] as string)) {
    const id = `${parent}${name}/`
    const isOpen = !turned.has(id)
    yield { id, name, depth, isOpen, holdsChange: inside.some(({ file }) => file.change) }
    if (isOpen) yield* rowsOf(inside, depth + 1, id, turned)
  }
  for (const { file, names } of items)
    if (names.length === depth + 1) yield { id: file.path, name: names[depth] as string, depth, file }
}

/** `turned` holds the folders that the user has folded or, for the harness's, unfolded. */
export function treeRows(files: readonly FileEntry[], turned: ReadonlySet<string>): TreeRow[] {
  const items = files.map((file) => ({ file, names: namesOf(file) }))
  const harness = items.filter(({ file }) => file.harness)
  const folded = turned.symmetricDifference(new Set([`\0${HARNESS}/`]))
  return [
    ...rowsOf(
      items.filter(({ file }) => !file.harness),
      0,
      '',
      turned,
    ),
    ...rowsOf(harness, 0, '\0', folded),
  ]
}
