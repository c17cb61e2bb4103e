// The part of a branch's timeline that is on screen, at the screen's resolution.
import type { HistoryNode, Outcome } from '../../../shared/model.ts'
import { type Bar, LANES, type Lane, type TimelinePage } from '../../../shared/views.ts'
import type { Branch } from './branch.ts'

const PIXELS_PER_TICK = 130
const SEVERITY: Record<Outcome, number> = { ok: 0, interrupted: 1, failed: 2 }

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

function* barsOf(node: HistoryNode, x: number, nextX: number): Generator<[Lane, Bar]> {
  const { time, endTime, tools = [], children = [], outcome, label } = node
  const place = (moment: number | null | undefined, otherwise: number): number =>
    time === null || moment == null ? otherwise : Math.min(nextX, x + Math.max(0, moment - time))
  const end = place(endTime, time === null && node.kind === 'step' ? (x + nextX) / 2 : x)
  const ownOutcome =
    tools.length > 0 && outcome !== 'ok' && tools.some(({ failed, end }) => failed || end === null) ? 'ok' : outcome
  yield [
    node.kind === 'prompt' ? 'prompts' : 'model',
    {
      from: x,
      to: end,
      outcome: ownOutcome,
      retried: Boolean(node.retries),
      label: node.kind === 'prompt' || tools.length === 0 ? label : '',
    },
  ]

  for (const tool of tools) {
    const from = place(tool.start, end)
    const toolOutcome = tool.failed ? 'failed' : tool.end === null && outcome === 'interrupted' ? 'interrupted' : 'ok'
    yield [
      tool.child ? 'agents' : 'tools',
      {
        from,
        to: place(tool.end, time === null ? nextX : from),
        outcome: toolOutcome,
        retried: false,
        label: tools.length === 1 ? label : tool.name,
      },
    ]
  }
  if (children.length > 0 && !tools.some(({ child }) => child))
    yield ['agents', { from: x, to: end, outcome: 'ok', retried: false, label }]
}

/** Bars that start within one pixel become one, which keeps the worst outcome. */
function addBar(bars: Bar[], bar: Bar, pixel: number): void {
  const last = bars.at(-1)
  if (!last || Math.abs(bar.from - last.from) >= pixel) {
    bars.push(bar)
    return
  }
  last.to = Math.max(last.to, bar.to)
  last.retried ||= bar.retried
  if (SEVERITY[bar.outcome] > SEVERITY[last.outcome]) last.outcome = bar.outcome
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
): TimelinePage {
  const { nodes } = branch
  const length = branch.xOf(nodes.length)
  const end = to ?? length
  const pixel = (end - from) / pixels
  const bars: Record<Lane, Bar[]> = { prompts: [], model: [], tools: [], agents: [] }
  const context: TimelinePage['context'] = []
  for (let position = branch.positionAt(from), last = branch.positionAt(end); position <= last; position++) {
    const [node, x] = [nodes[position] as HistoryNode, branch.xOf(position)]
    for (const [lane, bar] of barsOf(node, x, branch.xOf(position + 1))) addBar(bars[lane], bar, pixel)
    if (node.contextTokens) context.push({ x, tokens: node.contextTokens })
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
    context: thinned(context, ({ x }) => x, pixel),
    peakContext: nodes.reduce((peak, { contextTokens = 0 }) => Math.max(peak, contextTokens), 0),
    matches: thinned(matches, (x) => x, pixel),
  }
}
