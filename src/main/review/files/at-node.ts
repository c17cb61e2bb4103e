// The Files tab: the tree at a node, with what that node changed.

import { messageOf } from '../../../shared/errors.ts'
import type { FileEntry, FileView, Side } from '../../../shared/views.ts'
import type { FileHistory, Point } from '../../files/file-history.ts'
import { type FilePair, pairUp } from '../../files/pairs.ts'
import { sha256 } from '../../io/files.ts'
import { contentOf, diffOfPair, statedChanges } from './content.ts'
import { entryOf } from './pair-notes.ts'
import { cautionsOn, requireContent } from './snapshots.ts'

/** The two points whose difference a node shows. For a prompt, that is what changed while the agent waited for it. */
function endsOf(history: FileHistory, moment: string): [Point, Point] {
  requireContent(history)
  const { id, kind, parent } = history.tree.node(moment)
  const showsWait = kind === 'prompt' && parent !== null && history.kind !== 'stored'
  return [showsWait ? [parent, 'after'] : [id, 'before'], [id, 'after']]
}

/** Each file on either side of a node, with what the node did to it. */
export async function pairsAt(history: FileHistory, moment: string, only?: string): Promise<FilePair[]> {
  const [from, to] = endsOf(history, moment)
  const before = await history.at(from, only)
  const after = await history.at(to, only)
  const makesFirst = before === null && after?.whole && history.tree.node(moment).edits
  return pairUp(makesFirst ? { files: [], whole: true } : before, after)
}

/** Only the files that a node changed. */
export async function changesAt(history: FileHistory, moment: string): Promise<FilePair[]> {
  // A stored first version has no state before it. `pairsAt` shows its files as added.
  if (history.kind === 'stored') return (await pairsAt(history, moment)).filter(({ change }) => change)
  return (await history.compare(...endsOf(history, moment))).filter(({ change }) => change)
}

export async function filesAt(history: FileHistory, node: string, side: Side): Promise<FileEntry[]> {
  const pairs = await pairsAt(history, node)
  const isListed = (pair: FilePair): boolean => Boolean(pair[side] || pair.change || pair.exists[side])
  return pairs.filter(isListed).map((pair) => entryOf(pair, side))
}

export async function fileAt(
  history: FileHistory,
  node: string,
  side: Side,
  path: string,
  insist: boolean,
): Promise<FileView> {
  const [pair] = await pairsAt(history, node, path)
  const file = pair?.[side]
  const diff = pair?.change ? await diffOfPair(pair, insist) : null
  const stated = pair?.change && pair.unknown ? statedChanges(pair) : []
  const edits = stated.some(({ lines }) => lines) ? stated : undefined
  const view = { path, origin: file?.origin ?? null, doubt: file?.doubt, notes: cautionsOn(file), diff, edits }
  const unavailable = (reason: string): FileView => ({
    ...view,
    sha256: null,
    content: { type: 'unavailable', reason },
  })
  if (!pair || pair.unknown?.[side])
    return unavailable(`${path} is not known ${side} this step. ${pair?.unknown?.[side] ?? ''}`.trim())
  if (!file || file.kind === 'absent') return unavailable(`${path} does not exist ${side} this step.`)
  try {
    const bytes = await file.read()
    return { ...view, sha256: sha256(bytes), content: contentOf(path, bytes, insist) }
  } catch (error) {
    return unavailable(messageOf(error))
  }
}
