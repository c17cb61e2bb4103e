// Cases from users' reports, beyond those of the fixture gemini-reported.
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { readWhole } from '../../testing/codec-suite.ts'
import { scratchFolder } from '../../testing/environment.ts'
import { openIn, refsIn, unpack } from '../../testing/fixtures.ts'
import { put } from '../claude-code/testing/transcripts.ts'
import { gemini } from './index.ts'
import { header, homeOf, homeWith, ID, lines, PROJECT, prompt, reply, SESSION } from './testing/sessions.ts'

const read = async (path) => readWhole(gemini, (await refsIn(gemini, path))[0])
const sorted = (record) => Object.fromEntries(Object.entries(record).sort())

test('a subagent with its parent’s id follows the step that started it', async () => {
  const { graph } = await openIn(gemini, unpack('gemini-reported'), '27057587')
  expect(graph.nodes.map(({ id, parent, abandoned }) => [id.slice(0, 4), parent?.slice(0, 4), abandoned])).toEqual([
    ['2218', undefined, undefined],
    ['dbea', '2218', undefined],
    ['4066', 'dbea', undefined],
    ['91a2', '4066', undefined],
    ['d575', 'dbea', undefined],
  ])
  expect(graph.head).toMatch(/^d575/)
})

test('an imported session is listed, and counts only its own tokens', async () => {
  const copies = [prompt('p'), reply('r')]
  const start = Date.parse(copies[1].timestamp) + 500
  const records = [header({ sessionId: 'imported' }), ...copies, prompt('p2'), reply('r2')]
  const home = homeOf(copies, { [`shop/chats/session-${start}-imported.jsonl`]: records })
  expect((await openIn(gemini, home, 'imported')).graph.tokens).toMatchObject({ input: 10, output: 1 })
})

test.each([
  ['sorted.jsonl', (head, messages) => lines([head, ...messages].map(sorted))],
  ['sorted.json', (head, messages) => JSON.stringify(sorted({ ...head, messages }), null, 2)],
  ['object.jsonl', (head, messages) => JSON.stringify({ ...head, messages }, null, 2)],
])('the lone file %s is read', async (name, write) => {
  const content = write(header({ kind: 'main' }), [prompt('p', 'Count'), reply('r', 'x'.repeat(9000))])
  const { summary, problems } = await read(put(join(scratchFolder(), name), content))
  expect([summary.id, summary.title, summary.status, problems]).toEqual([ID, 'Count', 'complete', []])
})

test('the project is found among the folders of the injected context', async () => {
  const context = `<session_context>\n- **Workspace Directories:**\n  - /home/dev/docs\n  - ${PROJECT}\n- **Other:**\n</session_context>`
  const { summary } = await read(homeWith({ [SESSION]: [header(), prompt('c', context), prompt('p')] }))
  expect(summary.project).toBe(PROJECT)
})

test('the content of a referenced file is no part of the title', async () => {
  const { summary } = await read(homeOf([prompt('p', 'Explain @a\n--- Content from referenced files ---\nlet a')]))
  expect(summary.title).toBe('Explain @a')
})
