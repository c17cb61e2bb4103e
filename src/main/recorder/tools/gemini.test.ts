import { expect, test } from 'vitest'
import { gemini } from './gemini.ts'

const host = { home: '/home/dev', env: {}, platform: 'linux' }
const LAUNCHER = '/home/dev/Dev’s data/backtrail-hook'

test('hooks go into the settings that GEMINI_CLI_HOME names, and only around calls that can write', async () => {
  const { path, add, remove } = await gemini.installation({ ...host, env: { GEMINI_CLI_HOME: '/work' } }, LAUNCHER)
  const settings = '{\n  // mine\n  "theme": "dark"\n}\n'
  expect([path, remove(add(settings))]).toEqual(['/work/.gemini/settings.json', settings])
  const { hooks } = JSON.parse(add(null))
  const isHooked = (name) => new RegExp(hooks.AfterTool[0].matcher).test(name)
  expect(
    ['replace', 'run_shell_command', 'mcp_fs_read_file', 'read_file', 'invoke_agent'].filter(isHooked),
  ).toHaveLength(3)
  const eventOf = (name) => gemini.eventOf({ hook_event_name: name, session_id: 's', cwd: '/shop' }, host)
  expect([...Object.keys(hooks), 'Notification'].map(eventOf)).toEqual([
    ...['prompt', 'before', 'after', 'stop'].map((event) => ({ event, session: 's', project: '/shop' })),
    null,
  ])
})

test('a setting that turns hooks off is named', async () => {
  const { notes } = await gemini.installation(host, LAUNCHER)
  expect(notes('{"hooksConfig": {"enabled": false}}').join()).toContain('hooksConfig')
  expect(notes('{"hooksConfig": {"notifications": false}, "x": {"enabled": false}}').join()).not.toContain(
    'hooksConfig',
  )
})

test('on Windows the command is quoted for PowerShell', async () => {
  const { add } = await gemini.installation({ ...host, platform: 'win32' }, LAUNCHER)
  expect(JSON.parse(add(null)).hooks.BeforeAgent[0].hooks[0].command).toContain(
    `sh '/home/dev/Dev’’s data/backtrail-hook'`,
  )
})
