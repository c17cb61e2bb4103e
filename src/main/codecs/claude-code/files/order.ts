// The notes of a session and its subagents in the order in which they happened.
import { bisect } from '../../../../shared/bisect.ts'
import { RISK } from '../../../files/events.ts'
import type { RecordBatch, Spawn } from './batch.ts'
import type { TranscriptReader } from './reader.ts'

export interface Member {
  transcript: TranscriptReader
  /** The call that started it, where its meta file says. */
  spawnedBy: string | undefined
}

export interface Order {
  notes: RecordBatch[]
  /** Each history's id with those of its descendants. */
  families: Map<string, Set<string>>
}

interface Child {
  transcript: TranscriptReader
  spawn: Spawn | undefined
}

/** An agent that no call is known to have started counts as the root's. */
function childrenByParent(root: TranscriptReader, agents: readonly Member[]): Map<TranscriptReader, Child[]> {
  const starts = new Map<string | undefined, [TranscriptReader, Spawn]>()
  // The root comes last, since a fork repeats its parent's calls.
  for (const parent of [...agents.map(({ transcript }) => transcript), root]) {
    for (const [call, spawn] of parent.calls.spawns) {
      starts.set(call, [parent, spawn])
      if (spawn.agent) starts.set(spawn.agent, [parent, spawn])
    }
  }
  const children = new Map<TranscriptReader, Child[]>()
  for (const { transcript, spawnedBy } of agents) {
    const [parent, spawn] = starts.get(spawnedBy) ?? starts.get(transcript.around.id) ?? [root, undefined]
    const siblings = children.get(parent) ?? []
    siblings.push({ transcript, spawn })
    children.set(parent, siblings)
  }
  return children
}

/** Each of `inner` with the place of the note in `outer` that it comes before. */
function placed(
  outer: readonly RecordBatch[],
  inner: readonly RecordBatch[],
  spawn: Spawn | undefined,
): [number, RecordBatch][] {
  const least = spawn ? spawn.from + 1 : 0
  const most = spawn?.to ?? outer.length
  let isResumed = false
  return inner.map((note, index) => {
    // An agent can be given more work after its call has returned.
    isResumed ||= index > 0 && note.isPrompt === true && note.time > (outer[most]?.time ?? 0)
    const byTime = bisect(outer.length, (at) => (outer[at] as RecordBatch).time >= note.time)
    return [Math.max(least, isResumed ? byTime : Math.min(byTime, most)), note]
  })
}

export function inOrder(root: TranscriptReader, agents: readonly Member[]): Order {
  const children = childrenByParent(root, agents)
  const families = new Map<string, Set<string>>()

  function merged(transcript: TranscriptReader): RecordBatch[] {
    const { batches: notes, around } = transcript
    const family = new Set([around.id])
    families.set(around.id, family)
    const calls = new Set(notes.map(({ call }) => call))
    const unmet = new Set(transcript.calls.spawns.values())
    const inserts = (children.get(transcript) ?? []).flatMap(({ transcript: child, spawn }) => {
      if (families.has(child.around.id)) return []
      const inner = merged(child).filter(({ call }) => call === undefined || !calls.has(call))
      for (const member of families.get(child.around.id) ?? []) family.add(member)
      if (spawn) unmet.delete(spawn)
      return placed(notes, inner, spawn)
    })
    for (const { from, to = from + 1, risk, agent } of unmet) {
      const note = notes[from] as RecordBatch
      if (risk === RISK.none || family.has(agent ?? '')) continue
      const why = `the subagent of “${note.by.label}”, whose transcript is missing, may have changed it`
      inserts.push([
        to,
        { ...note, by: { ...note.by, record: '' }, events: [{ type: 'possible-write', path: '', risk, why }] },
      ])
    }
    const own = notes.map((note, index): [number, RecordBatch] => [index + 0.5, note])
    return [...own, ...inserts]
      .sort(([a, first], [b, second]) => a - b || first.time - second.time)
      .map(([, note]) => note)
  }

  return { notes: merged(root), families }
}
