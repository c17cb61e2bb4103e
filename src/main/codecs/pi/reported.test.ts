// Cases from users' reports, beyond those of the fixture pi-reported.

import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { readWhole } from '../../testing/codec-suite.ts'
import { newUser } from '../../testing/command.ts'
import { filesIn, openIn, refsIn, unpack } from '../../testing/fixtures.ts'
import { pi } from './index.ts'
import { header, homeOf, NAME, PROJECT, prompt, reply, said, step } from './testing/sessions.ts'

const PARENT = '019fd6ca-fec9-705a-aef9-ebdd25b001a3'
const CHILD = '019fd6cb-f4e1-7f1c-a426-1e5351d30b49'
const read = async (path) => readWhole(pi, (await refsIn(pi, path))[0])

test.each([
  ['<skill name="a" location="/s">\nUse <b>.\n</skill>', '/skill:a'],
  ['<skill name="a" location="/s">\nUse it.\n</skill>\n\nOn <b>x</b>', '/skill:a On <b>x</b>'],
  ['<file name="/a.xml">\n<file>1</file>\n</file>\n<file name="/b.png"></file>\nCompare them', 'Compare them'],
  ['<file name="/a.txt">\n1\n</file>\n', '@/a.txt'],
])('%j was typed as %j', async (content, typed) => {
  const { summary, bodies } = await read(homeOf([header(), said('p', 'user', { content }), reply('r')]))
  expect(summary.title).toBe(typed)
  expect(bodies[0].blocks.filter(({ folded }) => !folded)).toEqual([{ type: 'text', text: typed }])
})

test('a subagent is a child of its session and of its call, also when only that file is opened', async () => {
  const file = filesIn(unpack('pi-reported')).find((path) => path.endsWith(`${PARENT}.jsonl`))
  expect((await refsIn(pi, file)).map(({ id, parent }) => [id, parent])).toEqual([
    [PARENT, null],
    [CHILD, PARENT],
  ])
  const { graph } = await openIn(pi, file, PARENT)
  expect(graph.nodes.flatMap(({ children = [] }) => children)).toEqual([CHILD])
  expect(graph.notices).toEqual([])
})

test('a result counts the tokens of only those children that are not in the store', async () => {
  const folder = `--home-dev-shop--/${NAME.replace('.jsonl', '')}/run`
  const results = [100, 1000].map((input, run) => ({
    usage: { input },
    sessionFile: `C:/elsewhere/${folder}/run-${run}/session.jsonl`.replaceAll('/', '\\'),
  }))
  const home = homeOf([
    header(),
    prompt('p'),
    step('s', ['subagent', {}, 'ok', { details: { results }, usage: { input: 1100 } }]),
  ])
  homeOf([header({ id: 'child' }), prompt('c')], `${folder}/run-0/session.jsonl`, home)
  expect((await openIn(pi, home, 'one')).graph.tokens.input).toBe(1010)
  rmSync(join(home, 'sessions', folder), { recursive: true })
  expect((await openIn(pi, home, 'one')).graph.tokens.input).toBe(1110)
})

test('a session’s changes include its subagent’s, or else name the call as a blind spot', async () => {
  const folder = `--home-dev-shop--/${NAME.replace('.jsonl', '')}`
  const details = { results: [{ sessionFile: `/elsewhere/${folder}/run/run-0/session.jsonl` }] }
  const home = homeOf([header(), prompt('p'), step('s', ['subagent', {}, 'ok', { details }]), reply('r')])
  const write = ['write', { path: 'a.txt', content: 'a' }, 'Successfully wrote 1 bytes to a.txt']
  homeOf([header({ id: 'child' }), prompt('c'), step('w', write)], `${folder}/run/run-0/session.jsonl`, home)
  const changes = () => newUser().json('changes', 'one', '--in', home)
  const withChild = await changes()
  expect([withChild.files.map(({ path, doer }) => [path, doer]), withChild.blindSpots]).toEqual([
    [['a.txt', undefined]],
    [],
  ])
  rmSync(join(home, 'sessions', folder), { recursive: true })
  expect(await changes()).toMatchObject({ files: [], blindSpots: [{ node: 's' }] })
})

test('a title before the header names the session, and is no damage', async () => {
  const home = homeOf([{ type: 'title', title: 'Cart totals' }, header(), prompt('p'), reply('r')], 'copy.jsonl')
  const { summary, graph, problems } = await read(join(home, 'sessions/copy.jsonl'))
  expect(summary).toMatchObject({ id: 'one', title: 'Cart totals', project: PROJECT })
  expect([graph.nodes.length, problems]).toEqual([2, []])
})
