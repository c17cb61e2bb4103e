// Builds the nodes of the logs other than the journal and the versions: candidates, runs and previews.
import { diagnosticsOf } from '../../../shared/diagnostics.ts'
import type { HistoryNode, NodeKind } from '../../../shared/model.ts'
import { parentsFirst } from '../../history/graph.ts'
import { arr, type Json, obj, str, timeOf } from '../../storage/shape.ts'
import { noteBlocks, plainBlocks, recordFields, renderBlocks } from './blocks.ts'
import { addMark, type Context, type Item, labelOf, report } from './items.ts'
import type { LogRecord } from './logs.ts'

const RUN_TEXTS = ['brief', 'constraints', 'plan']

function nodeOf(id: string, kind: NodeKind, value: Json, ...label: (string | undefined)[]): HistoryNode {
  const time = timeOf(value.timestamp_ms)
  return { id, parent: null, aliases: [], kind, label: labelOf(...label), outcome: 'ok', time }
}

function candidateOf(context: Context, records: LogRecord[]): Item {
  const [first] = records as [LogRecord]
  const { value } = records.at(-1) ?? first
  const id = context.claim(first.id)
  const node = nodeOf(id, 'version', first.value, id, str(value.notes) ?? str(value.workspace_role) ?? 'candidate')
  const status = str(value.status)
  if (status) addMark(node, 'info', status)
  if (status === 'rejected') node.abandoned = true
  const statuses = records.map((record) => str(record.value.status) ?? '?').join(' → ')
  const changes = records.length > 1 ? [{ name: 'Status changes', value: statuses }] : []
  const { timestamp_ms, ...untimed } = value
  const shown = timestamp_ms === first.value.timestamp_ms ? value : { ...untimed, status_set_ms: timestamp_ms }
  return {
    node,
    records,
    snapshot: str(value.snapshot_hash),
    body: () => ({ blocks: plainBlocks(value, 'notes'), fields: [...recordFields(shown, node, 'notes'), ...changes] }),
  }
}

/** A change of status repeats the line. A new candidate can reuse a live id, so the hash is part of the key. */
export function candidateItems(context: Context, records: readonly LogRecord[]): Item[] {
  const groups = Map.groupBy(records, ({ id, value }) => `${id} ${str(value.snapshot_hash)}`)
  return [...groups.values()].map((lines) => candidateOf(context, lines))
}

function stepOf(id: string, step: Json, run: LogRecord): Item {
  const notes = noteBlocks(step.diagnostics)
  const params = obj(step.params)
  const subject = arr(step.affected_nodes).filter(str).join(', ') || str(params.node ?? Object.values(params)[0])
  const node = nodeOf(id, 'step', {}, str(step.action) ?? id, subject)
  if (notes.some(({ severity }) => severity === 'error')) node.outcome = 'failed'
  node.hasDiagnostics = diagnosticsOf({ blocks: notes }).length > 0
  return {
    node,
    records: [run],
    snapshot: str(step.source_hash),
    body: () => ({
      blocks: [...plainBlocks(step, 'params'), ...notes],
      fields: recordFields(step, node, 'params', 'diagnostics'),
    }),
  }
}

/** Step ids are unique only within a run, so a step's node id is `run0/s1`. A step without a parent follows the run. */
function stepItems(context: Context, run: LogRecord, runId: string): Item[] {
  const steps = arr(run.value.steps).map((value, index) => {
    const step = obj(value)
    const id = context.claim(`${runId}/${str(step.id) ?? index}`)
    return { id, parent: typeof step.parent === 'string' ? `${runId}/${step.parent}` : null, step }
  })
  const ids = new Set(steps.map(({ id }) => id))
  for (const { id, parent } of steps) {
    if (parent !== null && !ids.has(parent)) report(context, run, id, `The parent of ${id}, ${parent}, is not a step.`)
  }
  const ordered = parentsFirst(steps, ({ id }) => report(context, run, id, `Step ${id} is its own ancestor.`))
  return ordered.map(({ id, parent, step }) => {
    const item = stepOf(id, step, run)
    item.node.parent = parent ?? runId
    return item
  })
}

export function runItems(context: Context, records: readonly LogRecord[]): Item[] {
  return records.flatMap((record) => {
    const { value } = record
    const id = context.claim(record.id)
    const node = nodeOf(id, 'run', value, id, str(value.brief))
    const run: Item = {
      node,
      records: [record],
      snapshot: str(value.snapshot_hash),
      body: () => ({
        blocks: plainBlocks(value, ...RUN_TEXTS),
        fields: recordFields(value, node, ...RUN_TEXTS, 'steps'),
      }),
    }
    return [run, ...stepItems(context, record, id)]
  })
}

export function previewItems(context: Context, records: readonly LogRecord[]): Item[] {
  return records.map((record) => {
    const { value } = record
    const id = context.claim(record.id)
    const notes = noteBlocks(value.critiques)
    const caption = `Preview of ${str(value.candidate_page_id) ?? 'a page'}`
    const image = str(value.output_hash)
    const node = nodeOf(id, 'event', value, id, caption, notes[0]?.text)
    node.hasDiagnostics = diagnosticsOf({ blocks: notes }).length > 0
    return {
      node,
      records: [record],
      snapshot: str(value.source_hash),
      image,
      body: () => ({
        blocks: [...renderBlocks(context.container, image, caption), ...notes],
        fields: recordFields(value, node, 'critiques'),
      }),
    }
  })
}
