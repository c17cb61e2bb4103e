// File events for a source that records no file content: which files its calls changed, and the edits that they state.
import { toolFailed } from '../../shared/diagnostics.ts'
import type { ToolBlock } from '../../shared/model.ts'
import type { OpenHistory } from '../history/history.ts'
import { callLabel } from '../history/patch.ts'
import { resolvedIn } from '../history/paths.ts'
import { pacer } from '../io/pacing.ts'
import { obj } from '../storage/shape.ts'
import { assemble } from './assembly/assembler.ts'
import type { Spawn, TranscriptEvents } from './assembly/order.ts'
import type { EventBatch } from './event-log.ts'
import type { FileEvent } from './events.ts'
import { RISK } from './events.ts'
import { shellEffects } from './shell/effects.ts'
import type { HistoryEvents } from './source.ts'
import { statedFragments } from './stated.ts'
import { originOf } from './step-events.ts'
import { toLf } from './text-form.ts'

export interface CallingHistory {
  id: string
  project: string | null
  history: OpenHistory
  children: Subagents
}

export interface Subagent {
  open(): Promise<CallingHistory>
  /** The times of its first and last record, where they are at hand. */
  from?: number | null
  to?: number | null
  /** False if its records, and those of its own subagents, surely have no match. Quicker than opening it. */
  mayHaveText?(pattern: RegExp): boolean
}

/** By id, oldest first. */
export type Subagents = ReadonlyMap<string, Subagent>

function eventsOfCall(call: ToolBlock, project: string | null): FileEvent[] {
  const { command, edits, output, declined, input } = call
  if (declined) return []
  // The folder that a command ran in is not certain, so nothing that it did is taken for sure.
  if (command !== undefined && !edits) return shellEffects({ command, cwd: project, output: null })
  if (output === null || toolFailed(call)) return []
  const everywhere = obj(input).replace_all === true
  return [...Map.groupBy(edits ?? [], ({ path }) => resolvedIn(project, path))].map(([path, own]) => {
    const fragments = own.map(({ before, after }) => ({ from: toLf(before), to: toLf(after), everywhere }))
    return { type: 'change', path, stated: () => statedFragments(fragments) }
  })
}

/** A child's calls count as part of the node that spawned it, or come last where no node is known to have. */
async function transcriptOf({ id, project, history, children }: CallingHistory): Promise<TranscriptEvents> {
  const batches: EventBatch[] = []
  const spawns: Spawn[] = []
  const spawnHere = (child: string, label: string): number =>
    spawns.push({ child, label, from: batches.length - 1, to: batches.length, riskIfMissing: RISK.none })
  const pace = pacer()
  for (const { id: record, label, tools, children: spawned = [] } of history.graph.nodes) {
    const by = { record, label, actor: id }
    batches.push({ by, startsStep: true })
    for (const block of tools?.length ? (await history.body(record)).blocks : []) {
      if (block.type !== 'tool') continue
      const origin = originOf(id, record, callLabel(block, project))
      const events = eventsOfCall(block, project)
      const isCommand = events.some(({ type }) => type === 'possible-write')
      batches.push({
        by: { ...origin, isCommand },
        startsStep: false,
        events,
        run: { overlaps: 0 },
      })
    }
    for (const child of spawned) spawnHere(child, label)
    batches.push({ by, startsStep: false })
    await pace()
  }
  for (const child of children.keys()) spawnHere(child, '')
  return { id, batches, spawns }
}

export async function eventsFromCalls(root: CallingHistory): Promise<HistoryEvents> {
  const transcripts = new Map<string, TranscriptEvents>()
  async function add(history: CallingHistory, parent?: string): Promise<void> {
    transcripts.set(history.id, { ...(await transcriptOf(history)), parent })
    for (const [id, { open }] of history.children) if (!transcripts.has(id)) await add(await open(), history.id)
  }
  await add(root)
  return (await assemble({ transcripts: [...transcripts.values()] })).eventsOf(root.id)
}
