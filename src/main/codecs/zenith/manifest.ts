// Reads the journal and the versions. Ids repeat after zenith thins a log, so records are distinguished by position.

import type { HistoryNode } from '../../../shared/model.ts'
import { markAbandoned } from '../../history/graph.ts'
import { oneLine } from '../../history/labels.ts'
import { pacer } from '../../io/pacing.ts'
import { arr, asText, type Json, str, timeOf } from '../../storage/shape.ts'
import { recordFields, renderBlocks } from './blocks.ts'
import { ENTRIES } from './container.ts'
import { addMark, type Context, type Item, labelOf, report } from './items.ts'
import type { LogRecord } from './logs.ts'

/** The mark of the last version. */
export const LATEST = 'latest'

export interface Revision extends Item {
  record: LogRecord
  parent: Revision | undefined
}

export interface Manifest {
  revisions: Revision[]
  head: Revision | undefined
}

function revisionOf(context: Context, record: LogRecord, parent: Revision | undefined): Revision {
  const { value } = record
  const id = context.claim(record.id)
  const name = str(value.label)
  const snapshot = str(value.snapshot)
  const image = str(value.preview_hash)
  const node: HistoryNode = {
    id,
    parent: parent?.node.id ?? null,
    aliases: [],
    kind: 'version',
    label: labelOf(id, str(value.op_kind), str(value.action_id), arr(value.affected).filter(str).join(', ')),
    outcome: 'ok',
    time: timeOf(value.timestamp_ms),
    edits: snapshot !== parent?.snapshot,
  }
  const author = str(value.author)
  if (author) node.author = oneLine(author, 60)
  if (name) addMark(node, 'name', name)
  return {
    node,
    record,
    parent,
    records: [record],
    snapshot,
    image,
    body: () => ({
      blocks: renderBlocks(context.container, image, `Preview of ${id}`),
      fields: recordFields(value, node),
    }),
  }
}

/** A parent is the nearest earlier record with that id, so there are no cycles. The head is the last record. */
export async function manifestOf(context: Context, records: readonly LogRecord[]): Promise<Manifest> {
  const latest = new Map<string | undefined, Revision>()
  const revisions: Revision[] = []
  const pace = pacer()
  for (const record of records) {
    const parentId = str(record.value.parent)
    const revision = revisionOf(context, record, latest.get(parentId))
    if (parentId !== undefined && !revision.parent)
      report(context, record, revision.node.id, `The parent of ${record.id}, ${parentId}, is not an earlier record.`)
    latest.set(record.id, revision)
    revisions.push(revision)
    await pace()
  }
  return { revisions, head: revisions.at(-1) }
}

/** Moves the journal's head to where state.json has it, and marks what was undone and what can be redone. */
export function applyState({ container }: Context, journal: Manifest, state: Json): void {
  const byId = new Map(journal.revisions.map((revision) => [revision.record.id, revision]))
  const find = (id: unknown, role: string): Revision | undefined => {
    const revision = byId.get(asText(id))
    const message = `The ${role}, ${asText(id)}, is not in the journal.`
    if (!revision) container.problems.push({ file: container.fileOf(ENTRIES.state), line: null, message })
    return revision
  }

  const head = str(state.head) === undefined ? undefined : find(state.head, 'head')
  if (head) {
    journal.head = head
    addMark(head.node, 'head', 'head')
    const nodes = journal.revisions.map(({ node }) => node)
    markAbandoned(nodes, head.node.id, 'undone')
  }
  for (const [index, id] of arr(state.redo).filter(str).reverse().entries()) {
    const revision = find(id, 'record to redo')
    if (revision) addMark(revision.node, 'info', `redo ${index + 1}`)
  }
}
