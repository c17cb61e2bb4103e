// Groups usage cells for the chart and its tables.
import { compactNumber, tokenTotal } from '../../shared/format.ts'
import { formatCost, totalOf, type UsageCell, type UsageTotal } from '../../shared/usage.ts'

export type Split = 'model' | 'project' | 'source'
export type Measure = 'cost' | 'tokens'

/** The number of chart colours. Any further series share the last colour. */
export const COLOURS = 8

export interface Group {
  id: string
  cells: UsageCell[]
  total: UsageTotal
}

export function sizeOf(total: UsageTotal, measure: Measure): number {
  return measure === 'cost' ? (total.cost ?? 0) : tokenTotal(total)
}

export function describeTotal(total: UsageTotal): string {
  return total.calls === 0 ? 'nothing spent' : `${formatCost(total)}, ${compactNumber(tokenTotal(total))} tokens`
}

/** Groups the cells by `idOf`, largest group first. */
export function grouped(cells: readonly UsageCell[], idOf: (cell: UsageCell) => string, measure: Measure): Group[] {
  return [...Map.groupBy(cells, idOf)]
    .map(([id, own]) => ({ id, cells: own, total: totalOf(own) }))
    .sort((a, b) => sizeOf(b.total, measure) - sizeOf(a.total, measure) || tokenTotal(b.total) - tokenTotal(a.total))
}

/** Round figures from 0 to at least `most`. */
export function ticksUpTo(most: number): number[] {
  if (!(most > 0 && Number.isFinite(most))) return [0]
  const power = 10 ** Math.floor(Math.log10(most / 4))
  const step = power * ([1, 2, 5].find((factor) => factor * power * 4 >= most) ?? 10)
  return Array.from({ length: Math.ceil(most / step) + 1 }, (_, at) => Number((at * step).toPrecision(12)))
}
