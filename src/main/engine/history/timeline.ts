// The part of a branch's timeline that is on screen, at the screen's resolution.
import type { HistoryNode, ToolSpan } from '../../../shared/model.ts'
import { type Bar, LANES, type Lane, type TimelinePage } from '../../../shared/views.ts'
import type { Branch } from './branch.ts'

const PIXELS_PER_TICK = 130
const NO_TOOLS: readonly ToolSpan[] = []

function laneNames(nodes: readonly HistoryNode[]): Partial<Record<Lane, string>> {
  const some = (test: (node: HistoryNode) => unknown, name: string): string | undefined =>
    nodes.some(test) ? name : undefined
  const prompts = some(({ kind }) => kind === 'prompt', 'Prompts')
  return {
    prompts,
    model:
      some(({ kind }) => kind === 'step', prompts ? 'Model' : 'Steps') ??
      some(({ kind }) => kind === 'version', 'Versions') ??
      'Events',
    tools: some(({ tools }) => tools?.some(({ child }) => !child), 'Tools'),
    agents: some(({ children }) => children?.length, 'Agents'),
  }
}

/** Bars that start within one pixel become one, which keeps the worst outcome. */
function addBar(bars: Bar[], bar: Bar, pixel: number): void {
  const last = bars[bars.length - 1]
  if (!last || Math.abs(bar.from - last.from) >= pixel) {
    bars.push(bar)
    return
  }
  last.to = Math.max(last.to, bar.to)
  last.retried ||= bar.retried
  if (bar.tests && last.tests?.passed !== false) last.tests = bar.tests
  if (bar.outcome !== 'ok' && last.outcome !== 'failed') {
    last.outcome = bar.outcome
    last.position = bar.position
  }
}

function addBarsOf(
  branch: Branch,
  position: number,
  isRunning: boolean,
  bars: Record<Lane, Bar[]>,
  pixel: number,
): void {
  const node = branch.nodes[position] as HistoryNode
  const { kind, time, endTime, tools = NO_TOOLS, children, label } = node
  const x = branch.xOf(position)
  const nextX = branch.xOf(position + 1)
  const outcome = isRunning && node.outcome === 'interrupted' ? 'running' : node.outcome
  const end = branch.placeOf(position, endTime) ?? (time === null && kind === 'step' ? (x + nextX) / 2 : x)
  const ownOutcome = outcome !== 'ok' && tools.some(({ failed, end }) => failed || end === null) ? 'ok' : outcome
  const ownLabel = kind === 'prompt' || tools.length === 0 ? label : ''
  const own: Bar = { from: x, to: end, position, outcome: ownOutcome, retried: Boolean(node.retries), label: ownLabel }
  addBar(kind === 'prompt' ? bars.prompts : bars.model, own, pixel)

  for (const tool of tools) {
    const from = branch.placeOf(position, tool.start) ?? end
    const unanswered = isRunning ? 'running' : outcome === 'interrupted' ? outcome : 'ok'
    const bar: Bar = {
      from,
      to: branch.placeOf(position, tool.end) ?? (time === null || isRunning ? nextX : from),
      position,
      outcome: tool.failed || tool.tests?.passed === false ? 'failed' : tool.end === null ? unanswered : 'ok',
      retried: false,
      label: tools.length === 1 ? label : tool.name,
    }
    if (tool.tests) bar.tests = tool.tests
    addBar(tool.child ? bars.agents : bars.tools, bar, pixel)
  }
  if (children?.length && !tools.some(({ child }) => child))
    addBar(bars.agents, { from: x, to: end, position, outcome: 'ok', retried: false, label }, pixel)
}

/** Keeps the first item of each pixel. */
function thinned<T>(items: readonly T[], xOf: (item: T) => number, pixel: number): T[] {
  let next = Number.NEGATIVE_INFINITY
  return items.filter((item) => {
    if (xOf(item) < next) return false
    next = xOf(item) + pixel
    return true
  })
}

/** `to` is null for the whole branch. `matchRows` are the rows that find-in-history matched, ascending. */
export function timelinePage(
  branch: Branch,
  from: number,
  to: number | null,
  pixels: number,
  matchRows: readonly number[],
  runningNode: string | null = null,
): TimelinePage {
  const { nodes } = branch
  const length = branch.xOf(nodes.length)
  const end = to ?? length
  const pixel = (end - from) / pixels
  const bars: Record<Lane, Bar[]> = { prompts: [], model: [], tools: [], agents: [] }
  const context: TimelinePage['context'] = []
  for (let position = branch.positionAt(from), last = branch.positionAt(end); position <= last; position++) {
    const node = nodes[position] as HistoryNode
    const x = branch.xOf(position)
    addBarsOf(branch, position, node.id === runningNode, bars, pixel)
    if (node.contextTokens && x >= (context.at(-1)?.x ?? -pixel) + pixel)
      context.push({ x, tokens: node.contextTokens })
  }

  const tickCount = Math.ceil(pixels / PIXELS_PER_TICK)
  const ticks = Array.from({ length: tickCount }, (_, index) => {
    const position = branch.positionAt(from + (index * (end - from)) / tickCount)
    return { x: branch.xOf(position), time: nodes[position]?.time ?? null, position }
  })
  const names = laneNames(nodes)
  const matches = matchRows
    .map((row) => branch.positionOf(row))
    .flatMap((position) => (position < 0 ? [] : branch.xOf(position)))
  return {
    length,
    timed: branch.timed,
    lanes: LANES.flatMap((lane) => (names[lane] ? [{ lane, name: names[lane], bars: bars[lane] }] : [])),
    folds: thinned(
      branch.folds.filter((fold) => fold.to >= from && fold.from <= end),
      (fold) => fold.from,
      pixel,
    ),
    ticks: thinned(
      ticks.filter(({ x }) => x >= from),
      ({ x }) => x,
      pixel * PIXELS_PER_TICK * 0.8,
    ),
    context,
    peakContext: nodes.reduce((peak, { contextTokens = 0 }) => Math.max(peak, contextTokens), 0),
    matches: thinned(matches, (x) => x, pixel),
  }
}
