// What Home shows of a history: its last reply, what it changed and what it cost.
import { countsOf } from '../../shared/changes.ts'
import { unlessRefused } from '../../shared/errors.ts'
import type { RunSummary } from '../../shared/library.ts'
import { oneLine } from '../history/labels.ts'
import type { HistoryTree } from '../history/tree.ts'
import type { Library } from '../library/library.ts'
import type { ListedHistory } from '../library/listed-history.ts'
import { openWithFiles } from '../library/opening.ts'
import { readCostOf } from '../library/weight.ts'
import { changeSetOf, listOf } from '../review/changes/change-set.ts'
import { gitStatusOf } from '../review/git/status.ts'
import { HistoryCosts } from '../usage/history-costs.ts'
import { Prices } from '../usage/prices/prices.ts'
import { familyCost } from '../usage/relatives.ts'

/** A larger family is not opened: its digests, which follow appends on another thread, give nearly the same summary. */
const LARGEST_OPENED_BYTES = 8 << 20
/** Opening more than this in the background, on any thread, takes more memory than a line on Home is worth. */
const LARGEST_DIGESTED_BYTES = 64 << 20
const REPLY_LENGTH = 300
const REPLIES_TRIED = 20

const MARKDOWN_MARKS = /^#{1,6} |^[-*] |\*\*|`+/gm

const gistOf = (reply: string | null | undefined): string | null =>
  reply ? oneLine(reply.replace(MARKDOWN_MARKS, ''), REPLY_LENGTH) : null

async function lastReplyIn(tree: HistoryTree): Promise<string | null> {
  const branch = tree.branchTo(tree.history.graph.head)
  for (const { id } of branch
    .filter(({ kind }) => kind === 'step')
    .slice(-REPLIES_TRIED)
    .reverse()) {
    const said = (await tree.history.body(id)).blocks.findLast((block) => block.type === 'text')
    if (said) return said.text
  }
  // A document has no replies, so the label of its last version is used.
  return branch.findLast(({ kind }) => kind === 'version' || kind === 'run')?.label ?? null
}

async function byOpening(library: Library, listed: ListedHistory): Promise<RunSummary> {
  const { tree, files } = await openWithFiles(library, listed)
  const { graph } = tree.history
  const set = tree.nodes.length > 0 ? await unlessRefused(changeSetOf(files, { of: 'history' })) : null
  return {
    reply: gistOf(await lastReplyIn(tree)),
    reason: graph.stop?.reason ?? null,
    changes: (set && (await unlessRefused(listOf(set))))?.counts ?? null,
    git: await unlessRefused(gitStatusOf(files, set?.pairs ?? null, library.options.host)),
    isApproximate: false,
    cost: (await unlessRefused(HistoryCosts.of(library, listed, graph)))?.total ?? null,
  }
}

async function byDigests(library: Library, family: readonly [ListedHistory, ...ListedHistory[]]): Promise<RunSummary> {
  const brief = { reply: gistOf(family[0].summarized?.latest?.reply), reason: null, isApproximate: true }
  if ((await library.digests.toOpen(family)).some((ref) => readCostOf(ref) > LARGEST_DIGESTED_BYTES))
    return { ...brief, changes: null, cost: null }
  await library.digests.update(family, { withEdits: true })
  const edits = library.digests.editing(family, () => true).flatMap((editing) => editing.edits)
  const files = new Set(edits.flatMap(({ path, unsure, inherited }) => (unsure || inherited ? [] : path))).size
  const prices = await unlessRefused(Prices.load(library.options.home))
  const cost = prices && (await familyCost(library, family, prices))
  return { ...brief, changes: { ...countsOf([]), files }, cost }
}

export function isLarge(family: readonly ListedHistory[]): boolean {
  return family.reduce((sum, { ref }) => sum + readCostOf(ref), 0) > LARGEST_OPENED_BYTES
}

export function runSummaryOf(
  library: Library,
  family: readonly [ListedHistory, ...ListedHistory[]],
): Promise<RunSummary> {
  return isLarge(family) ? byDigests(library, family) : byOpening(library, family[0])
}
