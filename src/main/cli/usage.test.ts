import { join } from 'node:path'
import { expect, test } from 'vitest'
import { append, prompt, sessionId, write, writeSession } from '../library/testing/libraries.ts'
import { newUser } from '../testing/command.ts'
import { HAIKU, OPUS, spawned, spent, writeSubagent } from '../usage/testing/spending.ts'

const at = (timestamp, more) => ({ timestamp, ...more })

function userWith(records, variables) {
  const user = newUser(variables)
  const root = join(user.home, '.claude')
  return { ...user, root, path: writeSession(root, 1, [prompt('p', 'Build the shop'), ...records.flat()]) }
}

test('days are local, on a day of 25 hours too, and a period takes in both of its ends', async () => {
  const times = ['2026-11-01T03:59:59Z', '2026-11-01T04:00:00Z', '2026-11-02T04:59:59Z', '2026-11-02T05:00:00Z']
  const user = userWith(
    times.map((time, index) => spent(`n${index}`, 2 ** index, at(time))),
    { TZ: 'America/New_York' },
  )
  const costs = async (...args) =>
    (await user.json('usage', ...args)).map((row) => `${row.day ?? row.month} ${row.cost}`)
  expect(await costs()).toEqual(['2026-10-31 1', '2026-11-01 6', '2026-11-02 8'])
  expect(await costs('--by', 'month')).toEqual(['2026-10 1', '2026-11 14'])
  expect(await costs('--since', '2026-11-01', '--until', '2026-11-01')).toEqual(['2026-11-01 6'])
})

test('rows split by any list of keys, and follow a session as it grows', async () => {
  const user = userWith([spawned('s', 1, 'abc'), spent('o', 2, { model: OPUS, usage: { output_tokens: 40_000 } })])
  writeSubagent(user.root, 1, 'abc', [prompt('cp', 'Look', { cwd: '/tmp/tree' }), spent('c', 4, { cwd: '/tmp/tree' })])
  const own = { history: sessionId(1), source: 'claude-code', title: 'Build the shop', parent: null }
  expect(await user.json('usage', '--by', 'history, Model')).toMatchObject([
    { ...own, model: OPUS, input: 2e6, output: 40_000, cacheRead: 0, cacheWrite: 0, calls: 1, cost: 11, unpriced: [] },
    { ...own, model: HAIKU, cost: 1 },
    { parent: sessionId(1), model: HAIKU, cost: 4 },
  ])
  append(user.path, spent('later', 1000))
  expect((await user.run('usage', '--by', 'source,project')).out).toBe(
    [
      'Source       Project                 Input  Output  Cache read  Cache write       Cost',
      'claude-code  /home/dev/shop  1,007,000,000  40,000           0            0  $1,016.00',
      'Total                        1,007,000,000  40,000           0            0  $1,016.00',
      '',
      'An estimate at list prices.',
      '',
    ].join('\n'),
  )
  expect((await user.run('show', sessionId(1), '--brief')).out).toMatch(
    /Cost: \$1,016.00, of which \$4.00 in subagents\.[\s\S]*Build the shop.*\$1,016.00\n.*\$5.00\n.*\$11.00\n/,
  )
  const shown = await user.json('show', sessionId(1), '--brief')
  expect(shown).toMatchObject({ cost: 1016, ownCost: 1012, unpriced: [] })
  expect(shown.nodes[1]).toMatchObject({ id: 's', cost: 5, ownCost: 1 })
})

test('a model without a price is named, until the user gives it one', async () => {
  const model = 'acme\u001b[2J'
  const user = userWith([spent('a', 1), spent('b', 3, { model })])
  const file = join(user.state, 'prices.json')
  const { out, err, code } = await user.run('usage', '--by', 'model')
  expect(out).toMatch(/acme.*unpriced\nTotal.*\$1\.00\+\n/)
  expect(err).toMatch(/The cost leaves out these models, which have no price: acme.*prices\.json/)
  expect([code, (out + err).includes('\u001b')]).toEqual([0, false])
  expect(await user.json('usage', '--by', 'model')).toMatchObject([{ cost: 1 }, { cost: null, unpriced: [model] }])

  write(file, JSON.stringify({ version: 1, models: { [model]: { input: 2, output: 2 } } }))
  expect(await user.json('usage')).toMatchObject([{ cost: 7, unpriced: [] }])

  write(file, '{"models": {"acme": {"input": 2}}}')
  expect(await user.run('usage')).toMatchObject({ code: 1, out: '', err: expect.stringContaining('has no "output"') })
  expect(await user.run('show', sessionId(1))).toMatchObject({ code: 0, err: expect.stringContaining(file) })
})

test('wrong arguments are refused, and an empty period is no failure', async () => {
  const user = userWith([spent('a', 1)])
  for (const args of [
    ['--by', 'day,week'],
    ['--since', '2026-02-02', '--until', '2026-02-01'],
  ])
    expect(await user.run('usage', ...args)).toMatchObject({ code: 2, out: '' })
  expect(await user.run('usage', '--since', '2030-01-01')).toMatchObject({
    code: 0,
    err: 'No tokens are recorded in that period.\n',
  })
  expect(await user.json('usage', '--until', '2020-01-01')).toEqual([])
})
