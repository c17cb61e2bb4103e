// Pieces of output that several commands share.
import type { DiffLine, FileDiff } from '../../shared/diff.ts'
import type { Problem, Status } from '../../shared/model.ts'
import { print, type Style } from './terminal.ts'

const STATUS_STYLES = {
  complete: 'green',
  failed: 'red',
  interrupted: 'yellow',
  running: 'blue',
  empty: 'dim',
  unknown: 'dim',
} as const
const DIFF_STYLES = {
  added: ['green', '+'],
  removed: ['red', '-'],
  context: ['reset', ' '],
  gap: ['dim', '⋯'],
} as const

export function statusPart(status: Status, width = 0): [(typeof STATUS_STYLES)[Status], string] {
  return [STATUS_STYLES[status], status.padEnd(width)]
}

export function describeProblem({ file, line, message }: Problem): string {
  if (line === null) return message.includes(file) ? message : `${file}: ${message}`
  return `${file}:${line}: ${message}`
}

export function diffLine({ type, text }: DiffLine): [Style, string] {
  const [style, sign] = DIFF_STYLES[type]
  return [style, `${sign} ${text.replace(/\r$/, '')}`]
}

export async function printDiff(diff: FileDiff, indent: string): Promise<void> {
  if (diff.type === 'unavailable') return print(indent, diff.reason)
  if (diff.type !== 'text')
    return print(indent, ['dim', diff.type === 'binary' ? '(binary)' : '(too large to compare)'])
  for (const line of diff.lines) await print(indent, diffLine(line))
}
