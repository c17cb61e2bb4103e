import { describe, expect, test } from 'vitest'
import { drawGutter } from '../../history/gutter.ts'
import { HistoryTree } from '../../history/tree.ts'
import { Pages } from './pages.ts'
import { timelinePage } from './timeline.ts'

const node = (id, parent, more) => ({
  id,
  parent,
  aliases: [],
  kind: 'step',
  label: id,
  outcome: 'ok',
  time: null,
  ...more,
})
const chain = (items) => items.map((more, row) => node(`n${row}`, row > 0 ? `n${row - 1}` : null, more))

function pagesOf(nodes, { head = nodes.at(-1).id, blocks = () => [] } = {}) {
  return new Pages(
    new HistoryTree({ graph: { nodes, head }, body: async (id) => ({ blocks: blocks(id), fields: [] }) }),
  )
}

const FORKED = [
  node('ask', null, { kind: 'prompt' }),
  node('try', 'ask', { aliases: ['try-result'] }),
  node('old', 'try', { edits: true }),
  node('older', 'old'),
  node('new', 'try', { outcome: 'failed' }),
  node('end', 'new'),
  node('stray', 'old'),
]
const forked = () => pagesOf(FORKED, { head: 'end' })
const idsOf = (rows) => rows.map(({ node }) => node.id)

describe('rows', () => {
  test('draw each branch in a lane', () => {
    const drawn = forked()
      .rows(0, 99, null)
      .map(({ node, gutter }) => drawGutter(gutter, '●') + node.id)
    expect(drawn).toEqual(['● ask', '● try', '├─● old', '│ ├─● older', '● │ new', '● │ end', '  ● stray'])
  })

  test('come a page at a time, of the whole graph or of a range, without aliases', () => {
    const pages = forked()
    expect(idsOf(pages.rows(5, 9, null))).toEqual(['end', 'stray'])
    expect(idsOf(pages.rows(1, 9, { leaf: 'end', from: 1, to: 2 }))).toEqual(['new'])
    expect(pages.rows(1, 1, null)[0].node).not.toHaveProperty('aliases')
  })
})

describe('seeking', () => {
  test.each([
    [null, { moment: 'try-result' }, 'try', 'end'],
    ['older', { moment: 'try' }, 'try', 'older'],
    ['end', { moment: 'old' }, 'old', 'stray'],
    ['end', { moment: 'str' }, 'stray', 'stray'],
    ['end', { row: 99 }, 'stray', 'stray'],
    ['gone', { position: 2 }, 'new', 'end'],
    ['older', { position: -5 }, 'ask', 'older'],
    ['older', { x: 2500 }, 'old', 'older'],
    ['end', { landmark: 'failure', from: 0, direction: 1 }, 'new', 'end'],
    ['end', { landmark: 'prompt', from: 3, direction: -1 }, 'ask', 'end'],
    ['end', { landmark: 'edit', from: 1, direction: 1 }, 'try', 'end'],
    ['stray', { landmark: 'edit', from: 1, direction: 1 }, 'old', 'stray'],
  ])('from the branch of %s to %o', (leaf, to, id, expectedLeaf) => {
    expect(forked().seek(leaf, to)).toMatchObject({ node: { id }, leaf: expectedLeaf })
  })

  test('refuses a name that fits no node, or several', () => {
    expect(() => forked().seek(null, { moment: 'nothing' })).toThrow('no node nothing')
    expect(() => forked().seek(null, { moment: 'ol' })).toThrow('2 nodes')
  })

  test('in an earlier state knows nothing of what a later one added', () => {
    const earlier = forked().tree
    const later = new HistoryTree({ graph: { nodes: [...FORKED, node('added', 'end')], head: 'added' } }, earlier)
    expect([earlier.find('added'), later.find('added'), later.leafBelow(0)]).toEqual([undefined, 7, 7])
    const replaced = new HistoryTree({ graph: { nodes: FORKED.slice(1), head: 'end' } }, later)
    expect([replaced.find('ask'), replaced.find('try')]).toEqual([undefined, 0])
  })
})

describe('the timeline', () => {
  const whole = (nodes, pixels = 1000, matches = []) =>
    timelinePage(pagesOf(nodes).branch('n0'), 0, null, pixels, matches)

  test('puts prompts, model calls, tools and agents in lanes', () => {
    const tools = [
      { name: 'Bash', start: 3000, end: 5000, failed: true },
      { name: 'Task', start: 3000, end: 9000, failed: false, child: 'a' },
    ]
    const step = { time: 1000, endTime: 3000, tools, children: ['a'], outcome: 'failed', contextTokens: 50 }
    const page = whole(chain([{ kind: 'prompt', time: 0 }, step]))
    const start = page.lanes[1].bars[0].from
    const bars = page.lanes
      .slice(1)
      .map(({ name, bars: [bar] }) => [name, bar.from - start, bar.to - start, bar.outcome])
    expect(bars).toEqual([
      ['Model', 0, 2000, 'ok'],
      ['Tools', 2000, 4000, 'failed'],
      ['Agents', 2000, 8000, 'ok'],
    ])
    expect(page).toMatchObject({ timed: true, peakContext: 50, context: [{ x: start, tokens: 50 }] })
  })

  test('folds a night into a small part of the axis', () => {
    const night = 8 * 3_600_000
    const page = whole(chain([0, 10_000, night, night + 10_000].map((time) => ({ time }))))
    expect(page.folds.map(({ idleMs }) => idleMs)).toEqual([night - 10_000])
    expect(page.folds[0].to - page.folds[0].from).toBeLessThan(page.length / 5)
  })

  test.each([
    ['untimed', [null, null, null]],
    ['in one instant', [5, 5, 5]],
    ['on a clock that runs backwards', [9000, 2000, null, 3000]],
    ['days apart', [0, 1e8, 2e8]],
  ])('gives each node %s a place of its own', (_, times) => {
    const pages = pagesOf(chain(times.map((time) => ({ time }))))
    for (const position of times.keys()) {
      const { x, nextX } = pages.seek(null, { position })
      expect(nextX).toBeGreaterThan(x)
      expect(pages.seek(null, { x }).position).toBe(position)
    }
  })

  test('sends no more than the pixels can show, and keeps a failure and a match visible', () => {
    const items = Array.from({ length: 10_000 }, (_, row) => ({ time: row * 1000, contextTokens: 1 + row }))
    items[5001].outcome = 'failed'
    items[5002].outcome = 'interrupted'
    const page = whole(chain(items), 100, [7000, 7001])
    const { bars } = page.lanes[0]
    expect(Math.max(bars.length, page.context.length)).toBeLessThanOrEqual(100)
    expect(bars.map(({ outcome }) => outcome).filter((outcome) => outcome !== 'ok')).toEqual(['failed'])
    expect(page.matches.map((x) => Math.round((100 * x) / page.length))).toEqual([70])
  })

  test('zoomed in, holds only what is in view', () => {
    const branch = pagesOf(chain(Array(100).fill({}))).branch('n0')
    const { lanes } = timelinePage(branch, 10_500, 12_500, 100, [])
    expect(lanes[0].bars.map(({ label }) => label)).toEqual(['n10', 'n11', 'n12'])
  })
})

describe('content', () => {
  const log = (text) => [{ type: 'log', title: 'stderr', text }]

  test('is clipped to its two ends until the whole is asked for', async () => {
    const text = `first ${'x'.repeat(300_000)} last`
    const pages = pagesOf(chain([{ hasDiagnostics: true }]), { blocks: () => log(text) })
    const [clipped] = await pages.conversation({ leaf: 'n0', from: 0, to: 0 })
    expect(clipped.clipped).toBe(true)
    expect(clipped.body.blocks[0].text).toMatch(/^first x{1,50000}\n…\nx{1,50000} last$/)
    expect(await pages.content(pages.tree.at(0), true)).toMatchObject({ clipped: false, body: { blocks: log(text) } })
    const [tail] = (await pages.diagnostics(null, { start: 0 })).items[0].diagnostics
    expect(tail.omittedBytes).toBeGreaterThan(0)
    expect(tail.text).toBe(text.slice(tail.omittedBytes))
  })

  test('of stderr is paged newest first, around a row or within a range', async () => {
    const items = Array.from({ length: 60 }, (_, row) => ({ hasDiagnostics: row % 2 === 0 }))
    const pages = pagesOf(chain(items), { blocks: log })
    const page = async (range, at) => {
      const { total, start, items } = await pages.diagnostics(range, at)
      return [total, start, items[0].diagnostics[0].text, items.length]
    }
    expect(await page(null, { start: 0 })).toEqual([30, 0, 'n58', 12])
    expect(await page(null, { row: 21 })).toEqual([30, 12, 'n34', 12])
    expect(await page(null, { start: 999 })).toEqual([30, 24, 'n10', 6])
    expect(await page({ leaf: 'n59', from: 3, to: 8 }, { start: 0 })).toEqual([3, 0, 'n8', 3])
  })
})
