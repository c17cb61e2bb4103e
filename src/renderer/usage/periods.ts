// The periods that the chart can show, and their bars. A day is a local date, such as 2026-07-28.
import { DAY_MS } from '../../shared/format.ts'

const MOST_DAYS = 190
const MOST_MONTHS = 120
/** The chart shows at least this many days, so that a single day's bar does not fill it. */
const FEWEST_DAYS = 7

const ALL_TIME = 'all'
const RECENT = ['7', '30', '90']

export interface DateRange {
  /** Days, or months where there would be too many. */
  bars: string[]
  unit: 'day' | 'month'
  holds(day: string | null): boolean
}

const shifted = (day: string, by: number): string => new Date(Date.parse(day) + by * DAY_MS).toISOString().slice(0, 10)
const daysBetween = (from: string, to: string): number => (Date.parse(to) - Date.parse(from)) / DAY_MS
const nextMonth = (month: string): string => shifted(`${month}-01`, 31).slice(0, 7)
/** Filters out implausible dates, because a store can hold any timestamp. */
const isPlausible = (day: string | null): day is string => day !== null && /^[12]\d{3}-/.test(day)

function ofDays(from: string, to: string): DateRange {
  const bars = Array.from({ length: daysBetween(from, to) + 1 }, (_, at) => shifted(from, at))
  return { bars, unit: 'day', holds: (day) => isPlausible(day) && day >= from && day <= to }
}

function monthsIn(days: readonly (string | null)[]): string[] {
  return [...new Set(days.filter(isPlausible).map((day) => day.slice(0, 7)))].sort()
}

function ofAll(days: readonly (string | null)[], today: string): DateRange {
  const sorted = days.filter(isPlausible).sort()
  const first = sorted[0] ?? today
  const last = sorted.at(-1) ?? today
  const length = daysBetween(first, last) + 1
  if (length <= MOST_DAYS)
    return { ...ofDays(shifted(last, 1 - Math.max(length, FEWEST_DAYS)), last), holds: () => true }
  const months = [first.slice(0, 7)]
  for (let month = months[0] as string; month < last.slice(0, 7); months.push(month)) month = nextMonth(month)
  return { bars: months.length > MOST_MONTHS ? monthsIn(days) : months, unit: 'month', holds: () => true }
}

/** `days` are those on which anything was spent. */
export function spanOf(period: string, days: readonly (string | null)[], today: string): DateRange {
  if (period === ALL_TIME) return ofAll(days, today)
  if (RECENT.includes(period)) return ofDays(shifted(today, 1 - Number(period)), today)
  return ofDays(`${period}-01`, shifted(`${nextMonth(period)}-01`, -1))
}

export function nameOfBar(bar: string, style: 'short' | 'long'): string {
  const isDay = bar.length > 7
  const parts: Intl.DateTimeFormatOptions = isDay
    ? { day: 'numeric', ...(style === 'long' && { weekday: 'long' }) }
    : {}
  if (!isDay || style === 'long') parts.year = 'numeric'
  return new Date(bar).toLocaleDateString('en-US', { ...parts, month: style, timeZone: 'UTC' })
}

export function periodsOf(days: readonly (string | null)[]): [period: string, name: string][] {
  return [
    ...RECENT.map((count): [string, string] => [count, `Last ${count} days`]),
    [ALL_TIME, 'All time'],
    ...monthsIn(days)
      .reverse()
      .map((month): [string, string] => [month, nameOfBar(month, 'long')]),
  ]
}

/** Returns the default period: one that has some usage and is short enough for a bar per day. */
export function defaultPeriod(days: readonly (string | null)[], today: string): string {
  if (days.some(spanOf('30', days, today).holds)) return '30'
  return ofAll(days, today).unit === 'day' ? ALL_TIME : (monthsIn(days).at(-1) ?? ALL_TIME)
}
