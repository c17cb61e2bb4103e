// Cases from users' reports, beyond those of the fixture codex-reported.
import { readFileSync, rmSync, writeFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { readWhole } from '../../testing/codec-suite.ts'
import { filesIn, refsIn, unpack } from '../../testing/fixtures.ts'
import { codex } from './index.ts'
import { newThread } from './testing/threads.ts'

async function read(home, id) {
  const ref = (await refsIn(codex, home)).find((each) => each.id.startsWith(id))
  const whole = await readWhole(codex, ref)
  const labels = (wanted) => whole.graph.nodes.filter(({ kind }) => kind === wanted).map(({ label }) => label)
  return { ...whole, ref, prompts: labels('prompt'), events: labels('event').slice(1) }
}

const userItem = (thread, text) =>
  thread.write('response_item', { type: 'message', role: 'user', content: [{ type: 'input_text', text }] })
const setGoal = (thread, objective, more) =>
  thread.write('event_msg', { type: 'thread_goal_updated', goal: { objective }, ...more })

test.each([
  ['019fd5ee', 'Give every hive record a queen year'],
  ['019fd5f8', 'Sort the lamp log by date'],
])('the goal of %s is its title and its only prompt, and each of its records leads there', async (id, goal) => {
  const { summary, prompts, graph, ref } = await read(unpack('codex-reported'), id)
  expect([summary.title, ...prompts]).toEqual([goal, goal])
  const records = readFileSync(ref.path, 'utf8').trim().split('\n')
  const passages = records.map((line) => codex.records.passages(ref)(JSON.parse(line)))
  const nodes = new Set(passages.filter((passage) => passage?.typed === goal).map(({ node }) => node))
  expect([...nodes]).toEqual(graph.nodes.find(({ kind }) => kind === 'prompt').aliases.slice(0, 1))
})

test('a goal is shown again only when it changes, and one that the model set is no prompt', async () => {
  const thread = newThread()
  userItem(
    thread,
    '<codex_internal_context source="user_goal">\nUser set the goal: "Sort \\"a\\""\n</codex_internal_context>',
  )
  setGoal(thread, 'Sort "a"')
  const turnId = thread.prompt('Go on')
  setGoal(thread, 'Sort b', { turnId })
  thread.answer()
  setGoal(thread, 'Sort b')
  setGoal(thread, 'Sort c')
  const { prompts, events, summary } = await read(thread.home, thread.id)
  expect(prompts).toEqual(['Sort "a"', 'Go on', 'Sort c'])
  expect(events).toEqual(['Goal: Sort b'])
  expect(summary.status).toBe('complete')
})

test.each([true, false])(
  'a fork’s turns with random ids are its own only if they are new (source: %s)',
  async (kept) => {
    const home = unpack('codex-reported')
    const [source, fork] = ['019fd601', '019fd60a'].map((id) => filesIn(home).find((path) => path.includes(`-${id}`)))
    for (const path of [source, fork])
      writeFileSync(path, readFileSync(path, 'utf8').replaceAll('019fd601-7c9c-7beb', 'ff9fd601-7c9c-4beb'))
    if (!kept) rmSync(source)
    const { graph } = await read(home, '019fd60a')
    expect(graph.tokens).toMatchObject({ input: 16303, output: 838 })
    const prompts = graph.nodes.filter(({ kind }) => kind === 'prompt')
    expect(prompts.map(({ inherited }) => inherited)).toEqual([true, undefined])
  },
)

test.each([
  ['<in-app-browser-context source="a">\nA page\n</in-app-browser-context>\n\n## My request:\nFix it', 'Fix it'],
  ['\n# Review findings:\n\n## Finding 1\nBad\n\n## My request for Codex:\nFix it\n', 'Fix it'],
  ['## Referenced ChatGPT conversation:\n[{"a":"b"}]\n## My request:\nFix it', 'Fix it'],
  ['# Files mentioned by the user:\n\n## Error: no cart: /a/pasted-text.txt\n\n## My request:\n', 'Error: no cart'],
  ['We run a shop.\n## My request:\nFix it', 'We run a shop. ## My request: Fix it'],
  ['<div class="a">b</div>', '<div class="a">b</div>'],
  ['', '(empty)'],
])('the prompt %j is labelled %j, and shown once', async (message, label) => {
  const thread = newThread()
  thread.prompt(message, () => userItem(thread, message))
  thread.answer()
  const { prompts, bodies } = await read(thread.home, thread.id)
  expect(prompts).toEqual([label])
  expect(bodies.flatMap(({ blocks }) => blocks).filter(({ title }) => title === 'Added context')).toEqual([])
})

test('a hook’s feedback is an event', async () => {
  const thread = newThread()
  thread.prompt('Fix it')
  userItem(thread, '<hook_prompt hook_run_id="stop:1">Run the tests first</hook_prompt>')
  thread.answer()
  const { prompts, events } = await read(thread.home, thread.id)
  expect([prompts, events]).toEqual([['Fix it'], ['Hook feedback: Run the tests first']])
})
