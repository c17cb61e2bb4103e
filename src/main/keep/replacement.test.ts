import fs from 'node:fs'
import { join } from 'node:path'
import { zstdCompressSync } from 'node:zlib'
import { expect, test } from 'vitest'
import { put, SESSION, spilled, toolCall } from '../codecs/claude-code/testing/transcripts.ts'
import { TIDES, tides } from '../codecs/opencode/testing/database.ts'
import { newEngine } from '../testing/engine.ts'
import { filesIn } from '../testing/fixtures.ts'
import { HOMES, install } from '../testing/sources.ts'
import { newKeeper, turn } from './testing/keepers.ts'

const longer = turn(1, 'more '.repeat(500))

test.each([
  ['its result', { output: '42' }, { output: '[pruned]' }],
  ['a field that is not shown', { detail: { originalFile: 'old' } }, { detail: {} }],
])('a transcript that loses %s and then grows keeps its earlier copy', async (_, before, after) => {
  const user = newKeeper()
  const call = (result) => toolCall('run', 'Bash', { command: 'make' }, result)
  user.write([turn(0)[0], call(before)])
  await user.keep()
  user.write([turn(0)[0], call(after), ...longer])
  expect((await user.keep()).rewritten).toEqual([SESSION])
})

test('a large result or a backup that was overwritten keeps its earlier copy', async () => {
  const user = newKeeper()
  const result = join(user.store, 'projects/-home-dev-shop', SESSION, 'tool-results/big.txt')
  const records = [turn(0)[0], toolCall('run', 'Bash', { command: 'make' }, { output: spilled(result) })]
  user.write(records, { backups: { 'a@v1': 'first' } })
  put(result, 'the whole output')
  await user.keep()
  put(result, 'another output')
  expect((await user.keep(SESSION)).rewritten).toEqual([SESSION])
  user.write(records, { backups: { 'a@v1': 'second' } })
  expect((await user.keep(SESSION)).rewritten).toEqual([SESSION])
})

test('a transcript whose unfinished line was dropped, or that was only compressed, replaces its copy', async () => {
  const user = newKeeper()
  fs.appendFileSync(user.write(turn(0)).path, '{"type":"us')
  const codex = HOMES.find(({ path }) => path.includes('.codex'))
  install(codex, join(user.home, codex.path))
  await user.keep()
  user.write([...turn(0), ...longer])
  const rollouts = filesIn(join(user.home, codex.path)).filter((path) => /rollout-.*\.jsonl$/.test(path))
  for (const path of rollouts) {
    fs.writeFileSync(`${path}.zst`, zstdCompressSync(fs.readFileSync(path)))
    fs.rmSync(path)
  }
  expect(await user.keep()).toMatchObject({ kept: expect.toSatisfy((count) => count > 1), rewritten: [], failures: [] })
})

test('rows that are updated as a turn goes on replace their copy, and a pruned output does not', async () => {
  const { root, message, part } = tides()
  const engine = newEngine()
  const keep = async () => (await engine.keeping()).keep(TIDES, [root])
  const time = { created: Date.UTC(2030, 0, 1) }
  const call = (state) => part('prt_z3', 'msg_z2', { type: 'tool', callID: 'c', tool: 'bash', state })
  const input = { command: 'make' }
  const steps = [
    () => message('msg_z1', { role: 'user', time }),
    () => part('prt_z1', 'msg_z1', { type: 'text', text: 'Build it' }),
    () => message('msg_z2', { role: 'assistant', parentID: 'msg_z1', time }),
    () => part('prt_z2', 'msg_z2', { type: 'text', text: 'I will ' }),
    () => part('prt_z2', 'msg_z2', { type: 'text', text: 'I will run make.' }),
    () => call({ status: 'pending', input: {}, raw: '' }),
    () => call({ status: 'running', input, metadata: { output: 'cc' } }),
    () => call({ status: 'completed', input, output: 'cc main.c', metadata: { output: 'cc main.c' } }),
    () => message('msg_z2', { role: 'assistant', parentID: 'msg_z1', finish: 'stop', time: { ...time, completed: 1 } }),
  ]
  await keep()
  for (const [number, step] of steps.entries()) {
    step()
    expect([number, (await keep()).rewritten]).toEqual([number, []])
  }
  call({ status: 'completed', input, output: '[cleared] '.repeat(2000), metadata: {} })
  expect((await keep()).rewritten).toEqual([TIDES])
})
