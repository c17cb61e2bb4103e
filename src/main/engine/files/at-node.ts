// The Files tab: the tree at a node, with what that node changed.
import { messageOf } from '../../../shared/errors.ts'
import type { FileEntry, FileView, Side } from '../../../shared/views.ts'
import type { Snapshot } from '../../history/files/snapshot.ts'
import { sha256 } from '../../io/files.ts'
import type { Tree } from '../history/tree.ts'
import { contentOf, diffFiles } from './content.ts'
import { entryOf, type FilePair, pairUp, snapshotAt } from './snapshots.ts'

/** Each file on either side of a node, with what the node did to it. */
export async function pairsAt(tree: Tree, node: string, only?: string): Promise<FilePair[]> {
  const narrowed = (snapshot: Snapshot | null): Snapshot | null =>
    snapshot && only !== undefined
      ? { ...snapshot, files: snapshot.files.filter(({ path }) => path === only) }
      : snapshot
  const pairs = await pairUp(
    narrowed(await snapshotAt(tree, node, 'before')),
    narrowed(await snapshotAt(tree, node, 'after')),
  )
  // A file that only comes into view here was not added by this node.
  const { edits } = tree.node(node)
  return pairs.map((pair) => (pair.unknown === 'before' && !edits ? { ...pair, change: null } : pair))
}

export async function filesAt(tree: Tree, node: string, side: Side): Promise<FileEntry[]> {
  const pairs = await pairsAt(tree, node)
  return pairs.filter((pair) => pair[side] || pair.change).map((pair) => entryOf(pair, side))
}

export async function fileAt(tree: Tree, node: string, side: Side, path: string, insist: boolean): Promise<FileView> {
  const [pair] = await pairsAt(tree, node, path)
  const file = pair?.[side]
  const view = {
    path,
    origin: file?.origin ?? null,
    diff: pair?.change ? await diffFiles(pair.before, pair.after, insist) : null,
  }
  try {
    if (!file || file.kind === 'absent')
      throw new Error(
        `${path} ${file || pair?.unknown === null ? 'does not exist' : 'is not known'} ${side} this step.`,
      )
    const bytes = await file.read()
    return { ...view, sha256: sha256(bytes), content: contentOf(path, bytes, insist) }
  } catch (error) {
    return { ...view, sha256: null, content: { type: 'unavailable', reason: messageOf(error) } }
  }
}
