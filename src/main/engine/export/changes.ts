// The diffs of an export: the edits that a tool call states, and what else a node changed in the snapshots.

import type { FileDiff } from '../../../shared/diff.ts'
import { messageOf } from '../../../shared/errors.ts'
import type { HistoryNode, NodeBody } from '../../../shared/model.ts'
import type { Change } from '../../../shared/views.ts'
import { changesAt } from '../files/at-node.ts'
import { bytesOf, diffBytes, textOf } from '../files/content.ts'
import { type FilePair, isHarness, whyNoDiff } from '../files/pairs.ts'
import { mayChangeFiles } from '../files/snapshots.ts'
import type { Tree } from '../history/tree.ts'
import type { Masker } from './masking.ts'

export interface FileChange {
  path: string
  change: Change
  diff: FileDiff
}

/** Each side is masked as a whole, since a hunk may show only the middle of a private key. */
async function maskedDiff(pair: FilePair, masker: Masker): Promise<FileDiff> {
  const reason = whyNoDiff(pair)
  if (reason !== null) return { type: 'unavailable', reason: masker.text(reason) }
  try {
    const [before, after] = [await bytesOf(pair.before), await bytesOf(pair.after)]
    const diff = diffBytes(before, after, false)
    if (diff.type !== 'text') return diff
    const [oldLine, newLine] = [
      masker.lines((before && textOf(before)) ?? ''),
      masker.lines((after && textOf(after)) ?? ''),
    ]
    const lines = diff.lines.map((line) => ({
      ...line,
      text: line.after ? newLine(line.after) : line.before ? oldLine(line.before) : line.text,
    }))
    return { type: 'text', lines }
  } catch (error) {
    return { type: 'unavailable', reason: masker.text(messageOf(error)) }
  }
}

/** What the node did to files, beyond the edits that `body` states. */
export async function otherChanges(
  tree: Tree,
  node: HistoryNode,
  body: NodeBody,
  masker: Masker,
): Promise<FileChange[]> {
  const calls = body.blocks.filter((block) => block.type === 'tool')
  const isAllStated = calls.length > 0 && calls.every(({ edits }) => edits?.length)
  if (!tree.history.snapshots || !mayChangeFiles(tree, node) || isAllStated) return []

  const stated = calls.flatMap(({ edits = [] }) => edits.map(({ path }) => `/${path.replaceAll('\\', '/')}`))
  const changes: FileChange[] = []
  for (const pair of await changesAt(tree, node.id)) {
    const { path, change } = pair
    if (!change || isHarness(pair)) continue
    if (stated.some((edited) => edited.endsWith(`/${path}`))) continue
    changes.push({ path: masker.text(path), change, diff: await maskedDiff(pair, masker) })
  }
  return changes
}
