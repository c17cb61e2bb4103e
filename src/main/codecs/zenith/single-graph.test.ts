import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { drawGutter } from '../../history/gutter.ts'
import { HistoryTree } from '../../history/tree.ts'
import { describeChange } from './change-label.ts'
import { elementsOf } from './elements.ts'
import { openDocument } from './history.ts'
import { DOC_ID, documentOf, jsonl, objectOf, revision } from './testing/stores.ts'

const POSTER = join(import.meta.dirname, '../../../../resources/example/zenith/docs/01KWVB9WK834XY6W5JMMK0XESY')

const open = (path) =>
  openDocument({ source: 'zenith', id: DOC_ID, form: 'folder', path, recordedPath: null, workingFile: null })

/** Each record is `[id, parent, content, time]`. */
async function merged(journal, versions, objects = {}) {
  const log = (records) =>
    jsonl(records.map(([id, parent, text, time, more]) => revision(id, parent, text, { timestamp_ms: time, ...more })))
  const folder = documentOf({ 'session/journal.jsonl': log(journal), 'versions.jsonl': log(versions), ...objects })
  return (await open(folder)).forWindow()
}

const shapeOf = ({ graph }) =>
  graph.nodes.map(({ id, parent, aliases }) => [id, ...aliases].join('=') + (parent ? `<${parent}` : '')).join(' ')

describe('a document written by zenith', () => {
  test('has one row for each edit, which says what changed', async () => {
    const tree = new HistoryTree(await (await open(POSTER)).forWindow())
    const rows = tree.nodes.map(
      ({ id, aliases, label, marks }, row) =>
        `${drawGutter(tree.gutter(row), '●')}${[id, ...aliases].join('=')} ${label}${marks.map(({ text }) => ` [${text}]`).join('')}`,
    )
    expect(rows).toMatchInlineSnapshot(`
      [
        "● r0=v0 New document",
        "● r1=v1 text.title added",
        "● r2=v2 text.when added",
        "● r3=v3=v4 Theme: color.bg #ffffff → #fff7ed; color.ink #1f2933 → #431407 [first-draft]",
        "├─● r4=v5 rect.band added [undone]",
        "│ ● r5=v6 size.title 72 → 110 and 2 more",
        "● r6=v7 text.where added",
        "● r7 Outside edit: text.when “Saturday 3 October, 9 to 2” → “Saturday 10 October, 9 to 2”",
        "● r8=v8=v9 Library item: rect.band added; color.accent #c2410c → #15803d [sent-to-printer]",
        "├─● r9=v10 text.title “Autumn Market” → “Harvest Market” [undone]",
        "│ ● r10=v11 Restore: rect.band removed and 4 more",
        "● r11=v12 text.entry added",
        "● r12=v13 size.title 72 → 96 and 4 more [head]",
        "● r13=v14 color.accent #15803d → #7c2d12 [undone] [redo 1]",
        "● r14=v15 text.entry “Free entry” → “Free entry, dogs welcome” [redo 2]",
      ]
    `)
  })

  test('keeps the nodes that the commands print, and gives the same bytes for the ids of both logs', async () => {
    const printed = await open(POSTER)
    const before = structuredClone(printed.graph)
    const single = await printed.forWindow()
    expect(printed.graph).toEqual(before)
    const tree = new HistoryTree(single)
    const hashAt = async ({ fileSource }, id) => (await fileSource.at(id, 'after')).files[0].version
    for (const { id, snapshot } of printed.graph.nodes)
      expect([await hashAt(single, id), await hashAt(single, tree.node(id).id)]).toEqual([snapshot, snapshot])
    expect([tree.node('@latest:first-draft').id, tree.node('journal:@head^').id]).toEqual(['r3', 'r11'])
    expect((await single.raw('r3')).map(({ text }) => JSON.parse(text).id)).toEqual(['r3', 'v3', 'v4'])
  })
})

test.each([
  [
    'without times, a repeated snapshot goes to the next equal record',
    'r0:a r1:b r2:a',
    'v0:a v1:b v2:a',
    'r0=v0 r1=v1<r0 r2=v2<r1',
  ],
  [
    'a version that the journal lacks follows the version before it',
    'r0:a r1:c',
    'v0:a v1:b v2:c',
    'r0=v0 v1<r0 r1=v2<r0',
  ],
  ['versions go on after the journal has stopped', 'r0:a', 'v0:a v1:b v2:b v3:c', 'r0=v0 v1=v2<r0 v3<v1'],
  [
    'a cleared journal follows the older versions',
    'r0:c:5 r1:a:7',
    'v0:a:1 v1:b:2 v2:c:5 v3:a:7',
    'v0 v1<v0 r0=v2<v1 r1=v3<r0',
  ],
  ['a version that was named before a sync', 'r0:a:1 r1:b:9', 'v0:a:1 v1:b:5', 'r0=v0 r1=v1<r0'],
  ['thinned versions with repeated ids', 'r0:a r1:b r2:c', 'v2:b v2:c', 'r0 r1=v2<r0 r2=v2#2<r1'],
  ['no journal', '', 'v0:a v1:a v2:b', 'v0=v1 v2<v0'],
  ['no versions', 'r0:a r1:b', '', 'r0 r1<r0'],
])('%s', async (_, journal, versions, expected) => {
  const chain = (text) =>
    (text.match(/\S+/g) ?? [])
      .map((record) => record.split(':'))
      .map(([id, content, time], at, all) => [id, all[at - 1]?.[0], content, time && 1.7e12 + Number(time)])
  const history = await merged(chain(journal), chain(versions))
  expect(shapeOf(history)).toBe(expected)
  expect(history.graph.nodes.map(({ id }) => id)).toContain(history.graph.head)
})

test('a row whose snapshot is missing names the operation and the affected ids', async () => {
  const journal = [
    ['r0', null, 'a id=a', null, { op_kind: 'document.new' }],
    ['r1', 'r0', 'lost', null, { op_kind: 'tx.apply', affected: ['a', 'b'] }],
    ['r2', 'r1', 'a id=b', null, { op_kind: 'constructor' }],
  ]
  const { graph } = await merged(journal, [], { ...objectOf('a id=a'), ...objectOf('a id=b') })
  expect(graph.nodes.map(({ label }) => label)).toEqual(['New document', 'Edit: a, b', 'constructor'])
})

test.each([
  ['token id="size.title" value=(px)72', 'token id="size.title" value=(px)90', 'size.title 72 → 90'],
  ['\ufefft id=a x=1\r\n', 't id=a x = 2 y=(token)"k"\n', 'a x 1 → 2, y none → k'],
  ['t id=a x=(px)1', 't id=a x=(pt)1', 'a x (px)1 → (pt)1'],
  ['t id=a { span "Hi {" }', 't id=a {\n span #"Say "hi""#\n}', 'a “Hi {” → “Say "hi"”'],
  ['t id=a x=1 y=1 w=1', 't id=a x=2 y=2 \\\n w=2', 'a x, y, w changed'],
  ['p id=p { t id=a }', 'p id=p { g id=g { t id=b } }', 'g added; a removed'],
  ['p id=p { t id=a }; p id=q', 'p id=p; p id=q { t id=a }', 'a moved to q'],
  ['t id=a; t id=b', 't id=b; t id=a', 'Order changed at b'],
  ['t id=a x=1; t id=b x=1; t id=main x=1', 't id=a x=2; t id=b x=2; t id=main x=2', 'main x 1 → 2 and 2 more'],
  ['t id=a x=1', '// t id=b\nt /* x=2 */ id=a  x=1', null],
  ['t id=a x=1', '}} t id=a x="cut', 'a x 1 → "cut'],
])('from %j to %j', (before, after, expected) => {
  expect(describeChange(elementsOf(before), elementsOf(after), ['main'])).toBe(expected)
})
