// The plugin as OpenCode's releases load and call it, with a launcher that only notes its input.
import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { expect, test } from 'vitest'
import { hostIn, write } from '../../library/testing/libraries.ts'
import { newUser } from '../../testing/command.ts'
import { scratchFolder } from '../../testing/environment.ts'
import { needs, slashed } from '../../testing/system.ts'
import { opencode } from './opencode.ts'

function load(plugin, script, env = {}) {
  const copy = write(join(scratchFolder(), 'plugin.mjs'), plugin)
  const code = `const load = async () => (await import(${JSON.stringify(pathToFileURL(copy))})).default; ${script}`
  const options = { env: { ELECTRON_RUN_AS_NODE: '1', PATH: process.env.PATH, ...env }, encoding: 'utf8' }
  const { status, stdout, stderr } = spawnSync(process.execPath, [write(`${copy}.run.mjs`, code)], options)
  expect([status, stdout, stderr]).toEqual([0, '', ''])
}

async function eventsOf(script, hasLauncher = true) {
  needs('POSIX file names')
  const launcher = join(scratchFolder(), 'it\'s "$HOME" `x`', 'backtrail-hook')
  const notes = write(join(scratchFolder(), 'notes'), '')
  if (hasLauncher) write(launcher, 'read -r line; printf "%s\\n" "$line" >> "$NOTES"; echo noise; exit 1')
  load((await opencode.installation(hostIn(), launcher)).add(null), script, { NOTES: notes })
  const inputs = fs.readFileSync(notes, 'utf8').split('\n').filter(Boolean)
  return inputs.map((line) =>
    Object.values(opencode.eventOf(JSON.parse(line)) ?? opencode.waitOf(JSON.parse(line)))
      .join(' ')
      .trim(),
  )
}

const playV1 = (server, directory = '/app') => `
  const hooks = await ${server}({ directory: ${JSON.stringify(directory)} })
  const sessionID = 's'
  const event = (type, properties) => hooks.event({ event: { type, properties } })
  await hooks['chat.message']({ sessionID })
  for (const [tool, callID] of [['read', 'looks'], ['bash', 'works']])
    for (const side of ['before', 'after']) await hooks['tool.execute.' + side]({ tool, sessionID, callID })
  await hooks['tool.execute.before']({ tool: 'mcp_deploy', sessionID, callID: 'fails' })
  const part = { sessionID, callID: 'fails', state: { status: 'error' } }
  for (const properties of [undefined, { part }, { part }]) await event('message.part.updated', properties)
  for (const id of ['other', sessionID, sessionID]) await event('session.idle', { sessionID: id })
  await hooks.dispose()`

const PLAY_V2 = `
  const hooks = {}
  const sessionID = 's'
  const ended = Promise.withResolvers()
  const hook = async (name, callback) => { hooks[name] = callback }
  async function* subscribe() {
    await ended.promise
    for (const id of ['other', sessionID]) yield { type: 'session.execution.interrupted', data: { sessionID: id } }
  }
  const context = { location: { directory: '/app' }, session: { hook }, tool: { hook }, event: { subscribe } }
  await (await load()).setup(context)
  await hooks.prompt({ sessionID })
  for (const [tool, id] of [['subagent', 'looks'], ['shell', 'works']])
    for (const side of ['before', 'after']) await hooks['execute.' + side]({ tool, sessionID, id })
  await hooks['execute.before']({ tool: 'shell', sessionID, id: 'fails' })
  ended.resolve()`

const CALLS = ['before s /app works', 'after s /app works', 'before s /app fails', 'after s /app fails']

test.each([
  ['1.1', `process.execArgv.push('--user-agent=opencode/1.1.65'); ${playV1('(await load())')}`],
  ['1.19', `process.execArgv.push('--user-agent=opencode/1.19.5'); ${playV1('(await load()).server')}`],
  ['2.x', PLAY_V2],
])('%s: a prompt, each call that can write, failed or cut too, and the end are reported once', async (_, script) => {
  const events = await eventsOf(script)
  expect(events.slice(0, 4)).toEqual(['prompt s /app', ...CALLS.slice(0, 3)])
  expect(events.slice(4).sort()).toEqual([CALLS[3], 'stop s /app'])
})

test('calls that run together are each reported, and an exit ends the turn', async () => {
  const events = await eventsOf(`
    const hooks = await (await load()).server({ directory: '/app' })
    await Promise.all(['a', 'b'].map((callID) => hooks['tool.execute.before']({ tool: 'edit', sessionID: 's', callID })))
    await hooks.dispose()`)
  expect(events.sort()).toEqual([
    'after s /app a',
    'after s /app b',
    'before s /app a',
    'before s /app b',
    'stop s /app',
  ])
})

test('once Backtrail is gone, the plugin still neither prints nor fails', async () => {
  expect(await eventsOf(playV1('(await load()).server'), false)).toEqual([])
})

test('`record on` writes the plugin, whose hooks record, and `record off` takes out only that', async () => {
  const user = newUser({ XDG_CONFIG_HOME: '' })
  const plugins = join(user.home, '.config/opencode/plugins')
  const project = join(user.folder, 'app')
  write(join(plugins, 'mine.js'), '')
  write(join(project, 'a.txt'), 'a')
  expect(await user.run('record', 'on', 'opencode', '--yes')).toMatchObject({ code: 0 })
  load(fs.readFileSync(join(plugins, 'backtrail.js')), playV1('(await load()).server', project), { HOME: user.home })
  expect((await user.run('record', 'status')).out).toContain('6 snapshots of 1 project')
  expect(await user.run('record', 'off', 'opencode', '--yes')).toMatchObject({ code: 0 })
  expect(fs.readdirSync(plugins)).toEqual(['mine.js'])
})

test('it follows the variables, can be added twice, and spares another plugin of its name', async () => {
  const installation = (env) => opencode.installation(hostIn('/h', env), '/h/backtrail-hook')
  expect(slashed((await installation({ XDG_CONFIG_HOME: '/x' })).path)).toBe('/x/opencode/plugins/backtrail.js')
  const { path, add, remove } = await installation({ XDG_CONFIG_HOME: '/x', OPENCODE_CONFIG_DIR: '/o' })
  expect(slashed(path)).toBe('/o/plugins/backtrail.js')
  expect(add(add(null))).toBe(add(null))
  expect(() => add('export default {}')).toThrow('was not written by Backtrail')
  expect(remove('export default {}')).toBe('export default {}')
})

test('a session waits until the last of its requests is answered', async () => {
  const events = await eventsOf(`
    const hooks = await (await load()).server({ directory: '/app' })
    const event = (type, more) => hooks.event({ event: { type, properties: { sessionID: 's', ...more } } })
    await hooks['chat.message']({ sessionID: 's' })
    await event('permission.asked', { id: 'a' })
    await event('question.asked', { id: 'b' })
    await event('permission.replied', { requestID: 'a' })
    await event('question.rejected', { requestID: 'b' })
    await hooks.dispose()`)
  expect(events.slice(1)).toEqual(['s waiting approval true', 's waiting input needed true', 's busy', 'stop s /app'])
})
