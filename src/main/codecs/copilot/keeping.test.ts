import fs from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { sha256 } from '../../io/files.ts'
import { append, write } from '../../library/testing/libraries.ts'
import { newUser } from '../../testing/command.ts'
import { fingerprint } from '../../testing/fixtures.ts'
import { extractsOf } from './files-of.ts'
import { refsAt } from './stores.ts'
import { bash, event, header, ofAgent, prompt, reply, SESSION, step, writeSession } from './testing/sessions.ts'

test('a kept copy follows a session that goes on, survives a rewind, and can be put back', async () => {
  const user = newUser()
  const { home } = user
  const first = [header(), prompt('p'), reply('r')]
  const log = writeSession(first, { home })
  const folder = dirname(log)
  write(join(folder, 'workspace.yaml'), 'updated_at: 1')
  await user.run('keep')
  writeSession([...first, prompt('q', 'Clear up'), step('s', bash('rm a', ['a'])), reply('t')], {
    home,
    backups: { q: { a: ['precious', null] } },
  })
  write(join(folder, 'workspace.yaml'), 'updated_at: 2')
  expect((await user.json('keep')).rewritten).toEqual([])
  const whole = fingerprint(folder)
  fs.rmSync(folder, { recursive: true })
  expect(await user.run('put-back', SESSION, '--yes')).toMatchObject({ code: 0 })
  expect(fingerprint(folder)).toEqual(whole)
  expect((await user.run('show', SESSION)).out).not.toContain('@kept')

  fs.rmSync(join(folder, 'rewind-file-snapshots/backups', sha256('precious')))
  writeSession([...first, event('session.info', { infoType: 'rewind', message: 'Rewound.' })], { home })
  async function expectCutTurn() {
    const { out } = await user.run('show', SESSION)
    const [, copy] = /--in (.+@kept\S+)/.exec(out)
    expect(out).not.toContain('Clear up')
    expect((await user.run('cat', SESSION, 'q', 'a', '--in', copy)).out).toBe('precious')
  }
  await expectCutTurn()
  append(log, prompt('u', 'longer '.repeat(1000)))
  expect((await user.json('keep')).rewritten).toEqual([SESSION])
  await expectCutTurn()
})

test('a bundle leaves out the backup of an ignored file, and a subagent’s bundle its session', async () => {
  const user = newUser()
  const project = join(user.folder, 'shop')
  write(join(project, '.gitignore'), '.env\n')
  const events = [
    header(SESSION, project),
    prompt('p', 'A private request'),
    step('s', bash('rm .env a', ['.env', 'a'])),
    step('t', ['task', { prompt: 'Count' }]),
    ofAgent('child', event('subagent.started', { toolCallId: 't-0' }), reply('c', 'Seven')),
  ]
  writeSession(events, { home: user.home, project, backups: { p: { '.env': ['hidden', null], a: ['shown', null] } } })
  const other = newUser()
  async function bundleOf(id) {
    const path = join(user.folder, `${id}.backtrail`)
    expect(await user.run('export', id, '--out', path)).toMatchObject({ code: 0 })
    return async (...args) => (await other.run(...args, '--in', path)).out
  }
  const session = await bundleOf(SESSION)
  expect([await session('cat', SESSION, 'p', 'a'), await session('cat', SESSION, 'p', '.env')]).toEqual(['shown', ''])
  const child = await bundleOf('child')
  expect(await child('show', 'child')).toContain('Seven')
  const [extract] = await extractsOf(refsAt(join(user.home, '.copilot/session-state')).slice(1))
  expect(extract.make().toString()).not.toContain('A private request')
})
