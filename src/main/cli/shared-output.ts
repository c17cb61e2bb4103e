// Pieces of output that several commands share.

import type { FileDiff } from '../../shared/diff.ts'
import type { Status } from '../../shared/model.ts'
import { whyNoDiff } from '../engine/text.ts'
import type { Style } from './terminal.ts'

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

export function diffLines(diff: FileDiff): [Style, string][] {
  if (diff.type !== 'text') return [['dim', whyNoDiff(diff)]]
  return diff.lines.map(({ type, text }) => {
    const [style, sign] = DIFF_STYLES[type]
    return [style, `${sign} ${text.replace(/\r$/, '')}`]
  })
}
