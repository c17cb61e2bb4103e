// The items of the graph that the window shows: the journal and the versions as one tree, then the other logs.
import type { Field, HistoryNode, Mark, NodeBody } from '../../../shared/model.ts'
import { mapPaced } from '../../io/pacing.ts'
import type { Container } from './container.ts'
import { EditLabels } from './edit-labels.ts'
import type { Item } from './items.ts'
import { LATEST, type Revision } from './manifest.ts'
import { type MergedRow, mergeLogs } from './merge-logs.ts'

function marksOf(revisions: readonly Revision[]): Mark[] {
  if (revisions.every(({ node }) => !node.marks)) return []
  const marks = revisions.flatMap(({ node }) => node.marks ?? [])
  const kept = marks.filter(({ kind, text }) => kind !== 'heading' && !(kind === 'info' && text === LATEST))
  return [...new Map(kept.map((mark) => [`${mark.kind} ${mark.text}`, mark])).values()]
}

/** A version can have a preview and fields that the journal's record lacks. */
function bodyOf({ revision, folded }: MergedRow): NodeBody {
  const bodies = [revision, ...folded].map((each) => each.body())
  const fields = new Map<string, Field>()
  for (const field of bodies.flatMap((body) => body.fields)) if (!fields.has(field.name)) fields.set(field.name, field)
  const ids = folded.length > 0 ? [{ name: 'Version ids', value: folded.map(({ node }) => node.id).join(', ') }] : []
  return { blocks: bodies.flatMap((body) => body.blocks), fields: [...fields.values(), ...ids] }
}

function itemOf(row: MergedRow, labels: EditLabels): Item {
  const { revision, folded, parent } = row
  const all = [revision, ...folded]
  const aliases = folded.map(({ node }) => node.id)
  const node: HistoryNode = {
    ...revision.node,
    parent: parent?.revision.node.id ?? null,
    aliases,
    mergedIds: aliases,
    label: labels.of(revision, parent?.revision.snapshot),
    marks: marksOf(all),
    author: all.find((each) => each.node.author)?.node.author,
    edits: revision.snapshot !== parent?.revision.snapshot,
  }
  const records = folded.length > 0 ? all.flatMap((each) => each.records) : revision.records
  return { node, records, snapshot: revision.snapshot, body: () => bodyOf(row) }
}

/** A row keeps the id of its journal record, and the ids of its versions become aliases. */
export async function singleGraphItems(
  container: Container,
  journal: readonly Revision[],
  versions: readonly Revision[],
  others: readonly Item[],
): Promise<Item[]> {
  const labels = new EditLabels(container)
  const newestFirst = await mapPaced(mergeLogs(journal, versions).reverse(), (row) => itemOf(row, labels))
  const edits = newestFirst.reverse()
  if (others.length > 0) edits[0]?.node.marks?.unshift({ kind: 'heading', text: 'Edits' })
  return [...edits, ...others]
}
