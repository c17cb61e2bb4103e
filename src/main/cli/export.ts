import { resolve } from 'node:path'
import { counted } from '../../shared/format.ts'
import type { ExportFormat } from '../../shared/preferences.ts'
import { exportToFile, exportToWriter } from '../engine/exporting.ts'
import type { Library } from '../library/library.ts'
import { type CommonOptions, openHistory } from './context.ts'
import { warn, writeContent } from './terminal.ts'

export interface ExportOptions extends CommonOptions {
  format: ExportFormat
  branch?: string
  out?: string
  mask: boolean
}

export async function exportHistory(library: Library, id: string, options: ExportOptions): Promise<void> {
  const { shelved, tree } = await openHistory(library, id, options)
  const choice = { format: options.format, branch: options.branch ?? null, maskSecrets: options.mask }
  const { masked } =
    options.out === undefined
      ? await exportToWriter(library, shelved, tree, choice, writeContent)
      : await exportToFile(library, shelved, tree, choice, resolve(options.out))
  warn(options.mask ? `Masked ${counted(masked, 'secret')}.` : 'Secrets were not masked.')
}
