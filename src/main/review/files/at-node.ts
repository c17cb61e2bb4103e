// The Files tab: the tree at a node, with what that node changed.
import { messageOf } from '../../../shared/errors.ts'
import type { FileEntry, FileView, Side } from '../../../shared/views.ts'
import type { Moment } from '../../files/snapshot.ts'
import type { HistoryTree } from '../../history/tree.ts'
import { sha256 } from '../../io/files.ts'
import { contentOf, diffOfPair } from './content.ts'
import { entryOf, type FilePair, pairUp } from './pairs.ts'
import { cautionsOn, snapshotAt, snapshotsOf } from './snapshots.ts'

/** A prompt shows what changed while it was awaited. */
function endsOf(tree: HistoryTree, moment: string): [Moment, Moment] {
  const { id, kind, parent } = tree.node(moment)
  const showsWait = kind === 'prompt' && parent !== null && snapshotsOf(tree).ends !== undefined
  return [showsWait ? [parent, 'after'] : [id, 'before'], [id, 'after']]
}

/** Each file on either side of a node, with what the node did to it. */
export async function pairsAt(tree: HistoryTree, moment: string, only?: string): Promise<FilePair[]> {
  const [from, to] = endsOf(tree, moment)
  const before = await snapshotAt(tree, ...from, only)
  const after = await snapshotAt(tree, ...to, only)
  const makesFirst = before === null && after?.whole && tree.node(moment).edits
  return pairUp(makesFirst ? { files: [], whole: true } : before, after)
}

/** Only the files that a node changed. Where the source can name them, the others cost nothing. */
export async function changesAt(tree: HistoryTree, moment: string): Promise<FilePair[]> {
  const paths = await snapshotsOf(tree).changedBetween?.(...endsOf(tree, moment))
  const pairs = paths ? [] : await pairsAt(tree, moment)
  for (const path of paths?.toSorted() ?? []) pairs.push(...(await pairsAt(tree, moment, path)))
  return pairs.filter(({ change }) => change)
}

export async function filesAt(tree: HistoryTree, node: string, side: Side): Promise<FileEntry[]> {
  const pairs = await pairsAt(tree, node)
  const isListed = (pair: FilePair): boolean => Boolean(pair[side] || pair.change || pair.exists[side])
  return pairs.filter(isListed).map((pair) => entryOf(pair, side))
}

export async function fileAt(
  tree: HistoryTree,
  node: string,
  side: Side,
  path: string,
  insist: boolean,
): Promise<FileView> {
  const [pair] = await pairsAt(tree, node, path)
  const file = pair?.[side]
  const diff = pair?.change ? await diffOfPair(pair, insist) : null
  const view = { path, origin: file?.origin ?? null, doubt: file?.doubt, notes: cautionsOn(file), diff }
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
