import { rmSync, utimesSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { detailsOf } from '../../history/call-details.ts'
import { append, libraryOf, linesOf, titlesOf, write } from '../../library/testing/libraries.ts'
import { LibraryWatcher } from '../../library/watching.ts'
import { readWhole, stringsIn } from '../../testing/codec-suite.ts'
import { newEngine } from '../../testing/engine.ts'
import { scratchFolder } from '../../testing/environment.ts'
import { refsIn, unpack } from '../../testing/fixtures.ts'
import { statesAt } from '../../testing/states.ts'
import { has, slashed } from '../../testing/system.ts'
import { copilot } from './index.ts'
import { bash, create, event, header, ofAgent, prompt, reply, SESSION, step, writeSession } from './testing/sessions.ts'

const read = async (log) => readWhole(copilot, (await refsIn(copilot, log))[0])
const sessionOf = (...events) => read(writeSession(events))
const counted = (call, outputTokens) =>
  event('session.usage_record', {
    usage: { apiCallId: call, model: 'gpt-5.4', inputTokens: 100, cacheReadTokens: 90, outputTokens },
  })
const total = (count, outputTokens) =>
  event('session.shutdown', { modelMetrics: { 'gpt-5.4': { requests: { count }, usage: { outputTokens } } } })

test.each([
  ['empty', () => []],
  ['complete', () => [prompt('p'), reply('r'), event('tool.user_requested', { arguments: { command: 'ls' } })]],
  [
    'complete',
    () => [prompt('p'), step('s', ['task_complete', {}, {}]), event('session.task_complete', { success: true })],
  ],
  ['failed', () => [prompt('p'), event('session.error', { message: 'No quota', statusCode: 402 }), total(0, 0)]],
  ['interrupted', () => [prompt('p'), reply('r'), event('abort', { reason: 'user_initiated' })]],
  ['interrupted', () => [prompt('p'), step('s', bash('ls')), ofAgent('child', reply('c'))]],
])('%s (%#)', async (status, events) => {
  const { summary, graph } = await sessionOf(header(), ...events())
  expect([summary.status, graph.status]).toEqual([status, status])
})

test('only what the user typed is a prompt, and what repeats the conversation is hidden', async () => {
  const log = writeSession([
    header(),
    prompt('p', 'Fix it', { transformedContent: '<current_datetime>now</current_datetime> Fix it' }),
    event('system.message', { content: 'You are hiddenword' }),
    prompt('skill', '<skill-context name="pdf">Use qpdf</skill-context>', { source: 'skill-pdf' }),
    event('hook.start', { input: 'hiddenword' }),
    prompt('steer', 'And quickly', { delivery: 'steering' }),
    prompt('more', '', { isAutopilotContinuation: true }),
    prompt('file', '', { attachments: [{ type: 'file', displayName: 'plan.md' }] }),
    event('something.new'),
  ])
  const { graph, history, bodies, problems } = await read(log)
  expect(graph.nodes.map(({ label, midTurn }) => [label, midTurn])).toEqual([
    ['Fix it', undefined],
    ['And quickly', true],
    ['plan.md', undefined],
  ])
  expect(stringsIn([bodies, await history.raw('p')]).join()).not.toContain('hiddenword')
  expect([problems, (await newEngine().search('hiddenword', [log], {})).matched]).toEqual([[], []])
})

test('the chunks of one model call are one step, whose tokens count once', async () => {
  const chunk = (id, chunkIndex) =>
    event('assistant.message', { content: id, apiCallId: 'call', chunkIndex, outputTokens: 999 }, { id })
  const { graph } = await sessionOf(header(), prompt('p'), counted('call', '5'), chunk('a', 0), chunk('b', 1))
  expect(graph.nodes.map(({ id, usage }) => [id, usage])).toEqual([
    ['p', undefined],
    ['a', { input: 10, output: 5, cacheRead: 90, cacheWrite: 0 }],
  ])
})

test('a question is shown with its answer', async () => {
  const asked = ['ask_user', { message: 'How many?' }, { result: { content: 'User responded: two' } }]
  const { bodies } = await sessionOf(header(), prompt('p'), step('s', asked))
  expect(detailsOf(bodies[1].blocks[0]).questions).toEqual([{ text: 'How many?', options: [], answer: 'two' }])
})

test('a fast model’s calls are marked as fast', async () => {
  const usage = { model: 'claude-opus-4.8-fast', outputTokens: 1 }
  const { graph } = await sessionOf(header(), prompt('p'), event('session.usage_record', { usage }))
  expect(graph.nodes[0].usage.fast).toBe(true)
})

test('tokens count before their step is written, and move to it when it is', async () => {
  const log = writeSession([header(), prompt('p'), counted('msg-r', 5)])
  const { history } = await read(log)
  append(log, reply('r'))
  const { graph } = await history.update()
  expect([history.graph.tokens.output, graph.tokens.output, graph.nodes[1].usage.output]).toEqual([5, 5, 5])
})

test.each([
  [
    'each run’s own',
    [
      [2, 20],
      [1, 7],
    ],
    27,
  ],
  [
    'running',
    [
      [2, 20],
      [3, 27],
    ],
    27,
  ],
])('totals that are %s count once', async (_, [first, second], output) => {
  const runs = [
    header(),
    prompt('p'),
    reply('a'),
    reply('b'),
    total(...first),
    event('session.resume'),
    reply('c'),
    total(...second),
  ]
  expect((await sessionOf(...runs)).graph.tokens.output).toBe(output)
})

test.each([
  ['name: 2024', '2024'],
  ['name: |-\n  Two\n  lines', 'Two lines'],
  ['name: <system_reminder>Be brief', 'The prompt'],
  ['name: "unclosed', 'The prompt', 1],
])('the title in %j', async (yaml, title, damage = 0) => {
  const log = writeSession([header(), prompt('p', 'The prompt')])
  writeFileSync(join(dirname(log), 'workspace.yaml'), yaml)
  const { summary, problems } = await read(log)
  expect([summary.title, problems.length]).toEqual([title, damage])
})

test('an early session’s flat file is listed, unless a folder has replaced it', async () => {
  const store = dirname(dirname(writeSession([header(), prompt('p')])))
  for (const id of [SESSION, 'early']) write(join(store, `${id}.jsonl`), linesOf([header(id), prompt('p')]))
  expect((await refsIn(copilot, store)).map(({ path }) => slashed(path.slice(store.length)))).toEqual([
    `/${SESSION}/events.jsonl`,
    '/early.jsonl',
  ])
})

test('a fork that goes on in another folder belongs there, and its copied calls tell nothing', async () => {
  const copied = [prompt('p'), step('s', create('a', 'x'))]
  const start = header()
  const resumed = event('session.resume', { context: { cwd: '/home/dev/retry' } })
  const { summary, history } = await sessionOf(start, ...copied, resumed, prompt('q'), step('t', create('b', 'y')))
  expect([summary.project, await statesAt(history, 't')]).toEqual(['/home/dev/retry', { b: 'y' }])
})

test('a subagent that starts in a watched log is listed', async () => {
  const log = writeSession([header(), prompt('p', 'Session')])
  const library = await libraryOf([dirname(dirname(log))])
  const watching = Promise.withResolvers()
  const watcher = new LibraryWatcher(
    library,
    { onEvent() {}, onRefreshed: watching.resolve, onError: watching.reject },
    { settleMs: 10, tickMs: 3_600_000 },
  )
  onTestFinished(() => watcher.close())
  watcher.sync()
  await watching.promise
  append(
    log,
    ...step('s', ['task', { description: 'Helper' }]),
    ...ofAgent('child', event('subagent.started', { toolCallId: 's-0' })),
  )
  // The window follows an open history by itself, and may notice the growth first.
  const [session] = library.all()
  library.restamp(session, await copilot.restamp(session.ref))
  await expect.poll(() => titlesOf(library.shown), { timeout: 30_000 }).toEqual(['Helper', 'Session'])
})

test('a search finds a subagent’s words only in that subagent, with the prompt of a 1.0.60 one', async () => {
  const found = async (query) =>
    (await newEngine().search(query, [unpack('copilot-library')], {})).matched.map(({ entry }) => entry.id.slice(0, 8))
  expect(await found('No food')).toEqual(['toolu_01'])
  expect((await found('How long is a loan?')).sort()).toEqual(['6e17dc60', 'toolu_01'])
})

test('a lock says whether the session runs, and a request for permission that it waits', async () => {
  const home = scratchFolder()
  const log = writeSession([header(), prompt('p'), step('s', ['bash', { command: 'make' }])], { home })
  const entry = async () => (await libraryOf([home])).entries()[0]
  write(join(dirname(log), 'inuse.4194305.lock'), '')
  expect(await entry()).toMatchObject({ status: 'interrupted', endedBy: 'exit' })
  const lock = write(join(dirname(log), `inuse.${process.pid}.lock`), '')
  const beforeThisProcess = new Date(performance.timeOrigin - 120_000)
  utimesSync(lock, beforeThisProcess, beforeThisProcess)
  // Only /proc tells that the pid was reused.
  if (has('/proc')) expect(await entry()).toMatchObject({ status: 'interrupted', endedBy: 'exit' })
  rmSync(lock)
  write(lock, '')
  append(log, event('permission.requested', { requestId: 'r' }))
  expect(await entry()).toMatchObject({ status: 'running', waitingFor: 'approval' })
  append(log, event('permission.completed', { requestId: 'r' }))
  const { status, doing, waitingFor } = await entry()
  expect([status, doing, waitingFor]).toEqual(['running', 'bash make', undefined])
})

test('an event on the same line as a torn one is read, and the line is reported', async () => {
  const opening = [header(), prompt('p'), reply('r')]
  const rest = [prompt('q', 'After the crash'), reply('s')]
  const log = write(writeSession(opening), `${linesOf(opening)}{"type":"abort","data":{"rea${linesOf(rest)}`)
  const history = await copilot.open((await refsIn(copilot, log))[0])
  expect(history.graph.nodes.map(({ id }) => id)).toEqual(['p', 'r', 'q', 's'])
  expect(history.graph.problems).toMatchObject([{ line: 4 }])
  expect((await history.body('q')).blocks).toMatchObject([{ text: 'After the crash' }])
})
