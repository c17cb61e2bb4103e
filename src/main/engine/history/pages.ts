// Serves the window's requests for rows, content and diagnostics, for one version of one history.
import { LRUCache } from 'lru-cache'
import { bisect } from '../../../shared/bisect.ts'
import type { HistoryNode } from '../../../shared/model.ts'
import type {
  ConversationItem,
  Cursor,
  Destination,
  DiagnosticsPage,
  Heading,
  NodeContent,
  Outline,
  Range,
  Row,
} from '../../../shared/views.ts'
import { clipBody, diagnosticTails } from '../../history/clipping.ts'
import { forReading } from '../../history/readable-body.ts'
import { type HistoryTree, shown } from '../../history/tree.ts'
import { Branch } from './branch.ts'
import { Twins } from './twins.ts'

const DIAGNOSTICS_PER_PAGE = 12

export class Pages {
  readonly tree: HistoryTree
  /** The rows that have a failure or stderr. */
  readonly diagnosticRows: number[] = []
  readonly headings: Heading[] = []
  failedCalls = 0
  hasConversation = true
  readonly #twins: Twins
  readonly #branches = new LRUCache<string, Branch>({ max: 4 })

  constructor(tree: HistoryTree) {
    this.tree = tree
    this.#twins = new Twins(tree)
    tree.nodes.forEach(({ hasDiagnostics, kind, marks, outcome, tools }, row) => {
      if (outcome === 'failed') this.failedCalls += tools?.filter(({ failed }) => failed).length ?? 0
      if (kind === 'version' || kind === 'run') this.hasConversation = false
      if (hasDiagnostics) this.diagnosticRows.push(row)
      const heading = marks?.find((mark) => mark.kind === 'heading')
      if (heading) this.headings.push({ row, text: heading.text })
    })
  }

  /** The branch through `node`. If the history has grown, a former leaf gives the branch to the new leaf below it. */
  branch(node: string): Branch {
    const branch = this.#branches.get(node) ?? this.#branchTo(this.tree.leafBelow(this.tree.rowOf(node)))
    this.#branches.set(node, branch).set(branch.leaf.id, branch)
    return branch
  }

  #branchTo(leaf: number): Branch {
    return this.#branches.get(this.tree.at(leaf).id) ?? new Branch(this.tree, leaf)
  }

  /** Stays on the branch of `leaf` if the destination is on that branch. */
  seek(leaf: string | null, to: Destination): Cursor {
    const current = leaf !== null && this.tree.find(leaf) !== undefined ? this.branch(leaf) : null
    if ('moment' in to || 'row' in to) {
      const row = 'row' in to ? Math.max(0, Math.min(this.tree.nodes.length - 1, to.row)) : this.tree.rowOf(to.moment)
      const branch = current && current.positionOf(row) >= 0 ? current : this.branch(this.tree.at(row).id)
      return branch.cursorAt(branch.positionOf(row))
    }
    const branch = current ?? this.branch(this.tree.history.graph.head ?? this.tree.at(0).id)
    if ('position' in to) return branch.cursorAt(to.position)
    return branch.cursorAt(
      'x' in to ? branch.positionAt(to.x) : branch.nextLandmark(to.landmark, to.from, to.direction),
    )
  }

  rows(start: number, count: number, range: Range | null): Row[] {
    if (!range)
      return this.tree.nodes.slice(start, start + count).map((node, index) => ({
        node: shown(node),
        gutter: this.tree.gutter(start + index),
        nextSameSnapshot: this.#twins.next(start + index),
      }))
    const first = range.from + start
    return this.branch(range.leaf)
      .nodes.slice(first, Math.min(first + count, range.to + 1))
      .map((node, index) => ({
        node: shown(node),
        nextSameSnapshot: this.#twins.next(this.tree.rowOf(node.id)),
        gutter: { lane: 0, from: first + index > range.from ? 0 : -1, through: 0, continues: first + index < range.to },
      }))
  }

  async content(node: HistoryNode, whole: boolean): Promise<NodeContent> {
    const body = forReading(node, await this.tree.history.body(node.id))
    const twins = this.#twins.of(this.tree.rowOf(node.id))
    return { node: shown(node), sameSnapshot: twins, ...(whole ? { body, clipped: false } : clipBody(body)) }
  }

  /** With `isBrief`, the range counts only the prompts and answers. */
  conversation({ leaf, from, to }: Range, isBrief = false): Promise<ConversationItem[]> {
    const branch = this.branch(leaf)
    const positions = isBrief
      ? branch.briefPositions.slice(from, to + 1)
      : branch.nodes.slice(from, to + 1).map((_, index) => from + index)
    return Promise.all(
      positions.map(async (position) => ({
        ...(await this.content(branch.nodes[position] as HistoryNode, false)),
        position,
      })),
    )
  }

  outline(leaf: string): Outline {
    const { nodes, briefPositions } = this.branch(leaf)
    const prompts = briefPositions.flatMap((position) => {
      const node = nodes[position] as HistoryNode
      return node.kind === 'step' ? [] : { position, label: node.label, time: node.time }
    })
    return { prompts, briefPositions }
  }

  /** Newest first. The page is the one that starts at `start`, or else the one that holds the last entry up to `row`. */
  async diagnostics(range: Range | null, at: { start: number } | { row: number }): Promise<DiagnosticsPage> {
    const branch = range && this.branch(range.leaf)
    const isInRange = (position: number): boolean => range !== null && position >= range.from && position <= range.to
    const rows = (
      branch ? this.diagnosticRows.filter((row) => isInRange(branch.positionOf(row))) : this.diagnosticRows
    ).toReversed()
    const index = 'start' in at ? at.start : bisect(rows.length, (candidate) => (rows[candidate] as number) <= at.row)
    const start = Math.max(
      0,
      Math.floor(Math.min(index, rows.length - 1) / DIAGNOSTICS_PER_PAGE) * DIAGNOSTICS_PER_PAGE,
    )
    const items = rows.slice(start, start + DIAGNOSTICS_PER_PAGE).map(async (row) => {
      const node = this.tree.at(row)
      return {
        row,
        node: shown(node),
        diagnostics: diagnosticTails(forReading(node, await this.tree.history.body(node.id))),
      }
    })
    return { total: rows.length, start, items: await Promise.all(items) }
  }
}
