import { extname, resolve } from 'node:path'
import { EXPORT_FORMATS, type ExportFormat } from '../../shared/preferences.ts'
import type { Engine } from '../engine/engine.ts'
import type { Watch } from '../engine/export/report.ts'
import { describeMasking } from '../engine/wording.ts'
import type { CommonOptions } from './options.ts'
import { warn, writeContent } from './terminal.ts'

const STOP_SIGNALS = ['SIGINT', 'SIGTERM'] as const

export interface ExportOptions extends CommonOptions {
  format?: ExportFormat
  branch?: string
  out?: string
  mask: boolean
}

function formatOf({ json, format, out = '' }: ExportOptions): ExportFormat {
  const extension = extname(out).slice(1).toLowerCase().replace(/^htm$/, 'html')
  return json ? 'json' : (format ?? EXPORT_FORMATS.find((known) => known === extension) ?? 'md')
}

/** Shows progress on a terminal, and turns Ctrl+C into a cancel, so that no half-written file stays behind. */
async function watched<T>(work: (watch: Watch) => Promise<T>): Promise<T> {
  const controller = new AbortController()
  const cancel = (): void => controller.abort()
  let shown = ''
  const show = (line: string): void => {
    if (process.stderr.isTTY && line !== shown) process.stderr.write(`\r\x1b[K${line}`)
    shown = line
  }
  for (const signal of STOP_SIGNALS) process.on(signal, cancel)
  try {
    return await work({
      signal: controller.signal,
      onProgress: (done) => show(`Exporting… ${Math.floor(done * 100)}%`),
    })
  } finally {
    show('')
    for (const signal of STOP_SIGNALS) process.off(signal, cancel)
  }
}

export async function exportHistory(engine: Engine, id: string, options: ExportOptions): Promise<void> {
  const opened = await engine.open(id, options.in)
  const { out, mask, branch = null } = options
  const choice = { format: formatOf(options), branch, maskSecrets: mask }
  const { masked } =
    out === undefined
      ? await engine.exportToWriter(opened, choice, writeContent)
      : await watched((watch) => engine.exportToFile(opened, { ...choice, ...watch }, resolve(out)))
  warn(describeMasking(mask ? masked : null))
}
