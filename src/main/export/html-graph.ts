// A row of the graph, with its piece of the gutter as a drawing.
import { durationOf, formatDuration } from '../../shared/format.ts'
import type { HistoryNode } from '../../shared/model.ts'
import { briefTestRun, testsOf } from '../../shared/test-runs.ts'
import type { Gutter } from '../../shared/views.ts'
import { type Content, type Html, html } from './html-text.ts'
import type { ReportRow } from './report.ts'

const ROW = 26
const MIDDLE = ROW / 2
const LANE = 14

const xOf = (lane: number): number => lane * LANE + LANE / 2

function dot({ kind, outcome }: HistoryNode, x: number): Html {
  if (outcome === 'failed') return html`<path class="dot" d="M${x - 4} ${MIDDLE - 4}l8 8m0-8l-8 8"/>`
  if (kind === 'compaction') return html`<path class="dot" d="M${x} ${MIDDLE - 4}l4 4-4 4-4-4z"/>`
  return html`<circle class="dot" cx="${x}" cy="${MIDDLE}" r="${kind === 'prompt' ? 4 : 3}"/>`
}

function drawing({ lane, from, through, continues }: Gutter, node: HistoryNode): Html {
  const lanes = Math.max(lane + 1, 32 - Math.clz32(through))
  const x = xOf(lane)
  const strokes = [
    ...Array.from({ length: lanes }, (_, at) => (through & (1 << at) ? `M${xOf(at)} 0V${ROW}` : '')),
    from < 0 ? '' : from === lane ? `M${x} 0V${MIDDLE}` : `M${xOf(from)} 0q0 ${MIDDLE} ${LANE} ${MIDDLE}H${x}`,
    continues ? `M${x} ${MIDDLE}V${ROW}` : '',
  ]
  return html`<svg width="${lanes * LANE}" height="${ROW}" aria-hidden="true"><path d="${strokes}"/>${dot(node, x)}</svg>`
}

export function classesOf({ kind, outcome, abandoned }: HistoryNode): string {
  return `${kind} ${outcome}${abandoned ? ' abandoned' : ''}`
}

export function marksOf(node: HistoryNode): Content {
  const tests = testsOf(node)
  return [
    tests && html`<span class="mark ${tests.passed ? 'complete' : 'failed'}">${briefTestRun(tests)}</span>`,
    (node.marks ?? []).map(({ text }) => html`<span class="mark">${text}</span>`),
  ]
}

export function graphRow({ number, node, gutter }: ReportRow): Html {
  const duration = durationOf(node)
  return html`<a class="row ${classesOf(node)}" href="#n${number}">${drawing(gutter, node)}<span class="label">${node.label}</span>${marksOf(node)}<small>${duration !== null && formatDuration(duration)}</small></a>\n`
}
