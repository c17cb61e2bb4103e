// Shows and undoes an edit from what its call states, without the file's content at the time of the edit.
//
// The file may have changed since, so the added lines are searched for by content and context, as `patch` does. If
// their position is not unique, that is a conflict. For example, undoing the hunk on the left in a file that has
// gained a line:
//
//   hunk        now        result
//               // new     // new
//    start()    start()    start()
//   -slow()     fast()     slow()
//   +fast()

import { type DiffLine, diffFragments } from '../../shared/diff.ts'
import { Refusal } from '../../shared/errors.ts'
import { RESOLUTIONS } from '../../shared/restore.ts'
import { MARKERS, type Resolver, withMarkers } from './conflict.ts'
import type { StatedEdit } from './edit.ts'
import type { Hunk } from './hunks.ts'

const DIFF_MS = 1000

/** Lines that changed together, with the unchanged ones around them. */
interface ChangedRun {
  removed: string[]
  added: string[]
  lead: string[]
  trail: string[]
  /** The number of the first added line, counted from 1. */
  line: number
  /** The run adds or removes the file's final newline. The side that has the newline then ends with an empty line. */
  isAtEnd: boolean
}

/** Gives a removed line as the file had it, where a patch alters its indentation. Null if that is not known. */
export type IndentationRestorer = (line: string, addedNow: readonly string[], text: string) => string | null

/**
 * Splits a hunk at its context lines. The context between two runs is the `trail` of one and the `lead` of the next.
 */
function runsOf({ before, after }: Hunk): ChangedRun[] {
  const runs: ChangedRun[] = []
  let old = 0
  let at = 0
  let context: string[] = []
  while (old < before.lines.length || at < after.lines.length) {
    if (before.isContext[old] && after.isContext[at]) {
      context.push(after.lines[at++] as string)
      old++
      continue
    }
    const run: ChangedRun = { removed: [], added: [], lead: context, trail: [], line: after.start + at, isAtEnd: false }
    while (before.isContext[old] === false) run.removed.push(before.lines[old++] as string)
    while (after.isContext[at] === false) run.added.push(after.lines[at++] as string)
    context = run.trail
    runs.push(run)
  }
  return runs
}

function linesIn(hunks: readonly Hunk[]): DiffLine[] {
  return hunks.flatMap((hunk, index) => {
    const lines: DiffLine[] = index > 0 ? [{ type: 'gap', text: '' }] : []
    let before = hunk.before.start
    let after = hunk.after.start
    const unchanged = (text: string): DiffLine => ({ type: 'context', text, before: before++, after: after++ })
    for (const [runIndex, { lead, removed, added, trail }] of runsOf(hunk).entries()) {
      for (const text of runIndex === 0 ? lead : []) lines.push(unchanged(text))
      for (const text of removed) lines.push({ type: 'removed', text, before: before++ })
      for (const text of added) lines.push({ type: 'added', text, after: after++ })
      for (const text of trail) lines.push(unchanged(text))
    }
    return lines
  })
}

export const spaced = (line: string): string => line.replace(/^\t+/, (tabs) => '  '.repeat(tabs.length))
const hasWords = (line: string): boolean => /[\p{L}\p{N}]/u.test(line)

/**
 * Finds `wanted` in `lines`, and returns the index of the match with the most matching context. Returns -1 if there is
 * no match, or a tie for the best.
 *
 * Lines such as `}` match almost anywhere, so a match must be anchored. Either `wanted` and some matching context both
 * contain words, or the context holds on both sides. A side holds if its matching lines contain a word, or if all of it
 * matches.
 */
function findLines(
  lines: readonly string[],
  wanted: readonly string[],
  { lead, trail, line, isAtEnd }: ChangedRun,
): number {
  const matching = (context: readonly string[], from: number, step: number): readonly string[] => {
    const end = context.findIndex((text, index) => lines[from + step * index]?.trim() !== text.trim())
    return end < 0 ? context : context.slice(0, end)
  }
  const above = lead.toReversed()
  const last = lines.length - wanted.length - Number(!isAtEnd && lines.at(-1) === '')
  let best = -1
  let bestScore = -1
  for (let at = isAtEnd ? last : 0; at <= last; at++) {
    if (!wanted.every((text, index) => spaced(lines[at + index] ?? '') === spaced(text))) continue
    const up = matching(above, at - 1, -1)
    const down = matching(trail, at + wanted.length, 1)
    // Without context on a side, the run lay at that end of the file.
    const holdsUp = up.some(hasWords) || (up.length === lead.length && (lead.length > 0 || (at === 0 && line <= 1)))
    const holdsDown = down.some(hasWords) || (down.length === trail.length && (trail.length > 0 || at === last))
    const isAnchored = wanted.some(hasWords) ? up.some(hasWords) || down.some(hasWords) : false
    if (!isAnchored && !(holdsUp && holdsDown)) continue
    const score = up.length + down.length
    if (score >= bestScore) {
      best = score > bestScore ? at : -1
      bestScore = score
    }
  }
  return best
}

/** The lines between the run's context above and below, if each of the two is found exactly once. */
function spanBetweenContext(
  lines: readonly string[],
  { lead, trail, line, isAtEnd }: ChangedRun,
): [number, number] | null {
  if (isAtEnd || ![...lead, ...trail].some(hasWords)) return null
  const placesOf = (context: readonly string[]): number[] =>
    [...lines.keys()].filter((at) => context.every((text, index) => lines[at + index]?.trim() === text.trim()))
  // Without context on a side, the run lay at that end of the file.
  const starts = lead.length > 0 ? placesOf(lead).map((at) => at + lead.length) : line <= 1 ? [0] : []
  const [start] = starts
  if (start === undefined || starts.length > 1) return null
  const last = lines.length - Number(lines.at(-1) === '')
  const ends = (trail.length > 0 ? placesOf(trail) : [last]).filter((at) => at >= start)
  return ends.length === 1 ? [start, ends[0] as number] : null
}

/**
 * Resolves a run whose added lines are not found. Where its context does not show their place either, no line may be
 * replaced, and markers are inserted at the run's recorded line with an empty side for the disk.
 */
function resolveRun(
  lines: readonly string[],
  run: ChangedRun,
  exactly: (now: readonly string[]) => (string | null)[],
  resolver: Resolver,
): string[] {
  const span = spanBetweenContext(lines, run)
  const recorded = Math.min(run.line - 1, lines.length - 1)
  const [start, end] = span ?? [recorded, recorded]
  const now = lines.slice(start, end)
  const exact = exactly(now)
  const reverted = exact.map((each, index) => each ?? (run.removed[index] as string))
  const joined = (some: readonly string[]): string => some.map((each) => `${each}\n`).join('')
  const resolution = resolver({
    key: JSON.stringify(run),
    kind: 'lines',
    line: span ? start + 1 : null,
    now: joined(now),
    left: joined(run.added),
    reverted: joined(reverted),
    choices: span && !exact.includes(null) ? [...RESOLUTIONS] : ['keep', 'markers'],
  })
  const cr = (lines[start] || lines[start - 1])?.endsWith('\r') ? '\r' : ''
  const markers = [MARKERS.start + cr, ...now, MARKERS.middle + cr, ...reverted, MARKERS.end + cr]
  return [...lines.slice(0, start), ...{ keep: now, revert: reverted, markers }[resolution], ...lines.slice(end)]
}

/** Replaces the run's added lines with its removed ones. Changes nothing if the run has been undone already. */
function undoRun(
  lines: readonly string[],
  run: ChangedRun,
  restoreIndentation: IndentationRestorer | undefined,
  text: string,
  resolver: Resolver,
): string[] {
  const { removed, added } = run
  const at = findLines(lines, added, run)
  const undoneAt = findLines(lines, removed, run)
  if (at < 0 && undoneAt >= 0) return [...lines]
  const exactly = (now: readonly string[]): (string | null)[] =>
    restoreIndentation ? removed.map((each) => restoreIndentation(each, now, text)) : removed
  if (at < 0) return resolveRun(lines, run, exactly, resolver)
  const exact = exactly(lines.slice(at, at + added.length))
  if (!exact.every((each) => each !== null))
    throw new Refusal('The patch does not record whether the removed lines began with tabs or spaces.')
  return [...lines.slice(0, at), ...exact, ...lines.slice(at + added.length)]
}

export function statedHunks(hunks: readonly Hunk[], restoreIndentation?: IndentationRestorer): StatedEdit {
  function undo(text: string, resolver: Resolver): string {
    const runs = hunks.flatMap((hunk) => {
      const own = runsOf(hunk)
      const last = own.at(-1)
      if (last && hunk.before.lacksFinalNewline !== hunk.after.lacksFinalNewline) {
        last.isAtEnd = true
        last[hunk.before.lacksFinalNewline ? 'added' : 'removed'].push('')
      }
      return own
    })
    return runs
      .reduceRight((lines, run) => undoRun(lines, run, restoreIndentation, text, resolver), text.split('\n'))
      .join('\n')
  }
  return { lines: () => linesIn(hunks), undo }
}

export interface Fragment {
  from: string
  to: string
  /** Each occurrence was replaced. */
  everywhere?: boolean
}

/**
 * Replaces `to` with `from`, if `to` occurs once and `from` nowhere else. Changes nothing if the edit has been undone
 * already.
 */
function undoFragment(text: string, { from, to }: Fragment, resolver: Resolver): string {
  const at = text.indexOf(to)
  if (at < 0 && text.includes(from)) return text
  if (at < 0) {
    const key = JSON.stringify([from, to])
    const sides = { now: '', left: to, reverted: from }
    if (resolver({ key, kind: 'lines', line: null, ...sides, choices: ['keep', 'markers'] }) === 'keep') return text
    // The edit's place is unknown, so the markers go at the end of the file.
    return `${text}${text === '' || text.endsWith('\n') ? '' : '\n'}${withMarkers('', from, '\n')}`
  }
  const rest = [text.slice(0, at), text.slice(at + to.length)] as const
  if (text.includes(to, at + 1) || rest.some((part) => part.includes(from)))
    throw new Refusal('The edit has no line numbers, and fits more than one place in the file.')
  return rest.join(from)
}

/** An edit that is stated only as replaced strings, with no context and no line numbers. */
export function statedFragments(fragments: readonly Fragment[]): StatedEdit {
  const linesOf = ({ from, to }: Fragment): DiffLine[] => {
    const diff = diffFragments(from, to, DIFF_MS)
    return diff.type === 'text' ? diff.lines.map(({ type, text }) => ({ type, text })) : []
  }
  const canUndo = fragments.every(({ from, to, everywhere }) => from !== '' && hasWords(to) && !everywhere)
  return {
    lines: () =>
      fragments.flatMap((each, index) => [
        ...(index > 0 ? [{ type: 'gap', text: '' } as const] : []),
        ...linesOf(each),
      ]),
    undo: canUndo
      ? (text, resolver) => fragments.reduceRight((current, each) => undoFragment(current, each, resolver), text)
      : undefined,
  }
}
