// The calls that read an open history.

import type { CompareTarget, EngineCalls } from '../../../shared/ipc.ts'
import { runningNode } from '../../../shared/liveness.ts'
import type { ShownNode } from '../../../shared/views.ts'
import type { FileHistory } from '../../files/file-history.ts'
import { stopTail } from '../../history/stop-tail.ts'
import type { HistoryTree } from '../../history/tree.ts'
import { countInput } from '../../io/input-pause.ts'
import type { Library } from '../../library/library.ts'
import type { Search } from '../../library/search/search.ts'
import { fileAt, filesAt } from '../../review/files/at-node.ts'
import { blame } from '../../review/files/blame.ts'
import { compare, compareFile } from '../../review/files/compare.ts'
import { withIgnoredMarked } from '../../review/sharing/marking.ts'
import { greenToRed } from '../history/green-to-red.ts'
import type { Pages } from '../history/pages.ts'
import { replayMarks } from '../history/replay-marks.ts'
import { timelinePage } from '../history/timeline.ts'
import { verifyHistory } from '../verifying.ts'
import type { ChosenFolders } from './chosen-folders.ts'
import type { CostlyWork } from './costly-work.ts'
import type { OpenHistories } from './open-histories.ts'
import type { Tasks } from './tasks.ts'

type PageCalls =
  | 'openHistory'
  | 'seek'
  | 'rows'
  | 'timeline'
  | 'conversation'
  | 'outline'
  | 'content'
  | 'raw'
  | 'greenToRed'
  | 'stopTail'
  | 'diagnostics'
type CheckCalls = 'find' | 'replay' | 'replayMarks' | 'verify'
type FileCalls = 'files' | 'file' | 'blame' | 'compare' | 'compareFile'

export function historyCalls(
  library: Library,
  histories: OpenHistories,
  search: Search,
  tasks: Tasks,
  folders: ChosenFolders,
  costlyWork: CostlyWork,
): Pick<EngineCalls, PageCalls | CheckCalls | FileCalls> {
  const pages = async (key: string): Promise<Pages> => (await histories.get(key)).pages
  const tree = async (key: string): Promise<HistoryTree> => (await pages(key)).tree
  const wholeTree = async (key: string): Promise<HistoryTree> => (await histories.whole(key)).pages.tree
  const files = async (key: string): Promise<FileHistory> => (await histories.whole(key)).files
  const folderOf = (key: string, { inChosenFolder }: CompareTarget): string | null =>
    inChosenFolder ? folders.required(key) : null
  let finding = new AbortController()

  function noteInput(): void {
    costlyWork.noteInput()
    countInput(library.workers.inputs)
  }

  async function withCosts<Item extends { node: ShownNode }>(key: string, items: Item[]): Promise<Item[]> {
    const { costs } = await histories.get(key)
    return costs ? items.map((item) => ({ ...item, spend: costs.of(item.node) ?? undefined })) : items
  }

  return {
    openHistory: async (key) => (await histories.show(key)).info(),
    async seek(key, leaf, to) {
      noteInput()
      const live = await histories.get(key)
      if ('moment' in to && live.pages.tree.find(to.moment) === undefined) await live.loaded
      return live.pages.seek(leaf, to)
    },
    async rows(key, start, count, range) {
      noteInput()
      return withCosts(key, (await pages(key)).rows(start, count, range))
    },
    async timeline(key, leaf, from, to, pixels) {
      const live = await histories.get(key)
      const liveness = library.livenessOf(live.listed)
      const running = liveness ? runningNode(liveness, live.pages.tree.history.graph) : null
      return timelinePage(live.pages.branch(leaf), from, to, pixels, live.matchRows, running)
    },
    conversation: async (key, range, isBrief) => withCosts(key, await (await pages(key)).conversation(range, isBrief)),
    outline: async (key, leaf) => (await pages(key)).outline(leaf),
    async content(key, node, whole) {
      const content = await (await pages(key)).content((await tree(key)).node(node), whole)
      return (await withCosts(key, [content]))[0] ?? content
    },
    raw: async (key, node) => (await tree(key)).history.raw((await tree(key)).node(node).id),
    async greenToRed(key, node) {
      const shown = await pages(key)
      const branch = shown.branch(node)
      return greenToRed(branch, branch.positionOf(shown.tree.rowOf(node)))
    },
    stopTail: async (key) => stopTail(await tree(key)),
    diagnostics: async (key, range, at) => (await pages(key)).diagnostics(range, at),

    async find(key, query, asWords) {
      finding.abort()
      finding = new AbortController()
      const { signal } = finding
      const live = await histories.whole(key)
      const moments: (string | null)[] = []
      if (asWords ? query.trim() : query)
        await search.run(query, {
          within: key,
          asWords,
          signal,
          onHits: (hits) => moments.push(...hits.map(({ node }) => node)),
        })
      const rows = [
        ...new Set(moments.flatMap((moment) => (moment === null ? [] : (live.pages.tree.find(moment) ?? [])))),
      ].sort((a, b) => a - b)
      if (!signal.aborted) live.matchRows = rows
      return rows
    },
    async replay(key, node) {
      const whole = await wholeTree(key)
      return (await whole.history.replay?.(whole.node(node).id)) ?? null
    },
    replayMarks: async (key, nodes) =>
      replayMarks(await wholeTree(key), nodes, (work) => costlyWork.run('replay', work)),
    verify: (key) =>
      tasks.run('verify', async (report, signal) => {
        report('Verifying', null)
        const { listed, pages } = await histories.whole(key)
        const problems = await verifyHistory(pages.tree.history, {
          signal,
          onProgress: (fraction) => report('Verifying', fraction),
        })
        if (!signal.aborted || problems.length > 0)
          library.damage.note(listed, listed.ref.stamp, 'verified', problems.length)
        return { problems: problems.map((problem) => pages.tree.atItsNode(problem)), cancelled: signal.aborted }
      }),

    async files(key, node, side) {
      const whole = await files(key)
      return costlyWork.run('files', async () =>
        withIgnoredMarked(await filesAt(whole, node, side), whole, library.options.host),
      )
    },
    file: async (key, node, side, path, insist) => fileAt(await files(key), node, side, path, insist),
    blame: async (key, node, side, path) => blame(await files(key), node, side, path),
    compare: async (key, target) => compare(await files(key), target.from, target.to, folderOf(key, target)),
    compareFile: async (key, target, path, insist) =>
      compareFile(await files(key), target.from, target.to, folderOf(key, target), path, insist),
  }
}
