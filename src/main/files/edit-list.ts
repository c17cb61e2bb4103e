// Which files each node of any open history changed, by the snapshots that its diffs come from.
import { endOf } from '../../shared/format.ts'
import type { HistoryNode } from '../../shared/model.ts'
import type { Change } from '../../shared/views.ts'
import type { Editing, FileEdit } from '../history/digest/digest.ts'
import { callKeyOf } from '../history/digest/from-graph.ts'
import type { OpenHistory } from '../history/history.ts'
import { pacer } from '../io/pacing.ts'
import { derivedSnapshots } from './derived-snapshots.ts'
import { eventsFromCalls } from './from-calls.ts'
import type { Snapshot, SnapshotFile, Snapshots, UnknownFile } from './snapshot.ts'

/** A tool that keeps two logs writes one change to both within this time. */
const TWINS_MS = 2000

type Ends = [before: Snapshot | null, after: Snapshot | null]
type NodeEdit = Pick<FileEdit, 'path' | 'change' | 'unsure'> & { version?: string }

function stateIn(snapshot: Snapshot | null, path: string): SnapshotFile | UnknownFile | undefined {
  const isIt = (file: { path: string }): boolean => file.path === path
  return snapshot?.files.find(isIt) ?? snapshot?.unknown?.find(isIt)
}

function isAbsent(snapshot: Snapshot | null, path: string): boolean {
  const state = stateIn(snapshot, path)
  return state ? 'kind' in state && state.kind === 'absent' : (snapshot?.whole ?? false)
}

function changeOf([before, after]: Ends, path: string): Change {
  return isAbsent(after, path) ? 'deleted' : isAbsent(before, path) ? 'added' : 'modified'
}

/** For a source that stores whole states. */
function storedChanges({ paths }: HistoryNode, ends: Ends): NodeEdit[] {
  const [before, after] = ends.map(
    (end) => new Map(end?.files.flatMap(({ path, version, harness }) => (harness ? [] : [[path, version]]))),
  ) as [Map<string, string>, Map<string, string>]
  const differing = [...new Set([...before.keys(), ...after.keys()])].filter(
    (path) => before.get(path) !== after.get(path),
  )
  return (paths ?? differing).map((path) => ({ path, change: changeOf(ends, path), version: after.get(path) }))
}

async function changesOf(node: HistoryNode, snapshots: Snapshots): Promise<NodeEdit[]> {
  const { id, aliases, edits, paths = [] } = node
  const endsOf = async (only?: string): Promise<Ends> => [
    await snapshots.at(id, 'before', only),
    await snapshots.at(id, 'after', only),
  ]
  const candidates = await snapshots.changedBetween?.([id, 'before'], [id, 'after'])
  if (!candidates) return edits ? storedChanges(node, await endsOf()) : []

  const found: NodeEdit[] = []
  for (const path of new Set([...paths, ...candidates])) {
    const ends = await endsOf(path)
    const [before, after] = ends.map((end) => stateIn(end, path))
    const change = changeOf(ends, path)
    // A child's calls, and a person's edits, also fall between a node's two sides.
    const calls = after
      ?.changesSince?.(before?.lastChange ?? 0)
      .filter(({ record }) => record === id || aliases.includes(record))
    const mayBeChilds = node.children?.length && !calls?.length
    if (paths.includes(path) && !mayBeChilds) found.push({ path, change })
    else if (calls?.length) {
      const isSure = change === 'deleted' || calls.some(({ stated, movedFrom }) => stated || movedFrom)
      found.push({ path, change, ...(!isSure && { unsure: true }) })
    }
  }
  return found
}

/** Each node's prompt: the last that began a turn on the way to it, or a slash command that the model answered. */
function promptsOf(nodes: readonly HistoryNode[]): Map<string | null, FileEdit['prompt']> {
  const answered = new Set(nodes.filter(({ kind }) => kind === 'step').map(({ parent }) => parent))
  const prompts = new Map<string | null, FileEdit['prompt']>()
  for (const { id, parent, kind, label, marks } of nodes) {
    const asks =
      kind === 'prompt'
        ? !marks?.some(({ text }) => text === 'mid-turn')
        : kind === 'event' && label.startsWith('/') && answered.has(id)
    prompts.set(id, asks ? { node: id, label } : (prompts.get(parent) ?? null))
  }
  return prompts
}

function snapshotsOfCalls(id: string, project: string | null, history: OpenHistory): Snapshots {
  let share: ReturnType<typeof eventsFromCalls> | undefined
  return derivedSnapshots({ caveat: '', root: project }, history.graph.nodes, () => {
    share ??= eventsFromCalls({ id, project, history, children: new Map() })
    return share
  })
}

export async function editingOf(id: string, project: string | null, history: OpenHistory): Promise<Editing> {
  const { nodes } = history.graph
  const snapshots = history.snapshots ?? snapshotsOfCalls(id, project, history)
  const prompts = promptsOf(nodes)
  const pace = pacer()
  const edits = new Set<FileEdit>()
  const versions = new Map<string | undefined, FileEdit[]>()
  const byNode = new Map<string | null, FileEdit[]>()
  for (const node of nodes) {
    const name = node.marks?.find(({ kind }) => kind === 'name')?.text
    if (node.kind === 'version' && name && !node.edits)
      for (const edit of byNode.get(node.parent) ?? []) edit.label += ` · “${name}”`
    if (!node.edits && !node.tools?.length) continue
    // Files that cannot be read were changed all the same. Their diff says what is wrong.
    const unread = (node.paths ?? []).map((path): NodeEdit => ({ path, change: 'modified' }))
    for (const { version, ...found } of await changesOf(node, snapshots).catch(() => unread)) {
      const label = name ? `${node.label} · “${name}”` : node.label
      const prompt = prompts.get(node.id) ?? null
      const edit: FileEdit = { ...found, node: node.id, call: callKeyOf(id, node), time: endOf(node), label, prompt }
      if (node.inherited) edit.inherited = true
      edits.add(edit)
      if (node.kind !== 'version') continue
      const same = versions.get(version) ?? []
      const twin = same.findLast(({ time }) => Math.abs((time ?? Number.NaN) - (edit.time ?? 0)) < TWINS_MS)
      if (twin && !byNode.get(node.parent)?.includes(twin)) edits.delete(twin)
      versions.set(version, same)
      same.push(edit)
      byNode.set(node.id, [edit])
    }
    await pace()
  }
  const { root, worktrees } = snapshots
  return { root: root ?? (worktrees === undefined ? null : project), worktrees, edits: [...edits] }
}
