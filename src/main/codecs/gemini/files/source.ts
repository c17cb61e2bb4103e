// The file events of a session and its subagents.
import { assemblersOf, type FileEventSource } from '../../../files/assembly/assembler.ts'
import type { Spawn, TranscriptEvents } from '../../../files/assembly/order.ts'
import type { EventBatch } from '../../../files/event-log.ts'
import { RISK } from '../../../files/events.ts'
import type { HistoryEvents } from '../../../files/source.ts'
import { stampOf } from '../../../io/files.ts'
import { childrenOf, filesIn, type GeminiRef, rootOf } from '../refs.ts'
import { Transcript } from '../transcript.ts'
import { Checkpoints } from './checkpoints.ts'
import { type NodeBatches, TranscriptReader } from './reader.ts'

interface Subagent {
  id: string
  nodes: NodeBatches[]
}

const batchesOf = ({ opening, calls, closing }: NodeBatches): EventBatch[] => [opening, ...calls, closing]

/** The node whose call names the subagent. One that is still running, or was killed, is known only by when it began. */
function spawnerOf({ id, nodes: [first] }: Subagent, nodes: readonly NodeBatches[]): NodeBatches | undefined {
  const named = nodes.find(({ agents }) => agents.some((agent) => agent.id === id))
  const earlier = nodes.filter(({ time }) => time <= (first?.time ?? 0))
  return named ?? earlier.findLast(({ agents }) => agents.some((agent) => !agent.id)) ?? earlier.at(-1) ?? nodes[0]
}

/** `start` is the index of the node's first batch. Subagents that are called in a row all start with the first. */
function spawnsOf({ opening, calls, agents }: NodeBatches, start: number, subagents: readonly Subagent[]): Spawn[] {
  const firstOfRow = (index: number): number =>
    agents.some((agent) => agent.index === index - 1) ? firstOfRow(index - 1) : index
  const spawnAt = (index: number, child: string | undefined): Spawn => {
    const from = start + firstOfRow(index)
    return { child, label: (calls[index] ?? opening).by.label, from, to: from + 1, riskIfMissing: RISK.named }
  }
  const callOf = (id: string): number =>
    (agents.find((agent) => agent.id === id) ?? agents.find((agent) => !agent.id))?.index ?? calls.length
  const missing = agents.filter((agent) => !subagents.some(({ id }) => id === (agent.id ?? id)))
  return [...subagents.map(({ id }) => spawnAt(callOf(id), id)), ...missing.map(({ index, id }) => spawnAt(index, id))]
}

const source: FileEventSource<GeminiRef, TranscriptReader> = {
  keyOf: ({ path }) => path,
  stampOf: (ref) => stampOf(...filesIn(ref)),
  read: async (ref, outdated) =>
    outdated && (await outdated.transcript.readOn())
      ? outdated
      : new TranscriptReader(await new Transcript(ref).read()),
  relatives: (ref) => childrenOf(ref),

  async events([{ ref, reader }, ...others]) {
    reader.checkpoints ??= Checkpoints.of(reader.transcript)
    const checkpoints = (await reader.checkpoints?.refresh()) ?? null
    const { nodes, after } = await reader.nodes(reader.transcript.header.kind !== 'subagent', checkpoints)
    const subagents: Subagent[] = []
    for (const other of others)
      subagents.push({ id: other.ref.id, nodes: (await other.reader.nodes(false, checkpoints)).nodes })

    const bySpawner = Map.groupBy(subagents, (subagent) => spawnerOf(subagent, nodes))
    const batches: EventBatch[] = []
    const spawns: Spawn[] = []
    for (const node of nodes) {
      spawns.push(...spawnsOf(node, batches.length, bySpawner.get(node) ?? []))
      batches.push(...batchesOf(node))
    }
    batches.push({ by: { record: '', label: 'the end', actor: ref.id }, startsStep: true, initialEvents: after })
    const children = subagents.map(
      ({ id, nodes: own }): TranscriptEvents => ({ id, parent: ref.id, batches: own.flatMap(batchesOf), spawns: [] }),
    )
    return { transcripts: [{ id: ref.id, batches, spawns }, ...children] }
  },
}

const assemblerOf = assemblersOf(source)
const roots = new WeakMap<GeminiRef, GeminiRef>()

/** A subagent's events are part of its session's, where that session is in the store. */
export async function loadEvents(ref: GeminiRef): Promise<HistoryEvents> {
  const root = roots.get(ref) ?? rootOf(ref)
  roots.set(ref, root)
  return (await assemblerOf(filesIn(root).join('\n')).load(root)).eventsOf(ref.id)
}
