import { extname, resolve } from 'node:path'
import { Refusal } from '../../shared/errors.ts'
import { describeBundle } from '../../shared/keeping.ts'
import { EXPORT_FORMATS, type ExportFormat } from '../../shared/preferences.ts'
import type { Range } from '../../shared/views.ts'
import type { Engine, Opened } from '../engine/engine.ts'
import { describeMasking } from '../engine/text.ts'
import type { CommonOptions } from './options.ts'
import { withProgress } from './progress.ts'
import { canAsk, exitWhenStdoutCloses, printJson, requireConsent, warn, writeBytes, writeContent } from './terminal.ts'

export interface ExportOptions extends CommonOptions {
  format?: ExportFormat | 'bundle'
  branch?: string
  from?: string
  to?: string
  children: boolean
  out?: string
  mask: boolean
  withUnchanged?: boolean
  yes?: boolean
}

function formatOf({ json, format, out = '' }: ExportOptions): ExportFormat | 'bundle' {
  const extension = extname(out).slice(1).toLowerCase().replace(/^htm$/, 'html')
  if (format === 'bundle' || (!format && extension === 'backtrail')) return 'bundle'
  return json ? 'json' : (format ?? EXPORT_FORMATS.find((known) => known === extension) ?? 'md')
}

function rangeOf({ tree }: Opened, { from, to }: ExportOptions): Range | undefined {
  const start = from === undefined ? undefined : tree.rowOf(from)
  const end = to === undefined ? (start === undefined ? undefined : tree.leafBelow(start)) : tree.rowOf(to)
  if (end === undefined) return undefined
  const rows = tree.pathTo(end)
  if (start !== undefined && !rows.includes(start))
    throw new Refusal(`${from} does not come before ${to} on one branch.`)
  return { leaf: tree.at(end).id, from: start === undefined ? 0 : rows.indexOf(start), to: rows.length - 1 }
}

async function exportBundle(engine: Engine, id: string, options: ExportOptions): Promise<void> {
  const { out } = options
  if (options.branch || options.from || options.to || !options.children)
    throw new Refusal('A bundle always contains the whole history. Remove --branch, --from, --to and --no-children.')
  if (out === undefined && process.stdout.isTTY)
    throw new Refusal('A bundle is a binary file. Give it a name with -o NAME.backtrail')
  const keeping = await engine.keeping()
  const { plan, saveAs, writeTo } = await withProgress('Looking for secrets', (watch) =>
    keeping.prepareBundle(id, options.in, { ...watch, withUnchanged: options.withUnchanged }),
  )
  for (const line of describeBundle(plan)) warn(line)
  if (plan.unchanged > 0 && !options.withUnchanged) warn('To include the unchanged files, add --with-unchanged.')
  if (plan.secrets > 0 && canAsk()) await requireConsent(options, 'Write it?')
  if (out === undefined) return writeTo(writeBytes)
  await withProgress('Exporting', (watch) => saveAs(resolve(out), watch))
  if (options.json) await printJson({ path: resolve(out), ...plan })
}

export async function exportHistory(engine: Engine, id: string, options: ExportOptions): Promise<void> {
  const format = formatOf(options)
  if (options.out === undefined && format !== 'bundle') exitWhenStdoutCloses()
  if (format === 'bundle') return exportBundle(engine, id, options)
  if (options.withUnchanged) throw new Refusal('Only a bundle can include unchanged files. Add --format bundle.')
  const opened = await engine.open(id, options.in)
  const { out, mask, branch = null } = options
  const choice = {
    format,
    branch,
    range: rangeOf(opened, options),
    withoutChildren: !options.children,
    maskSecrets: mask,
  }
  const { masked } =
    out === undefined
      ? await engine.exportToWriter(opened, choice, writeContent)
      : await withProgress('Exporting', (watch) => engine.exportToFile(opened, { ...choice, ...watch }, resolve(out)))
  warn(describeMasking(mask ? masked : null))
}
