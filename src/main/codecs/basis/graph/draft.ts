import type { Block, Field, Mark, NodeKind, Outcome, RawRecord } from '../../../../shared/model.ts'
import type { TranscriptEntry } from '../entries.ts'
import type { Round } from './rounds.ts'

/** A node under construction: the entries merged into it, and what other records add to it. */
export interface Draft {
  id: string
  parent: string | null
  kind: NodeKind
  time: number | null
  entries: TranscriptEntry[]
  round?: Round
  /** `label` and `outcome` override what would be derived from the entries. */
  label?: string
  outcome?: Outcome
  marks: Mark[]
  blocks: Block[]
  fields: Field[]
  raw: RawRecord[]
  /** The agents that this node spawned. `call` is the id of the spawning tool call. */
  children: { id: string; call: string | undefined }[]
}

const KINDS = new Map<string, NodeKind>([
  ['user_turn', 'prompt'],
  ['assistant_turn', 'step'],
  ['compaction_summary', 'compaction'],
])

export function newDraft(id: string, kind: NodeKind, time: number | null, entries: TranscriptEntry[] = []): Draft {
  return { id, parent: null, kind, time, entries, marks: [], blocks: [], fields: [], raw: [], children: [] }
}

export function draftOf(entry: TranscriptEntry): Draft {
  return newDraft(entry.id, KINDS.get(entry.type) ?? 'event', entry.time, [entry])
}

/** The ids from `head` back to its root. */
export function pathTo(drafts: readonly Draft[], head: Draft | undefined): Set<string> {
  const byId = new Map(drafts.map((draft) => [draft.id, draft]))
  const path = new Set<string>()
  for (let at = head; at && !path.has(at.id); at = byId.get(at.parent ?? '')) path.add(at.id)
  return path
}

/** Returns the index of the last item that began at or before `time`, or -1. `items` must be sorted by time. */
export function lastIndexAtOrBefore<T>(
  items: readonly T[],
  time: number,
  startOf: (item: T) => number | null | undefined,
): number {
  let low = 0
  let high = items.length
  while (low < high) {
    const middle = (low + high) >>> 1
    if ((startOf(items[middle] as T) ?? 0) <= time) low = middle + 1
    else high = middle
  }
  return low - 1
}

/** A stable sort by time. An item without a time stays after the item that precedes it. */
export function inTimeOrder<T extends { time: number | null }>(items: readonly T[]): T[] {
  let last = 0
  const keyed = items.map((item) => {
    last = item.time ?? last
    return { item, key: last }
  })
  return keyed.sort((a, b) => a.key - b.key).map(({ item }) => item)
}
