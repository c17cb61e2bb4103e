// An account for a source that keeps no file's content: which files its calls changed, and the edits that they state.
import { toolFailed } from '../../shared/diagnostics.ts'
import type { ToolBlock } from '../../shared/model.ts'
import type { OpenHistory } from '../history/history.ts'
import { oneLine } from '../history/labels.ts'
import { callLabel } from '../history/patch.ts'
import { resolvedIn } from '../history/paths.ts'
import { pacer } from '../io/pacing.ts'
import { obj } from '../storage/shape.ts'
import type { HistoryEvents } from './derived-snapshots.ts'
import { EventLog } from './event-log.ts'
import type { FileEvent } from './events.ts'
import { shellEffects } from './shell/effects.ts'
import { statedFragments } from './stated.ts'
import { toLf } from './text-form.ts'

const LABEL_LENGTH = 60

export interface CallingHistory {
  id: string
  project: string | null
  history: OpenHistory
  /** The histories that it spawned, by id, oldest first. */
  children: ReadonlyMap<string, () => Promise<CallingHistory>>
}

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

/** A child's calls count as part of the node that spawned it, or of the end where none is known to have. */
export async function eventsFromCalls(root: CallingHistory): Promise<HistoryEvents> {
  const log = new EventLog()
  const family = new Set<string>()
  const pace = pacer()

  async function addHistory({ id: actor, project, history, children }: CallingHistory): Promise<void> {
    family.add(actor)
    const addChildren = async (ids: Iterable<string>): Promise<void> => {
      for (const id of ids) {
        const open = family.has(id) ? undefined : children.get(id)
        if (open) await addHistory(await open())
      }
    }
    for (const { id: record, label, tools, children: spawned = [] } of history.graph.nodes) {
      log.add({ by: { record, label, actor }, startsStep: true })
      for (const block of tools?.length ? (await history.body(record)).blocks : []) {
        if (block.type !== 'tool') continue
        const by = { record, label: oneLine(callLabel(block, project), LABEL_LENGTH), actor }
        log.add({ by, startsStep: false, events: eventsOfCall(block, project) })
      }
      await addChildren(spawned)
      log.add({ by: { record, label, actor }, startsStep: false })
      await pace()
    }
    await addChildren(children.keys())
  }

  await addHistory(root)
  return { log: log, actor: root.id, family, isRoot: true }
}
