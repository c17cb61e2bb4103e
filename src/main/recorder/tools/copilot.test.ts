import { spawnSync } from 'node:child_process'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { copilot as codec } from '../../codecs/copilot/index.ts'
import { bash, header, PROJECT, prompt, step, writeSession } from '../../codecs/copilot/testing/sessions.ts'
import { write } from '../../library/testing/libraries.ts'
import { scratchFolder } from '../../testing/environment.ts'
import { openIn } from '../../testing/fixtures.ts'
import { slashed } from '../../testing/system.ts'
import { Slots } from '../placement/slots.ts'
import { copilot } from './copilot.ts'

const host = { home: '/home/dev', env: {}, platform: 'linux' }
const LAUNCHER = '/home/dev/Dev’s "data"/backtrail-hook'
const eventOf = (input) => copilot.eventOf({ sessionId: 's', cwd: PROJECT, ...input }, host)

test('the hooks have a file of their own, and run only around calls that can write', async () => {
  const { path, add, remove, runsLauncher } = await copilot.installation(
    { ...host, env: { COPILOT_HOME: '/work' } },
    LAUNCHER,
  )
  const text = add(null)
  expect([slashed(path), runsLauncher(text), remove(text)]).toEqual(['/work/hooks/backtrail-recorder.json', true, null])
  expect([runsLauncher(`\ufeff${text}`), runsLauncher(text.replaceAll('/home/dev', '/home/other'))]).toEqual([
    true,
    false,
  ])
  const [{ matcher, powershell }] = JSON.parse(text).hooks.preToolUse
  const isHooked = (name) => new RegExp(`^(?:${matcher})$`).test(name)
  expect(['bash', 'edit', 'fs-view', 'view', 'task'].filter(isHooked)).toEqual(['bash', 'edit', 'fs-view'])
  expect(powershell).toMatch(/^try \{ sh '.*Dev’’s.*\} catch \{\}; exit 0$/)
  const withOwnHook = text.replace('"agentStop": [', '"agentStop": [{ "bash": "say done" },')
  for (const change of [add, remove]) expect(() => change(withOwnHook)).toThrow('did not write')
})

test.each([
  ['is missing', null],
  ['fails and prints', '#!/bin/sh\necho \'{"permissionDecision":"deny"}\'; exit 2'],
  ['is killed', '#!/bin/sh\nkill -9 $$'],
])('a hook succeeds and prints nothing if the launcher %s', async (_, script) => {
  const launcher = join(scratchFolder(), 'it’s $here/backtrail-hook')
  if (script) spawnSync('chmod', ['+x', write(launcher, script)])
  const { add } = await copilot.installation(host, launcher)
  const { status, stdout } = spawnSync('bash', ['-ec', JSON.parse(add(null)).hooks.preToolUse[0].bash])
  expect([status, String(stdout)]).toEqual([0, ''])
})

test('a hook’s event is told by its fields', () => {
  const call = { toolName: 'bash', toolArgs: {} }
  const inputs = [
    { prompt: '' },
    call,
    { ...call, toolResult: {} },
    { ...call, error: 'no' },
    { stopReason: 'end_turn' },
    { source: 'new' },
  ]
  expect(inputs.map((input) => eventOf(input)?.event)).toEqual([
    'prompt',
    'before',
    'after',
    'after',
    'stop',
    undefined,
  ])
  expect(eventOf({ reason: 'complete' })).toMatchObject({ event: 'stop', endsSession: true })
})

test('a hook finds its call by the input, given as an object or as JSON, and among equal calls by the time', async () => {
  const events = [
    header(),
    prompt('p'),
    step('a', bash('make'), bash('lint')),
    step('b', ['bash', { command: 'make' }]),
  ]
  const { fileSource, graph } = await openIn(codec, writeSession(events))
  const slots = new Slots(await fileSource.load(), graph.nodes)
  function found(toolArgs, [, start]) {
    const { call } = eventOf({ toolName: 'bash', toolArgs })
    return slots.batches[slots.resultOf(call, Date.parse(start.timestamp))].call
  }
  const [, , a, b] = events
  // The hooks of both calls ran before either call did.
  const [first, second] = ['a-0', 'a-1'].map((id) => slots.before(slots.resultOf(id, 0), Date.parse(a[1].timestamp)))
  expect(second).toBe(first)
  expect([found({ command: 'make' }, a), found('{"command":"lint"}', a), found({ command: 'make' }, b)]).toEqual([
    'a-0',
    'a-1',
    'b-0',
  ])
})
