import { join } from 'node:path'
import { expect, test } from 'vitest'
import { gemini as codec } from '../../codecs/gemini/index.ts'
import { homeOf, PROJECT, prompt, shell, step } from '../../codecs/gemini/testing/sessions.ts'
import { write } from '../../library/testing/libraries.ts'
import { scratchFolder } from '../../testing/environment.ts'
import { openIn } from '../../testing/fixtures.ts'
import { slashed } from '../../testing/system.ts'
import { Slots } from '../placement/slots.ts'
import { gemini } from './gemini.ts'

const host = { home: '/home/dev', env: {}, platform: 'linux' }
const LAUNCHER = '/home/dev/Dev’s data/backtrail-hook'

test('hooks go into the settings that GEMINI_CLI_HOME names, and only around calls that can write', async () => {
  const { path, add, remove } = await gemini.installation({ ...host, env: { GEMINI_CLI_HOME: '/work' } }, LAUNCHER)
  const settings = '{\n  // mine\n  "theme": "dark"\n}\n'
  expect([slashed(path), remove(add(settings))]).toEqual(['/work/.gemini/settings.json', settings])
  const { hooks } = JSON.parse(add(null))
  const isHooked = (name) => new RegExp(hooks.AfterTool[0].matcher).test(name)
  expect(
    ['replace', 'run_shell_command', 'mcp_fs_read_file', 'read_file', 'invoke_agent'].filter(isHooked),
  ).toHaveLength(3)
  const eventOf = (name) => gemini.eventOf({ hook_event_name: name, session_id: 's', cwd: '/shop' }, host)
  expect(Object.keys(hooks).map(eventOf)).toEqual([
    ...['prompt', 'before', 'after', 'stop'].map((event) => ({ event, session: 's', project: '/shop' })),
    { event: 'stop', session: 's', project: '/shop', endsSession: true },
    null,
  ])
})

test('a setting that turns hooks off is named', async () => {
  const project = scratchFolder()
  const { whyDisabled } = await gemini.installation(host, LAUNCHER)
  function whyWith(settings) {
    write(join(project, '.gemini/settings.json'), JSON.stringify(settings))
    return whyDisabled(project)
  }
  expect(whyWith({ hooksConfig: { enabled: false } })).toContain(`hooksConfig in ${project}`)
  expect(whyWith({ hooksConfig: { disabled: ['Backtrail'] } })).toContain('hooksConfig')
  expect(whyWith({ hooksConfig: { notifications: false }, x: { enabled: false } })).toBeUndefined()
})

test.each([
  [{}, undefined, false],
  [{}, true, true],
  [{}, { enabled: false }, false],
  [{ GEMINI_SANDBOX: 'sandbox-exec' }, false, true],
  [{ GEMINI_SANDBOX: 'False' }, 'docker', false],
])('with %j and the sandbox set to %j, `record run` is advised: %s', async (env, sandbox, isAdvised) => {
  const home = scratchFolder()
  write(join(home, '.gemini/settings.json'), JSON.stringify({ tools: { sandbox } }))
  const { notes } = await gemini.installation({ ...host, home, env }, LAUNCHER)
  expect(notes.join().includes('record run')).toBe(isAdvised)
})

test('a hook finds its call by the input, and among equal calls by the time', async () => {
  const at = (second) => new Date(Date.UTC(2027, 0, 1, 0, 0, second)).toISOString()
  const ran = (id, command, end) => shell(id, command, '', end ? { timestamp: at(end) } : { status: 'scheduled' })
  const steps = [
    { ...step('s1', ran('killed', 'make')), timestamp: at(0) },
    { ...step('s2', ran('first', 'make', 20), ran('other', 'lint', 20)), timestamp: at(10) },
    { ...step('s3', ran('slow', 'make', 59), ran('twin', 'lint', 59), ran('twin2', 'lint', 59)), timestamp: at(21) },
  ]
  const { fileSource, graph } = await openIn(codec, homeOf([prompt('p'), ...steps]))
  const slots = new Slots(await fileSource.load(), graph.nodes)
  function found([command, second]) {
    const input = { tool_name: 'run_shell_command', tool_input: { command }, session_id: 's', cwd: PROJECT }
    const { call } = gemini.eventOf({ ...input, hook_event_name: 'BeforeTool' }, host)
    return slots.batches[slots.resultOf(call, Date.parse(at(second)))]?.moments[0] ?? 'none'
  }
  const hooks = {
    killed: ['make', 1],
    first: ['make', 11],
    other: ['lint', 11],
    slow: ['make', 22],
    none: ['lint', 22],
  }
  expect(Object.values(hooks).map(found)).toEqual(Object.keys(hooks))
})

test.each([
  ['darwin', '.cache/.gemini', expect.stringMatching(/ran in the macOS sandbox.*record run/)],
  ['darwin', '.gemini', undefined],
  ['linux', '.cache/.gemini', undefined],
])('on %s, whether a session in ~/%s is known to have run in the sandbox', (platform, store, cause) => {
  const home = scratchFolder()
  const path = join(home, store, 'tmp/shop/chats/session-1.jsonl')
  expect(gemini.whyNeverRecorded({ platform, home, env: {} }, path)).toEqual(cause)
})
