// Works out how a history ends. Only the last entries are needed, so the library can read just a file's tail.
import type { Status, Stop } from '../../../shared/model.ts'
import { stateOf } from '../calls.ts'
import type { Ending } from '../facts.ts'
import { type Moment, stopSentence } from '../stop.ts'
import { asks, type BuilderEntry } from './entry.ts'
import type { Folding } from './folding.ts'
import { type Group, type Pair, retriesIn } from './group.ts'

const SILENCE: Ending = { cause: 'silence' }

export interface FinalState {
  status: Status
  /** True if a run that is still in progress would look the same. */
  openEnded: boolean
  /** The node that decides the status. Absent for an empty history, or a tail that is too short. */
  group?: Group
  /** The time of the record that decides the status. */
  time?: number
  ending?: Ending
  /** A compaction lies between that node and the end. */
  isBehindCompaction?: boolean
}

const isActive = ({ traits }: BuilderEntry): boolean => !traits.passive && !traits.inline

/** Finds the head: the node of the last active entry, or the last of the passive nodes that follow it. */
export function headOf(entries: readonly BuilderEntry[], { groups, owners, anchors }: Folding): Group | undefined {
  const last = entries.findLastIndex(isActive)
  let head = anchors[last] ?? owners[last] ?? groups.at(-1)
  for (const group of groups.slice(head?.index)) {
    const { index, traits } = group.lead
    if (group.parent === head && !traits.inline && !traits.undone && (index > last || traits.aside || traits.passive))
      head = group
  }
  return head
}

function decidesStatus(entry: BuilderEntry, group: Group): boolean {
  if (!isActive(entry)) return false
  if (entry.traits.final) return true
  if (entry.kind === 'reply') return !entry.traits.synthetic || entry.ending !== undefined
  // A command that printed its own output expects no reply from the model.
  if (entry.kind === 'command' && group.entries.some(({ kind }) => kind === 'output')) return false
  return asks(entry)
}

function finalStateAt(entry: BuilderEntry, group: Group, entries: readonly BuilderEntry[]): FinalState {
  if (entry.ending?.cause === 'error') return { status: 'failed', openEnded: false, group, ending: entry.ending }
  const isReply = entry.kind === 'reply'
  if (!entry.ending && (entry.traits.final || (isReply && !entry.traits.asks && group.pairs.length === 0)))
    return { status: 'complete', openEnded: false, group }
  if (entry.ending && (entry.kind === 'note' || entry.ending.cause === 'user'))
    return { status: 'interrupted', openEnded: false, group, ending: entry.ending }
  const ended = entries
    .slice(group.lead.index)
    .find(({ ending, kind, traits }) => ending && kind !== 'reply' && !traits.inline)?.ending
  // An agent may continue by itself after a truncated reply, so the history stays open-ended.
  const ending = ended ?? (isReply ? entry.ending : undefined) ?? SILENCE
  return { status: 'interrupted', openEnded: !ended, group, ending }
}

export function finalStateOf(entries: readonly BuilderEntry[], { owners, links }: Folding): FinalState {
  let isBehindCompaction = false
  for (let index = entries.findLastIndex(isActive); index >= 0; index = links.parents[index] ?? -1) {
    const entry = entries[index] as BuilderEntry
    const group = owners[index]
    if (group && decidesStatus(entry, group))
      return { ...finalStateAt(entry, group, entries), time: entry.time ?? undefined, isBehindCompaction }
    isBehindCompaction ||= entry.kind === 'compaction'
  }
  return { status: 'empty', openEnded: false }
}

function nameOf({ call }: Pair): string {
  return call.isCommand && call.label.startsWith(`${call.name} `) ? call.label.slice(call.name.length + 1) : call.label
}

function momentOf({ lead, pairs }: Group, head: Group): Moment {
  const [unanswered, another] = pairs.filter(({ result }) => !result)
  if (unanswered) return { at: 'during', call: nameOf(unanswered), orLater: another !== undefined }
  if (head.lead.kind === 'retry') return { at: 'retrying', error: head.lead.label }
  const last = pairs.at(-1)
  if (last) return { at: stateOf(last.result, last.call.name) === 'ok' ? 'returned' : 'failed', call: nameOf(last) }
  if (lead.kind === 'reply') return { at: 'replying' }
  return { at: lead.kind === 'prompt' || lead.kind === 'command' ? 'prompt' : 'message' }
}

function reasonOf(group: Group, ending: Ending, head: Group): string {
  const { parent, lead } = group
  if (ending.cause === 'error' && parent?.lead.kind === 'retry') {
    const message = parent.entries.findLast(({ kind }) => kind === 'retry')?.label
    return stopSentence({ ...ending, message }, { at: 'waiting' }, retriesIn(parent) + 1)
  }
  // An interruption that has its own node refers to the step before it.
  const pairs = (ending.cause === 'user' && lead.ending?.cause === 'user' ? parent : group)?.pairs ?? []
  const declined = pairs.find(({ result }) => result?.declined)
  if (declined && (ending.cause === 'user' || ending.cause === 'silence') && pairs.every(({ result }) => result))
    return stopSentence({ cause: 'declined' }, { at: 'before', call: nameOf(declined) })
  if (ending.cause !== 'user') return stopSentence(ending, momentOf(group, head))
  // If the interruption is recorded in a reply, only a call flagged `isCut` was interrupted, not
  // one that merely failed.
  const cut = pairs.findLast(({ result }) =>
    result && lead.kind === 'reply' ? result.isCut : result?.isError !== false,
  )
  return stopSentence(ending, cut ? { at: 'during', call: nameOf(cut) } : { at: 'waiting' })
}

export function stopOf({ group, ending }: FinalState, head: Group | undefined, known?: Ending): Stop | null {
  if (!group || !ending) return null
  return {
    node: group.lead.id,
    reason: reasonOf(group, ending.cause === 'silence' ? (known ?? ending) : ending, head ?? group),
  }
}
