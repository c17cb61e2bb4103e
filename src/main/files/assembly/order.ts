// Merges the transcripts of a session and its relatives into one order.
import { bisect } from '../../../shared/bisect.ts'
import type { EventBatch } from '../event-log.ts'
import { RISK, type Risk } from '../events.ts'
import { anyFileMayChange } from '../step-events.ts'

/** A call that started a subagent. `from` and `to` are indexes of batches in the caller's transcript. */
export interface Spawn {
  /** The subagent's id, where it is known. */
  child: string | undefined
  label: string
  /** The subagent began after this batch. */
  from: number
  /** Only where the call waited for the subagent, which then ended before this batch. */
  to?: number
  /** How likely the subagent is to have changed any file, for when its transcript is missing. */
  riskIfMissing: Risk
}

/** What a codec provides for one history: its batches, in the order of its own records. */
export interface TranscriptEvents {
  id: string
  /** The history whose subagent this is. A relative without one, such as a fork, is merged by time alone. */
  parent?: string
  batches: readonly EventBatch[]
  spawns: readonly Spawn[]
}

export interface OrderedBatch {
  batch: EventBatch
  /** The id of the transcript that holds it. */
  transcript: string
  /** Never less than that of the batch before, even where the clock was set back. */
  time: number
}

function withRisingTimes(batches: OrderedBatch[]): OrderedBatch[] {
  let latest = 0
  for (const each of batches) {
    latest = Math.max(latest, each.time)
    each.time = latest
  }
  return batches
}

/** A subagent whose transcript is missing counts as a command that may have changed any file until its turn ended. */
function missingSubagent({ id, batches }: TranscriptEvents, spawn: Spawn): [index: number, EventBatch] {
  const { label, from, to, riskIfMissing } = spawn
  const nextPrompt = batches.findIndex(({ isPrompt }, index) => index > from && isPrompt)
  const end = to ?? (nextPrompt < 0 ? batches.length : nextPrompt)
  const why = `the subagent of “${label}”, whose transcript is missing, may have changed it`
  const by = { record: '', label, actor: id, isCommand: true }
  const events = [anyFileMayChange(riskIfMissing, why)]
  return [end, { by, startsStep: false, events, run: { overlaps: Math.max(0, end - from - 1) } }]
}

/** Gives each of a child's batches the index of the parent's batch that it comes before. */
function positions(parent: readonly OrderedBatch[], child: OrderedBatch[], spawn?: Spawn): [number, OrderedBatch][] {
  const earliest = spawn ? spawn.from + 1 : 0
  const latest = spawn?.to ?? parent.length
  let isResumed = false
  return child.map((each, index) => {
    // A subagent can be given another prompt after its call has returned.
    const isOwnPrompt = each.batch.isPrompt === true && each.transcript === spawn?.child
    isResumed ||= index > 0 && isOwnPrompt && each.time > (parent[latest]?.time ?? 0)
    const byTime = bisect(parent.length, (at) => (parent[at] as OrderedBatch).time >= each.time)
    return [Math.max(earliest, isResumed ? byTime : Math.min(byTime, latest)), each]
  })
}

/**
 * Each transcript keeps its own order, and they are interleaved by time. Clocks are coarse, so a subagent is also held
 * between the start and the result of the call that waited for it.
 */
export function inDiskOrder(transcripts: readonly TranscriptEvents[]): OrderedBatch[] {
  const [root] = transcripts
  if (!root) return []
  const ids = new Set(transcripts.map(({ id }) => id))
  const children = Map.groupBy(transcripts, ({ parent }) =>
    parent !== undefined && ids.has(parent) ? parent : root.id,
  )
  const merged = new Set<TranscriptEvents>()

  function withChildren(transcript: TranscriptEvents, candidates: readonly TranscriptEvents[]): OrderedBatch[] {
    const { id, batches, spawns } = transcript
    merged.add(transcript)
    const own = withRisingTimes(batches.map((batch) => ({ batch, transcript: id, time: batch.time ?? 0 })))
    const byChild = Map.groupBy(spawns, ({ child }) => child)
    for (const [child, [spawn]] of byChild) {
      const caller = own[spawn?.from ?? -1]
      if (child !== undefined && caller)
        caller.batch = { ...caller.batch, spawns: [...(caller.batch.spawns ?? []), child] }
    }
    const inserts = candidates.flatMap((child) =>
      merged.has(child)
        ? []
        : positions(own, withChildren(child, children.get(child.id) ?? []), byChild.get(child.id)?.[0]),
    )
    for (const spawn of spawns) {
      if (spawn.riskIfMissing === RISK.none || ids.has(spawn.child ?? '')) continue
      const [index, batch] = missingSubagent(transcript, spawn)
      inserts.push([index, { batch, transcript: id, time: own[index - 1]?.time ?? 0 }])
    }
    if (inserts.length === 0) return own
    const all = [...own.map((each, index): [number, OrderedBatch] => [index + 0.5, each]), ...inserts]
    all.sort(([a, first], [b, second]) => a - b || first.time - second.time)
    return withRisingTimes(all.map(([, each]) => each))
  }

  // The root's own ancestors, and transcripts whose parents form a cycle, are below no child of the root.
  return withChildren(root, [...(children.get(root.id) ?? []), ...transcripts])
}
