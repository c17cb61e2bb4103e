// The diffs of an export: its net change, and what each node changed beyond the edits that its calls state.

import type { ChangedFile, StatedChange } from '../../shared/changes.ts'
import type { FileDiff } from '../../shared/diff.ts'
import { messageOf } from '../../shared/errors.ts'
import type { HistoryNode, NodeBody } from '../../shared/model.ts'
import type { Change } from '../../shared/views.ts'
import type { FileHistory } from '../files/file-history.ts'
import type { FilePair } from '../files/pairs.ts'
import { changesIn } from '../review/changes/change-set.ts'
import { changesAt } from '../review/files/at-node.ts'
import { bytesOf, diffBytes, textOf } from '../review/files/content.ts'
import { isHarness, whyNoDiff } from '../review/files/pair-notes.ts'
import { type SharingRule, WITHHELD } from '../review/sharing/rule.ts'
import type { Masker } from './masking.ts'

export interface FileChange {
  path: string
  change: Change
  diff: FileDiff
}

async function withheldDiff(pair: FilePair, rule: SharingRule): Promise<FileDiff | undefined> {
  const why = await rule.whyPairIsWithheld(pair)
  return why && { type: 'unavailable', reason: WITHHELD[why] }
}

/** Each side is masked as a whole, since a hunk may show only the middle of a private key. */
async function maskedDiff(pair: FilePair, masker: Masker): Promise<FileDiff> {
  const reason = whyNoDiff(pair)
  if (reason !== null) return { type: 'unavailable', reason: masker.label(reason) }
  try {
    const before = await bytesOf(pair.before)
    const after = await bytesOf(pair.after)
    const diff = diffBytes(before, after, false)
    if (diff.type !== 'text') return diff
    const oldLine = masker.lines((before && textOf(before)) ?? '')
    const newLine = masker.lines((after && textOf(after)) ?? '')
    const lines = diff.lines.map((line) => ({
      ...line,
      text: line.after ? newLine(line.after) : line.before ? oldLine(line.before) : line.text,
    }))
    return { type: 'text', lines }
  } catch (error) {
    return { type: 'unavailable', reason: masker.text(messageOf(error)) }
  }
}

export interface NetFile extends ChangedFile {
  /** The diff of the whole file or, where its content is missing, that of each recorded call. */
  diffs: { call?: string; diff: FileDiff }[]
}

function maskedCall({ label, lines }: StatedChange, masker: Masker): NetFile['diffs'][number] {
  const call = masker.label(label)
  if (!lines) return { call, diff: { type: 'unavailable', reason: 'The call has no recorded diff.' } }
  const lineAt = masker.lines(lines.map(({ text }) => text).join('\n'))
  return { call, diff: { type: 'text', lines: lines.map((line, index) => ({ ...line, text: lineAt(index + 1) })) } }
}

export async function netFile(pair: FilePair, file: ChangedFile, masker: Masker, rule: SharingRule): Promise<NetFile> {
  const withheld = await withheldDiff(pair, rule)
  if (withheld) return { ...masker.data(file), diffs: [{ diff: withheld }] }
  const calls = pair.unknown && (await changesIn(pair, false)).calls
  const diffs = calls ? calls.map((call) => maskedCall(call, masker)) : [{ diff: await maskedDiff(pair, masker) }]
  return { ...masker.data(file), diffs }
}

/** What the node did to files, beyond the edits that `body` states. */
export async function otherChanges(
  history: FileHistory,
  node: HistoryNode,
  body: NodeBody,
  masker: Masker,
  rule: SharingRule,
): Promise<FileChange[]> {
  const calls = body.blocks.filter((block) => block.type === 'tool')
  const isAllStated = calls.length > 0 && calls.every(({ edits }) => edits?.length)
  if (history.kind === 'calls' || !history.mayChangeFiles(node) || isAllStated) return []

  const stated = calls.flatMap(({ edits = [] }) => edits.map(({ path }) => `/${path.replaceAll('\\', '/')}`))
  const changes: FileChange[] = []
  for (const pair of await changesAt(history, node.id)) {
    const { path, change } = pair
    if (!change || isHarness(pair)) continue
    if (stated.some((edited) => edited.endsWith(`/${path}`))) continue
    changes.push({
      path: masker.text(path),
      change,
      diff: (await withheldDiff(pair, rule)) ?? (await maskedDiff(pair, masker)),
    })
  }
  return changes
}
