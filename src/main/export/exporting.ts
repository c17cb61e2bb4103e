// A history, or a branch or a range of it, as one self-contained file. docs/reference/sharing.md says what it holds.
import { Refusal } from '../../shared/errors.ts'
import type { ExportChoice, Exported, ExportFormat } from '../../shared/preferences.ts'
import type { Range } from '../../shared/views.ts'
import type { FileHistory } from '../files/file-history.ts'
import type { HistoryTree } from '../history/tree.ts'
import type { Library } from '../library/library.ts'
import type { ListedHistory } from '../library/listed-history.ts'
import { saveFile, type WriteText } from '../restore/index.ts'
import { storePaths } from '../review/restoring.ts'
import { childrenOf } from './children.ts'
import { Masker } from './masking.ts'
import { type ProgressOptions, Report } from './report.ts'

const CHARACTERS_PER_WRITE = 1 << 16

/** Loaded on demand, like the rules for secrets, so that nothing else pays for their libraries. */
const FORMATS: Record<ExportFormat, () => Promise<{ render(report: Report): AsyncIterable<string> }>> = {
  html: () => import('./html.ts'),
  md: () => import('./markdown.ts'),
  json: () => import('./json.ts'),
}

export type ExportRequest = ExportChoice & ProgressOptions

function rangeOf(tree: HistoryTree, { branch, range }: ExportChoice): Range | null {
  if (range || branch === null) return range ?? null
  const leaf = tree.leafBelow(tree.rowOf(branch))
  return { leaf: tree.at(leaf).id, from: 0, to: tree.pathTo(leaf).length - 1 }
}

export async function exportToWriter(
  library: Library,
  listed: ListedHistory,
  files: FileHistory,
  request: ExportRequest,
  write: WriteText,
): Promise<{ masked: number }> {
  await library.summarize([listed])
  const [summary] = library.entries([listed])
  if (!summary) throw new Refusal('The history can no longer be read.')
  const masker = new Masker(request.maskSecrets ? await import('../secrets/secrets.ts') : null)
  const { render } = await FORMATS[request.format]()
  const report = new Report(summary, files, rangeOf(files.tree, request), masker, request, library.options.host)
  const { readFindings } = await import('../library/findings/reading.ts')
  report.setFindings(await readFindings(library, listed, files))
  if (request.format !== 'json' && !request.withoutChildren)
    report.children = await childrenOf(library, listed, report, masker, request.signal)
  let pending = ''
  for await (const text of render(report)) {
    pending += text
    if (pending.length < CHARACTERS_PER_WRITE) continue
    await write(pending)
    pending = ''
  }
  await write(pending)
  return { masked: masker.count }
}

export async function exportToFile(
  library: Library,
  listed: ListedHistory,
  files: FileHistory,
  request: ExportRequest,
  path: string,
): Promise<Exported> {
  const fill = (write: WriteText): Promise<{ masked: number }> => exportToWriter(library, listed, files, request, write)
  return { path, ...(await saveFile(path, await storePaths(library), fill)) }
}
