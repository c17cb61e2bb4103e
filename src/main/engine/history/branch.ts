// One path from a root to a leaf, laid on a time axis whose long idle gaps are folded.

import { bisect } from '../../../shared/bisect.ts'
import { endOf } from '../../../shared/format.ts'
import type { HistoryNode } from '../../../shared/model.ts'
import type { Cursor, IdleGap, Landmark } from '../../../shared/views.ts'
import { type HistoryTree, shown } from '../../history/tree.ts'

const IDLE_MS = 30_000
/** The width of a node on the axis when the history has no timestamps. */
const UNTIMED_STEP_MS = 1000
/** The largest fractions of the axis that all folds together, and all nodes without a duration together, may take. */
const FOLDS_SHARE = 0.2
const INSTANTS_SHARE = 0.1

const IS_LANDMARK: Record<Landmark, (node: HistoryNode) => boolean> = {
  prompt: ({ kind }) => kind === 'prompt',
  edit: ({ edits, kind }) => Boolean(edits) || kind === 'version',
  failure: ({ outcome, tools }) => outcome !== 'ok' || Boolean(tools?.some(({ tests }) => tests?.passed === false)),
}

const isBrief = ({ kind, tools, label }: HistoryNode): boolean =>
  kind === 'prompt' || (kind === 'step' && !tools?.length) || (kind === 'event' && /^\/[\w:-]+( |$)/.test(label))

/** A period within a step in which the agent waited for the user. */
type Wait = [from: number, ms: number]

/** The longest period in which neither the model nor a tool call was running. */
function waitIn(node: HistoryNode, start: number, end: number): Wait | undefined {
  const worked = (node.tools ?? []).flatMap(({ start: from, end: to, waits }) =>
    waits || from === null ? [] : { from, to: to ?? end },
  )
  let clock: number = node.endTime ?? start
  let longest: Wait | undefined
  for (const { from, to } of [...worked.sort((a, b) => a.from - b.from), { from: end, to: end }]) {
    if (from - clock > (longest?.[1] ?? IDLE_MS)) longest = [clock, from - clock]
    clock = Math.max(clock, to)
  }
  return longest
}

/** For each node, how long nothing happened before it and how long it ran. Clocks that run backwards count as zero. */
function measure(nodes: readonly HistoryNode[]): { gaps: Float64Array; spans: Float64Array; waits: Map<number, Wait> } {
  const waits = new Map<number, Wait>()
  const gaps = new Float64Array(nodes.length)
  const spans = new Float64Array(nodes.length)
  let clock: number | null = null
  nodes.forEach((node, position) => {
    if (node.time === null) return
    const end = Math.max(node.time, endOf(node) ?? 0)
    gaps[position] = Math.max(0, node.time - (clock ?? node.time))
    const wait = node.tools && end - node.time > IDLE_MS ? waitIn(node, node.time, end) : undefined
    if (wait) waits.set(position, wait)
    spans[position] = end - node.time - (wait?.[1] ?? 0)
    clock = end
  })
  return { gaps, spans, waits }
}

export class Branch {
  readonly rows: Int32Array
  readonly nodes: HistoryNode[]
  /** Where each node starts on the axis; one more entry holds the axis's length. */
  readonly xs: Float64Array
  readonly folds: IdleGap[] = []
  readonly timed: boolean
  readonly #waits: Map<number, Wait>
  readonly #foldWidth: number
  #briefPositions: number[] | undefined

  constructor(tree: HistoryTree, leaf: number) {
    this.rows = tree.pathTo(leaf)
    this.nodes = Array.from(this.rows, (row) => tree.at(row))
    const { gaps, spans, waits } = measure(this.nodes)
    const active = gaps.reduce((sum, gap, position) => sum + (gap > IDLE_MS ? 0 : gap) + (spans[position] as number), 0)
    const idleCount = gaps.reduce((count, gap) => count + Number(gap > IDLE_MS), waits.size)
    this.timed = active + idleCount > 0
    const foldWidth = Math.min(
      IDLE_MS,
      Math.max(active ? 0 : UNTIMED_STEP_MS, (active * FOLDS_SHARE) / Math.max(idleCount, 3)),
    )
    const leastWidth = active > 0 ? (active * INSTANTS_SHARE) / this.nodes.length : UNTIMED_STEP_MS

    this.xs = new Float64Array(this.nodes.length + 1)
    let x = 0
    gaps.forEach((gap, position) => {
      if (gap > IDLE_MS) this.folds.push({ from: x, to: x + foldWidth, idleMs: gap })
      x += gap > IDLE_MS ? foldWidth : gap
      this.xs[position] = x
      const wait = waits.get(position)
      const from = x + (wait?.[0] ?? 0) - (this.nodes[position]?.time ?? 0)
      if (wait) this.folds.push({ from, to: from + foldWidth, idleMs: wait[1], isWait: true })
      x += Math.max(leastWidth, spans[position] as number) + (wait ? foldWidth : 0)
    })
    this.xs[this.nodes.length] = x
    this.#waits = waits
    this.#foldWidth = foldWidth
  }

  get leaf(): HistoryNode {
    return this.nodes.at(-1) as HistoryNode
  }

  xOf(position: number): number {
    return this.xs[position] as number
  }

  /** The axis position of a moment within the node at `position`. Null if the moment or the node has no time. */
  placeOf(position: number, moment: number | null | undefined): number | null {
    const time = this.nodes[position]?.time ?? null
    if (time === null || moment == null) return null
    const [from, ms] = this.#waits.get(position) ?? [moment, 1]
    const waited = Math.max(0, Math.min(ms, moment - from))
    const along = moment - time - waited + (waited / ms) * this.#foldWidth
    return Math.min(this.xOf(position + 1), this.xOf(position) + Math.max(0, along))
  }

  /** The positions of the user's prompts and commands, and of the replies that call no tool. */
  get briefPositions(): number[] {
    this.#briefPositions ??= this.nodes.flatMap((node, position) => (isBrief(node) ? position : []))
    return this.#briefPositions
  }

  /** -1 for a row that is not on this branch. */
  positionOf(row: number): number {
    const position = bisect(this.rows.length, (index) => (this.rows[index] as number) >= row)
    return this.rows[position] === row ? position : -1
  }

  /** The position of the last node that starts at or before `x`. */
  positionAt(x: number): number {
    return Math.max(0, bisect(this.nodes.length, (position) => this.xOf(position) > x) - 1)
  }

  /** Returns `from` if there is no further landmark in that direction. */
  nextLandmark(landmark: Landmark, from: number, direction: 1 | -1): number {
    for (let position = from + direction; this.nodes[position]; position += direction) {
      if (IS_LANDMARK[landmark](this.nodes[position] as HistoryNode)) return position
    }
    return from
  }

  cursorAt(wanted: number): Cursor {
    const position = Math.max(0, Math.min(this.nodes.length - 1, wanted))
    const node = shown(this.nodes[position] as HistoryNode)
    const x = this.xOf(position)
    const nextX = this.xOf(position + 1)
    return {
      node,
      row: this.rows[position] as number,
      leaf: this.leaf.id,
      position,
      length: this.nodes.length,
      x,
      nextX,
    }
  }
}
