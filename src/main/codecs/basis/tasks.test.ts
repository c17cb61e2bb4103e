// What a CLI task says about its agent. The records added here are as basis 0.4.0 and 0.23.0 write them.
import { readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { afterEach, describe, expect, test, vi } from 'vitest'
import { readWhole } from '../../testing/codec-suite.ts'
import { scratchFolder } from '../../testing/environment.ts'
import { whileLocked } from '../../testing/locks.ts'
import { basis } from './index.ts'
import { databaseOf, idAt, jsonLines, prompt, readOne, recorded, reply, write } from './testing/stores.ts'

const DATABASE = 'basis-real-sqlite'
const FILES = 'basis-real-files'
const HANDLE = expect.stringMatching(/^\w{16}\/\w{32}$/)

async function taskOf(store, title) {
  const { ref } = await readOne(recorded(store).root, title)
  const folder = ref.tasks.at(-1)
  return {
    ref,
    folder,
    meta: JSON.parse(readFileSync(join(folder, 'meta.json'), 'utf8')),
    save: (name, value) => write(join(folder, name), JSON.stringify(value)),
    read: async () => readWhole(basis, await basis.restamp(ref)),
  }
}

afterEach(() => vi.useRealTimers())

describe.each([DATABASE, FILES])('%s', (store) => {
  test.each([
    ['Count the files', { error: 'no final message' }, 'The task failed: no final message.'],
    ['Count the files', { stopped_by: 'token_budget' }, 'The task was stopped by its token budget.'],
    [
      'Explain the',
      { stopped_by: 'deadline' },
      'The task was stopped by its deadline; the record stops while the model was replying.',
    ],
  ])('a task fails although its agent does not: %s, %o', async (title, ending, reason) => {
    const task = await taskOf(store, title)
    task.save('terminal.json', { state: 'failed', ...ending })
    expect(await task.read()).toMatchObject({ summary: { status: 'failed' }, graph: { stop: { reason } } })
  })

  test('a killed task is waited for only until its deadline', async () => {
    const task = await taskOf(store, 'Explain the')
    vi.setSystemTime(task.meta.deadline_at_ms - 1)
    expect((await task.read()).graph.resume).toEqual({ cwd: '/home/dev/shop', argv: ['basis', 'wait', HANDLE] })
    vi.setSystemTime(task.meta.deadline_at_ms)
    expect((await task.read()).graph.resume?.argv[1]).toBe(store === FILES ? 'spawn' : undefined)
  })

  test('an agent is running for as long as its lock is held', async () => {
    const { ref, folder, read } = await taskOf(store, 'Explain the')
    expect((await basis.summarize({ ...ref, driven: null })).openEnded).toBe(true)
    const lease = join(dirname(ref.agentStore), 'leases', `x-${Buffer.from(`agent:${ref.id}`).toString('hex')}.lock`)
    const { graph } = await whileLocked(write(store === FILES ? lease : join(folder, 'attach.lock'), ''), read)
    expect(graph).toMatchObject({ status: 'running', stop: null, resume: null })
    expect(graph.nodes.at(-1)).toMatchObject({ outcome: 'ok', marks: [] })
    const dead = await basis.summarize(await basis.restamp(ref))
    expect(dead).toMatchObject({ summary: { status: 'interrupted' }, openEnded: false })
  })
})

test('a new task keeps the model and the restrictions of the one that it continues', async () => {
  const task = await taskOf(FILES, 'Count the files')
  const options = { base_url: 'http://me:secret@host/v1', model: 'm', approve: 'never', no_shell: true, tool_budget: 9 }
  task.save('meta.json', { ...task.meta, options })
  const flags = ['--base-url=http://host/v1', '--model=m', '--approve=never', '--tool-budget=9', '--no-shell']
  expect((await task.read()).graph.resume.argv).toEqual([
    'basis',
    'spawn',
    '--session',
    HANDLE,
    ...flags,
    '--',
    'Continue.',
  ])
})

test.each([
  ['Write the release', 'Write the release notes'],
  ['Explain the', 'Explain the rounding'],
  ['Run the slow', 'Continue.'],
])('a prompt is given again only if its run is rolled back: %s', async (title, next) => {
  const task = await taskOf(FILES, title)
  vi.setSystemTime(task.meta.deadline_at_ms)
  expect((await task.read()).graph.resume.argv.at(-1)).toBe(next)
})

test('a killed run that a database dropped keeps its prompt', async () => {
  const workspace = dirname(write(join(scratchFolder(), 'workspace'), '/shop\n'))
  const items = [prompt(5, null, 'Second try'), reply(6, 5, 'Done')]
  databaseOf(
    [
      {
        items,
        runs: [
          [1, 'interrupted'],
          [4, 'finished'],
        ],
      },
    ],
    join(workspace, 'store/runtime.sqlite'),
  )
  const task = join(workspace, 'agents', '0'.repeat(32))
  write(join(task, 'meta.json'), JSON.stringify({ agent_id: idAt('agent', 0) }))
  const events = [
    { type: 'user_message', text: 'First try' },
    { type: 'user_message', text: 'Second try' },
    { type: 'run_finished' },
  ]
  write(join(task, 'events.jsonl'), jsonLines(events))
  const { graph } = await readOne(workspace)
  expect(graph.nodes.map(({ label }) => label)).toEqual(['First try', 'Second try', 'Done'])
})
