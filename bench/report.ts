// Prints each row as soon as it is measured, as a Markdown table.
import { messageOf } from '../src/shared/errors.ts'

export const ms = (value: number): string =>
  value < 1000 ? `${Math.round(value)} ms` : `${(value / 1000).toFixed(2)} s`
export const mb = (bytes: number): string => `${Math.round(bytes / 1e6).toLocaleString('en-US')} MB`
export const percent = (share: number): string => `${Number((share * 100).toFixed(1))}%`

export function printHeading(): void {
  console.log('\n| Work | Measured | Aim | Reached |\n|---|---|---|---|')
}

export function report(work: string, measured: string, aim: string, isReached: boolean): void {
  console.log(`| ${work} | ${measured} | ${aim} | ${isReached ? 'yes' : '**no**'} |`)
}

export function reportAtMost(work: string, value: number, most: number, format: (value: number) => string): void {
  report(work, format(value), format(most), value <= most)
}

/** For a time whose aim is a multiple of another time, such as F. */
export function reportRelative(work: string, time: number, most: number, unit: string, unitTime: number): void {
  report(work, `${ms(time)}, ${(time / unitTime).toFixed(2)} ${unit}`, `${most} ${unit}`, time <= most * unitTime)
}

/** If `measure` fails, prints that as a row and lets the other rows run. The benchmark then exits with 1. */
export async function reportingFailure(work: string, measure: () => unknown): Promise<void> {
  try {
    await measure()
  } catch (error) {
    console.error(error)
    report(work, `failed: ${messageOf(error).split('\n')[0]}`, '', false)
    process.exitCode = 1
  }
}
