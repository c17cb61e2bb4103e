// Turns entries into draft nodes: links them to parents, merges results into steps, and places compactions.
import { parentsFirst } from '../../../history/graph.ts'
import { replyLabel } from '../../../history/message-labels.ts'
import type { TranscriptEntry } from '../entries.ts'
import type { Transcript } from '../records.ts'
import { type Draft, draftOf, inTimeOrder, lastIndexAtOrBefore } from './draft.ts'
import type { Round } from './rounds.ts'

export interface Thread {
  /** Sorted by time. */
  drafts: Draft[]
  head: Draft | undefined
}

interface Link {
  id: string
  parent: string | null
  time: number | null
  entry: TranscriptEntry
}

/** If a compaction dropped an entry's parent, or none was recorded, the previous entry in the list is the parent. */
function linksOf({ active, archive, logs }: Transcript): Link[] {
  const lists = [active, archive, ...logs.toReversed()]
  const known = new Set(lists.flatMap((list) => list.map(({ id }) => id)))
  const links = new Map<string, Link>()
  for (const list of lists) {
    for (const [index, entry] of list.entries()) {
      if (links.has(entry.id)) continue
      const { id, parentId, time } = entry
      const isRoot = parentId === null && time !== null && list !== active
      const fallback = isRoot ? null : (list[index - 1]?.id ?? null)
      links.set(id, { id, time, entry, parent: parentId !== null && known.has(parentId) ? parentId : fallback })
    }
  }
  return inTimeOrder([...links.values()])
}

/** Merges results into their steps. `tips` maps each entry's id to the draft that the entry's children follow. */
function fold(links: readonly Link[]): { drafts: Draft[]; tips: Map<string, Draft> } {
  const drafts: Draft[] = []
  const tips = new Map<string, Draft>()
  const awaited = new Map<string, Draft>()
  for (const { entry, parent } of links) {
    const tip = tips.get(parent ?? '')
    const isWaiting = tip?.entries[0]?.calls.some(({ id }) => awaited.get(id) === tip)
    const caller = entry.results.map(({ id }) => awaited.get(id)).find(Boolean)
    const step = caller ?? (isWaiting && entry.delegation?.kind === 'subagent' ? tip : undefined)
    if (step) {
      step.entries.push(entry)
      for (const { id } of entry.results) awaited.delete(id)
      tips.set(entry.id, tip ?? step)
      continue
    }
    const draft = { ...draftOf(entry), parent: tip?.id ?? null }
    for (const { id } of entry.calls) awaited.set(id, draft)
    drafts.push(draft)
    tips.set(entry.id, draft)
  }
  return { drafts: inTimeOrder(drafts), tips }
}

/**
 * A compaction summary is recorded as a child of the prompt that the compaction kept, so it would be drawn as a dead
 * end. If the entries that it replaced are still known, this moves the summary to the time when it was made.
 */
function inlineCompactions(thread: Thread, active: ReadonlySet<string>): void {
  const { drafts } = thread
  const positions = new Map(drafts.map(({ id }, index) => [id, index]))
  const followers = Map.groupBy(drafts.keys(), (index) => drafts[index]?.parent)
  for (const [index, summary] of drafts.entries()) {
    if (summary.kind !== 'compaction' || summary.time === null) continue
    if (followers.get(summary.id)?.some((follower) => follower < index)) continue
    const isOlder = (id: string | null | undefined): boolean => (positions.get(id ?? '') ?? index) < index
    const endsThePath = active.has(summary.id) && isOlder(thread.head?.id)
    const next = drafts[index + 1]?.parent
    const anchor = endsThePath ? thread.head?.id : isOlder(next) ? next : drafts[index - 1]?.id
    if (!anchor) continue
    summary.parent = anchor
    for (const follower of followers.get(anchor) ?? []) {
      const later = follower > index ? drafts[follower] : undefined
      // Only the entry that came next moves below the summary. Any other is a later rewind to before the compaction.
      if (later && (follower === index + 1 || active.has(later.id) === active.has(summary.id)))
        later.parent = summary.id
    }
    if (endsThePath) thread.head = summary
  }
}

export function threadOf(transcript: Transcript, hasMemory: boolean, onCycle: (entry: string) => void): Thread {
  const { drafts, tips } = fold(parentsFirst(linksOf(transcript), ({ id }) => onCycle(id)))
  const thread = { drafts, head: hasMemory ? tips.get(transcript.active.at(-1)?.id ?? '') : drafts.at(-1) }
  inlineCompactions(thread, new Set(transcript.active.map(({ id }) => id)))
  return thread
}

/** Gives each step its round: by time where both have one, else by its first tool call or its text, else in order. */
export function matchRounds(drafts: readonly Draft[], rounds: readonly Round[]): void {
  const steps = drafts.filter(({ kind }) => kind === 'step')
  const timed = rounds[0]?.start !== undefined
  const free = new Set(rounds)
  const answered = rounds.filter((round) => round.answered)
  const byContent = Map.groupBy(answered, ({ tools, text }) => tools.keys().next().value ?? replyLabel(text))
  for (const step of steps) {
    const [entry] = step.entries
    const round =
      timed && step.time !== null
        ? rounds[lastIndexAtOrBefore(rounds, step.time, ({ start }) => start)]
        : byContent.get(entry?.calls[0]?.id ?? entry?.preview ?? '')?.shift()
    if (round && free.delete(round)) step.round = round
  }
  const untimed = steps.filter(({ round, time }) => !round && time === null)
  const left = answered.filter((round) => free.has(round))
  if (untimed.length === left.length) for (const [index, step] of untimed.entries()) step.round = left[index]
}
