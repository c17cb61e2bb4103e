// The files that each node of a history changed, for the library's digests and so for `log`.

import { endOf } from '../../shared/format.ts'
import type { HistoryNode } from '../../shared/model.ts'
import type { Editing, FileEdit } from '../history/digest/digest.ts'
import { callKeyOf } from '../history/digest/from-graph.ts'
import { startsTurn } from '../history/nodes.ts'
import { pacer } from '../io/pacing.ts'
import type { ChangePart } from './authors/parts.ts'
import type { FileHistory } from './file-history.ts'
import type { FilePair } from './pairs.ts'
import { writingsOf } from './writings.ts'

/** A tool that keeps two logs writes one change to both within this time. */
const TWINS_MS = 2000
/** A step that changes more files than this ran a generator or an installer. Reading them all would take too long. */
const MOST_WRITINGS = 200

type NodeEdit = Pick<FileEdit, 'path' | 'change' | 'unsure' | 'writings'> & { version?: string }

/**
 * Undefined where the node did not make the change: a subagent's calls and a person's edits also fall within a node.
 * `parts` are those of the file's change, if it has one.
 */
function derivedEdit(node: HistoryNode, pair: FilePair, parts: readonly ChangePart[]): NodeEdit | undefined {
  const { id, aliases, paths = [], children } = node
  const { path } = pair
  const calls = pair.calls()
  const own = calls.filter(({ record }) => record === id || aliases.includes(record))
  if (own.length === 0 && (calls.length > 0 || children?.length)) return undefined
  if (pair.before?.kind === 'absent' && pair.after?.kind === 'absent') return undefined
  const isNamed = paths.includes(path)
  const possible = parts.filter(({ author }) => author === 'agent' || author === 'unclear' || author === 'either')
  // Without whole snapshots, a difference between two reads cannot be put down to one step.
  const inSnapshots = possible.filter(({ before, after }) => before?.hashing ?? after?.hashing)
  const isOthers = parts.length > 0 && possible.length === 0
  if (!isNamed && (isOthers || own.length + inSnapshots.length === 0)) return undefined
  const isSeen = inSnapshots.some(
    ({ author, before, after }) => author === 'agent' && !before?.doubt?.isLikely && !after?.doubt?.isLikely,
  )
  if (!isSeen && !isNamed && !own.some(({ isCertain }) => isCertain)) return { path, change: 'modified', unsure: true }
  return { path, change: pair.change ?? (pair.after?.kind === 'absent' ? 'deleted' : 'modified') }
}

/** A first version has no state before it, so each of its files counts as changed. */
function storedEdit({ paths }: HistoryNode, { path, change, unknown, before, after }: FilePair): NodeEdit | undefined {
  const isChanged = paths?.includes(path) ?? (Boolean(change ?? unknown) && !(after ?? before)?.harness)
  return isChanged ? { path, change: change ?? 'modified', version: after?.version } : undefined
}

async function editsOf(node: HistoryNode, files: FileHistory): Promise<NodeEdit[]> {
  const { id, edits, paths = [], children } = node
  if (files.kind === 'stored' && !edits) return []
  const ends = [
    [id, 'before'],
    [id, 'after'],
  ] as const
  const differing = await files.compare(...ends)
  // Finding the authors costs as much again, and is not needed where each call is an edit of a file that it names.
  const isAllNamed = (node.tools?.length ?? 0) <= paths.length && differing.every(({ path }) => paths.includes(path))
  const changed = files.kind === 'stored' || isAllNamed ? [] : (await files.changes(...ends)).files
  const parts = new Map(changed.map((pair) => [pair.path, pair.parts]))
  const pairs = [...differing.filter(({ path }) => !parts.has(path)), ...changed]
  const found: NodeEdit[] = []
  for (const pair of pairs) {
    const edit = files.kind === 'stored' ? storedEdit(node, pair) : derivedEdit(node, pair, parts.get(pair.path) ?? [])
    if (!edit) continue
    // A git command such as `stash pop` brings back lines that someone else may have written.
    const isByGit =
      /\bgit (?!add|commit|diff|log|mv|status)/.test(node.label) && !pair.calls().some(({ stated }) => stated)
    if (!edit.unsure && !isByGit && found.length < MOST_WRITINGS)
      edit.writings = await writingsOf(pair, pairs, parts.get(pair.path))
    found.push(edit)
  }
  const compared = new Set(pairs.map(({ path }) => path))
  const named = children?.length && files.kind !== 'stored' ? [] : paths.filter((path) => !compared.has(path))
  return [...found, ...named.map((path): NodeEdit => ({ path, change: 'modified' }))]
}

/** Each node's prompt: the last that began a turn on the way to it, or a slash command that the model answered. */
function promptsOf(nodes: readonly HistoryNode[]): Map<string | null, FileEdit['prompt']> {
  const answered = new Set(nodes.filter(({ kind }) => kind === 'step').map(({ parent }) => parent))
  const prompts = new Map<string | null, FileEdit['prompt']>()
  for (const node of nodes) {
    const { id, parent, kind, label } = node
    const asks = startsTurn(node) || (kind === 'event' && label.startsWith('/') && answered.has(id))
    prompts.set(id, asks ? { node: id, label } : (prompts.get(parent) ?? null))
  }
  return prompts
}

export async function editingOf(id: string, project: string | null, files: FileHistory): Promise<Editing> {
  const { nodes } = files.tree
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
    for (const { version, ...found } of await editsOf(node, files).catch(() => unread)) {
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
  const { root, worktrees } = files
  return { root: root ?? (worktrees === null ? null : project), worktrees: worktrees ?? undefined, edits: [...edits] }
}
