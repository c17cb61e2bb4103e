// The calls whose effects on files are not fully known.
import { counted } from './format.ts'

export const BLIND_SPOT_REASONS = {
  anywhere: 'The call may have changed any file, and no snapshot shows which.',
  named: 'What the call did there is not recorded.',
  mode: 'The earlier permissions are not recorded.',
  ignored: 'That path is git-ignored, so its content is not recorded.',
  outside: 'That path is outside the project, so its content is not recorded.',
  git: 'Git’s own folder is not recorded.',
  lost: 'That folder no longer exists, and its content was not recorded.',
} as const

/** Calls whose effects on files are not fully known. Equal calls make one entry. */
export interface BlindSpot {
  /** The first of `nodes`. */
  node: string
  /** One for each call. A subagent's call gives a node of that subagent. */
  nodes: string[]
  label: string
  reason: string
  /** The files, folders or globs concerned. Empty where it may be any file. */
  paths: string[]
}

const MOST_LABELS = 3

/** One sentence for each entry with paths, and one for all the calls that can change any file. */
export function describeBlindSpots(spots: readonly BlindSpot[]): string[] {
  const labelOf = ({ label, nodes }: BlindSpot): string =>
    `“${label}”${nodes.length > 1 ? ` (${nodes.length} times)` : ''}`
  const named = spots.filter(({ paths }) => paths.length > 0)
  const lines = named.map((spot) => `${labelOf(spot)} may have changed ${spot.paths.join(', ')}. ${spot.reason}`)
  const anywhere = spots.filter(({ paths }) => paths.length === 0)
  if (anywhere.length === 0) return lines
  const more = anywhere.slice(MOST_LABELS).reduce((sum, { nodes }) => sum + nodes.length, 0)
  const labels = [...anywhere.slice(0, MOST_LABELS).map(labelOf), ...(more > 0 ? [counted(more, 'more call')] : [])]
  return [
    ...lines,
    `${new Intl.ListFormat('en').format(labels)} may have changed other files. No snapshot shows which.`,
  ]
}
