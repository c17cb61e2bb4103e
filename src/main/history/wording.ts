// Plain-text wording that the commands and the exports share.

import type { FileDiff } from '../../shared/diff.ts'
import { counted, durationOf, formatDuration, formatTime } from '../../shared/format.ts'
import type { HistoryNode, Problem } from '../../shared/model.ts'
import { oneLine } from './labels.ts'

export const DOTS = { ok: '●', failed: '✕', interrupted: '◌' } as const

/** When a node began and how long it took, as far as they are recorded. */
export function timesOf(node: HistoryNode): string[] {
  const duration = durationOf(node)
  return [node.time === null ? [] : formatTime(node.time), duration === null ? [] : formatDuration(duration)].flat()
}

export function describeProblem({ file, line, message }: Problem): string {
  if (line === null) return message.includes(file) ? message : `${file}: ${message}`
  return `${file}:${line}: ${message}`
}

export function whyNoDiff(diff: Exclude<FileDiff, { type: 'text' }>): string {
  if (diff.type === 'unavailable') return diff.reason
  return diff.type === 'binary' ? 'The file is binary.' : 'The file is too large to compare.'
}

/** `masked` is null where masking was off. */
export function describeMasking(masked: number | null): string {
  return masked === null ? 'Secrets were not masked.' : `Masked ${counted(masked, 'secret')}.`
}

const SHORTEST_TITLE = 30

/** Truncates the title to fit after `before` on a line of `columns`, if the width is limited. */
export function titleAfter(before: string, title: string, columns: number | undefined): string {
  return columns ? oneLine(title, Math.max(SHORTEST_TITLE, columns - before.length)) : title
}

const TITLE_PART_LENGTH = 60

export const quoted = (text: string): string => `“${oneLine(text, TITLE_PART_LENGTH)}”`

/** A version that the user named is quoted by that name. */
export function quotedNode({ label, marks }: HistoryNode): string {
  return quoted(marks?.find(({ kind }) => kind === 'name')?.text ?? label)
}
