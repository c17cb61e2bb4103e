// A history, or one branch of it, as one self-contained file.
import { Refusal } from '../../shared/errors.ts'
import type { ExportChoice, Exported } from '../../shared/preferences.ts'
import type { Library, Shelved } from '../library/library.ts'
import { saveFile, type WriteText } from '../restore/index.ts'
import type { Tree } from './history/tree.ts'
import { storePaths } from './restoring.ts'

export interface ExportRequest extends ExportChoice {
  signal?: AbortSignal
  onProgress?(fraction: number): void
}

export async function exportToWriter(
  library: Library,
  shelved: Shelved,
  tree: Tree,
  request: ExportRequest,
  write: WriteText,
): Promise<{ masked: number }> {
  if (request.format !== 'json' || request.maskSecrets) throw new Refusal('Only unmasked JSON can be exported so far.')
  const { nodes, ...graph } = tree.history.graph
  const rows =
    request.branch === null ? [...nodes.keys()] : [...tree.pathTo(tree.leafBelow(tree.rowOf(request.branch)))]
  await write(`${JSON.stringify({ ...graph, ...library.entries([shelved])[0] }).slice(0, -1)},"nodes":[`)
  for (const [index, row] of rows.entries()) {
    request.signal?.throwIfAborted()
    const node = tree.at(row)
    await write(`${index > 0 ? ',' : ''}\n${JSON.stringify({ ...node, ...(await tree.history.body(node.id)) })}`)
    request.onProgress?.((index + 1) / rows.length)
  }
  await write('\n]}\n')
  return { masked: 0 }
}

export async function exportToFile(
  library: Library,
  shelved: Shelved,
  tree: Tree,
  request: ExportRequest,
  path: string,
): Promise<Exported> {
  const fill = (write: WriteText): Promise<{ masked: number }> => exportToWriter(library, shelved, tree, request, write)
  return { path, ...(await saveFile(path, await storePaths(library), fill)) }
}
