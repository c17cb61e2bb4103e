// Tokens and dollars, and their sums, the same for the window and the commands.
import type { Tokens } from './model.ts'

export const DIMENSIONS = ['day', 'month', 'model', 'project', 'source', 'history'] as const
export type Dimension = (typeof DIMENSIONS)[number]

export const UNKNOWN_MODEL = 'unknown model'
export const ESTIMATE_NOTE = 'An estimate at list prices'

export interface Cost {
  /** Dollars, for the calls that have a price. Null where none has. */
  cost: number | null
  /** The models whose calls have no known price. */
  unpriced: string[]
}

export interface UsageTotal extends Tokens, Cost {
  calls: number
  /** The part of `cost` that comes from a tool's own figures. */
  recordedCost: number
}

/** What one history spent on one model in one local day. */
export interface UsageCell extends UsageTotal {
  key: string
  source: string
  /** The local date, such as 2026-07-28. */
  day: string | null
  model: string | null
}

export interface Period {
  since?: number
  until?: number
}

export interface LibraryUsage {
  cells: UsageCell[]
  /** Why some histories could not be read. */
  failures: string[]
  /** Where the user's own prices are kept. */
  pricesFile: string
}

/** The cost of a history, a prompt's turn or a step, including the child histories that it spawned. */
export interface Spend extends Cost {
  /** The cost without the child histories. */
  ownCost: number | null
}

/** A price that the user entered, in dollars per million tokens. */
export interface CustomPrice {
  input: number
  output: number
  cacheRead?: number
  cacheWrite?: number
  /** The factor by which fast mode multiplies these prices. */
  fast?: number
}

export function noCost(): Cost {
  return { cost: null, unpriced: [] }
}

export function noTotal(): UsageTotal {
  return { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, calls: 0, cost: null, recordedCost: 0, unpriced: [] }
}

export function addCost(sum: Cost, { cost, unpriced }: Cost): void {
  if (cost !== null) sum.cost = (sum.cost ?? 0) + cost
  for (const model of unpriced) if (!sum.unpriced.includes(model)) sum.unpriced.push(model)
}

export function totalOf(parts: Iterable<UsageTotal>): UsageTotal {
  const sum = noTotal()
  for (const part of parts) {
    sum.input += part.input
    sum.output += part.output
    sum.cacheRead += part.cacheRead
    sum.cacheWrite += part.cacheWrite
    sum.calls += part.calls
    sum.recordedCost += part.recordedCost
    addCost(sum, part)
  }
  sum.unpriced.sort()
  return sum
}

/** Returns the value that a cell is grouped under in a dimension. For `history`, that is the history's key. */
export function valueIn(
  cell: UsageCell,
  dimension: Dimension,
  locations: ReadonlyMap<string, { project: string | null }>,
): string | null {
  if (dimension === 'month') return cell.day?.slice(0, -3) ?? null
  if (dimension === 'project') return locations.get(cell.key)?.project ?? null
  return cell[dimension === 'history' ? 'key' : dimension]
}

export function formatDollars(dollars: number): string {
  if (dollars > 0 && dollars < 0.0005) return '<$0.001'
  const digits = dollars > 0 && dollars < 0.0995 ? 3 : 2
  return `$${dollars.toFixed(digits).replace(/\B(?=(\d{3})+\.)/g, ',')}`
}

/** A trailing "+" means that unpriced calls are left out. Returns '' if nothing was spent. */
export function formatCost({ cost, unpriced }: Cost): string {
  if (cost === null) return unpriced.length > 0 ? 'unpriced' : ''
  return `${formatDollars(cost)}${unpriced.length > 0 ? '+' : ''}`
}

function childrensCost({ cost, ownCost }: Spend): number {
  return (cost ?? 0) - (ownCost ?? 0)
}

/** "$1.20+, of which $0.40 in subagents; no price for acme-1". */
export function describeSpend(spend: Spend): string {
  if (spend.cost === null) return `no price for ${spend.unpriced.join(', ')}`
  const children = childrensCost(spend)
  return [
    formatCost(spend),
    children > 0 ? `, of which ${formatDollars(children)} in subagents` : '',
    spend.unpriced.length > 0 ? `; no price for ${spend.unpriced.join(', ')}` : '',
  ].join('')
}

/** Removes the floating-point error that builds up in a sum of many small prices. */
export function rounded<Dollars extends number | null>(dollars: Dollars): Dollars {
  return (dollars === null ? null : Number(dollars.toFixed(9))) as Dollars
}
