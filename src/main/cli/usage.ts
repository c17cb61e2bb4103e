import { NO_PROJECT } from '../../shared/format.ts'
import {
  type Dimension,
  ESTIMATE_NOTE,
  formatCost,
  formatDollars,
  type Period,
  rounded,
  UNKNOWN_MODEL,
  type UsageTotal,
} from '../../shared/usage.ts'
import type { Engine } from '../engine/engine.ts'
import type { UsageReport, UsageRow } from '../engine/reading.ts'
import { escapeControls, titleAfter } from '../engine/text.ts'
import type { CommonOptions } from './options.ts'
import { print, printJson, warn } from './terminal.ts'

const FIGURES = ['Input', 'Output', 'Cache read', 'Cache write', 'Cost']
const MISSING: Partial<Record<Dimension, string>> = { model: UNKNOWN_MODEL, project: NO_PROJECT }

export interface UsageOptions extends CommonOptions, Period {
  by: Dimension[]
}

function jsonOf({ values, entry, total }: UsageRow, by: readonly Dimension[]): object {
  return {
    ...Object.fromEntries(by.map((dimension, at) => [dimension, values[at]])),
    ...(entry && { source: entry.source, parent: entry.parent, title: entry.title }),
    ...total,
    cost: rounded(total.cost),
    recordedCost: rounded(total.recordedCost),
  }
}

function figuresOf(total: UsageTotal): string[] {
  const counts = [total.input, total.output, total.cacheRead, total.cacheWrite]
  // Not toLocaleString, which takes longer to start than the whole table to print.
  return [...counts.map((count) => String(count).replace(/\B(?=(\d{3})+$)/g, ',')), formatCost(total)]
}

async function printTable({ rows, total }: UsageReport, by: readonly Dimension[]): Promise<void> {
  const namesOf = ({ values }: UsageRow): string[] =>
    by.map((dimension, at) => escapeControls(values[at] ?? MISSING[dimension] ?? 'undated'))
  const head = [...by.map((dimension) => dimension.replace(/^./, (first) => first.toUpperCase())), ...FIGURES]
  const body = rows.map((row) => [...namesOf(row), ...figuresOf(row.total)])
  const foot = [...by.map((_, at) => (at === 0 ? 'Total' : '')), ...figuresOf(total)]
  const widths = head.map((_, at) =>
    [head, ...body, foot].reduce((most, line) => Math.max(most, line[at]?.length ?? 0), 0),
  )
  const aligned = (line: readonly string[]): string =>
    line.map((text, at) => text[at < by.length ? 'padEnd' : 'padStart'](widths[at] ?? 0)).join('  ')

  await print(['bold', aligned(head)])
  for (const [at, line] of body.entries()) {
    const text = aligned(line)
    const title = rows[at]?.entry?.title
    await print(text, ['cyan', title ? `  ${titleAfter(`${text}  `, title, process.stdout.columns)}` : ''])
  }
  await print(['bold', aligned(foot)])
  await print()
  const recorded = total.recordedCost > 0 ? `, with ${formatDollars(total.recordedCost)} reported by the agents` : ''
  await print(['dim', `${ESTIMATE_NOTE}${recorded}.`])
}

export async function usage(engine: Engine, { by, since, until, ...options }: UsageOptions): Promise<void> {
  const report = await engine.usage({ by, since, until }, options.in)
  const { rows, total, failures, pricesFile } = report
  if (options.json) await printJson(rows.map((row) => jsonOf(row, by)))
  else if (rows.length > 0) await printTable(report, by)
  else warn(`No tokens are recorded${since === undefined && until === undefined ? '' : ' in that period'}.`)
  if (total.unpriced.length > 0)
    warn(
      `The cost leaves out these models, which have no price: ${total.unpriced.join(', ')}. Add prices in ${pricesFile}.`,
    )
  for (const failure of failures) warn(failure)
}
