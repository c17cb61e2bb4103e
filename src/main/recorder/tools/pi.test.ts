import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { expect, test } from 'vitest'
import { scratchFolder } from '../../testing/environment.ts'
import { needs, slashed } from '../../testing/system.ts'
import { pi } from './pi.ts'

const host = { home: '/home/dev', env: { PI_CODING_AGENT_DIR: '~/pi' }, platform: 'linux' }
const CONTEXT = { cwd: '/shop', sessionManager: { getSessionId: () => 's' } }

/** Loads the extension, and gives the function that raises one of pi's events. */
async function loaded(launcher) {
  const file = join(scratchFolder(), 'extension.mjs')
  const handlers = {}
  writeFileSync(file, (await pi.installation(host, launcher)).add(null))
  const { default: start } = await import(pathToFileURL(file).href)
  start({ on: (name, handler) => Object.assign(handlers, { [name]: handler }) })
  return (name, event = {}, context = CONTEXT) => handlers[name](event, context)
}

test('the extension waits for one snapshot on each side of a call that can write', async () => {
  needs('POSIX file names')
  const launcher = join(scratchFolder(), `it's "backtrail-hook"`)
  writeFileSync(launcher, 'cat >>"$0.log"; echo >>"$0.log"')
  const raise = await loaded(launcher)
  const calls = [
    [{ toolName: 'bash', toolCallId: 'ran' }, 'tool_result'],
    [{ toolName: 'read', toolCallId: 'only reads' }, 'tool_result'],
    [{ toolName: 'write', toolCallId: 'nested', parentToolCallId: 'ran' }, 'tool_result'],
    [{ toolName: 'write', toolCallId: 'blocked' }],
  ]
  await raise('before_agent_start')
  for (const [call, ...result] of calls)
    for (const name of ['tool_call', ...result, 'tool_execution_end']) expect(await raise(name, call)).toBeUndefined()
  await raise('agent_end')
  const inputs = readFileSync(`${launcher}.log`, 'utf8').trim().split('\n')
  expect(inputs.map((line) => pi.eventOf(JSON.parse(line), host))).toEqual(
    [['prompt'], ['before', 'ran'], ['after', 'ran'], ['before', 'blocked'], ['after', 'blocked'], ['stop']].map(
      ([event, call]) => ({ event, call, session: 's', project: '/shop' }),
    ),
  )
})

test('the end of the session is reported as such', async () => {
  needs('executable shell scripts')
  const launcher = join(scratchFolder(), 'backtrail-hook')
  writeFileSync(launcher, 'cat >"$0.log"')
  await (await loaded(launcher))('session_shutdown')
  const input = JSON.parse(readFileSync(`${launcher}.log`, 'utf8'))
  expect(pi.eventOf(input, host)).toEqual({ event: 'stop', session: 's', project: '/shop', endsSession: true })
})

test('it blocks no call once Backtrail is gone, or where pi gives it no session', async () => {
  const raise = await loaded(join(scratchFolder(), 'gone'))
  for (const context of [CONTEXT, {}]) expect(await raise('tool_call', { toolName: 'bash' }, context)).toBeUndefined()
})

test('only a file that Backtrail wrote is replaced or removed', async () => {
  const { path, add, remove } = await pi.installation(host, '/a/backtrail-hook')
  expect(slashed(path)).toBe('/home/dev/pi/extensions/backtrail-recorder.js')
  expect([add(add(null)), remove(add(null)), remove('// mine')]).toEqual([add(null), null, '// mine'])
  expect(() => add('// mine')).toThrow('was not written by Backtrail')
})

test('a dialog of another extension is reported as a wait, and in order', async () => {
  needs('executable shell scripts')
  const launcher = join(scratchFolder(), 'backtrail-hook')
  writeFileSync(launcher, 'cat >>"$0.log"; echo >>"$0.log"')
  const raise = await loaded(launcher)
  for (const name of ['ui_prompt_start', 'ui_prompt_end']) raise(name, { kind: 'confirm' })
  await raise('agent_end')
  const inputs = readFileSync(`${launcher}.log`, 'utf8').trim().split('\n')
  expect(inputs.map((line) => pi.waitOf(JSON.parse(line)))).toMatchObject([
    { session: 's', state: 'waiting', waitingFor: 'approval' },
    { session: 's', state: 'busy' },
    null,
  ])
})
