// Tests how the commands handle a closed output pipe, and signals.
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { checkpoint, prompt, put, SESSION, sessionOf, toolCall } from '../codecs/claude-code/testing/transcripts.ts'
import { newUser } from '../testing/command.ts'
import { needs } from '../testing/system.ts'

/** Both streams go to a pipe that nobody reads. */
const UNREAD = 'exec 3> >(:); wait $!; "$@" >&3 2>&3'

function withFiles(count, more = []) {
  const user = newUser()
  const project = join(user.folder, 'shop')
  const names = Array.from({ length: count }, (_, index) => `${index}.txt`)
  for (const name of names) put(join(project, name), 'now')
  sessionOf(
    [checkpoint('p', Object.fromEntries(names.map((name) => [name, 'old@v1']))), prompt('p', 'Change them'), ...more],
    {
      cwd: project,
      home: join(user.home, '.claude'),
      backups: { 'old@v1': 'then' },
    },
  )
  const contents = () => new Set(readdirSync(project).map((name) => readFileSync(join(project, name), 'utf8')))
  return { ...user, contents }
}

/** Sends the signal once a file that matches `glob` exists. */
const signalled = (signal, glob) =>
  `set -m; "$@" >/dev/null & until compgen -G '${glob}' >/dev/null || ! kill -0 $!; do :; done; kill -${signal} $!; wait $!`

test('with a closed output pipe, work is still finished and a failure still sets the exit code', async () => {
  const { inShell, contents, home } = withFiles(3, ['not a record', prompt('q', 'More')])
  expect((await inShell(UNREAD, 'verify')).code).toBe(1)
  expect([(await inShell(UNREAD, 'restore', SESSION, 'p')).code, contents()]).toEqual([1, new Set(['now'])])
  expect([(await inShell(UNREAD, 'restore', SESSION, 'p', '--yes')).code, contents()]).toEqual([0, new Set(['then'])])
  expect((await inShell(UNREAD, 'record', 'on', '--yes')).code).toBe(0)
  expect(existsSync(join(home, '.claude/settings.json'))).toBe(true)
  expect((await inShell(UNREAD, 'search', 'Change')).code).toBe(0)
})

test('a signal stops a command at once while it is planning', async () => {
  const { inShell, folder } = withFiles(1)
  const count = `['SIGINT', 'SIGTERM', 'SIGHUP'].map((signal) => process.listenerCount(signal))`
  const probe = put(join(folder, 'probe.cjs'), `process.on('exit', () => console.error(${count}.join()))`)
  const { err } = await inShell(`node=$1; shift; "$node" -r ${probe} "$@"`, 'restore', SESSION, 'p', '--dry-run')
  expect(err).toBe('0,0,0\n')
})

test('Ctrl+C before the first file is swapped leaves the project as it was', async () => {
  needs('signals')
  const { inShell, contents, json } = withFiles(1500)
  const { code, err } = await inShell(signalled('INT', 'shop/.backtrail-*'), 'restore', SESSION, 'p', '--yes')
  expect([code, err]).toEqual([1, expect.stringContaining('cancelled. Nothing was changed.')])
  expect([contents(), await json('undo', '--list')]).toEqual([new Set(['now']), []])
})

test('a hang-up during an export leaves no file', async () => {
  needs('signals')
  const calls = Array.from({ length: 4000 }, (_, index) => toolCall(`c${index}`, 'Bash', { command: 'make' }))
  const { inShell, folder } = withFiles(1, calls)
  const { code } = await inShell(signalled('HUP', '.backtrail-*'), 'export', SESSION, '-o', 'report.html')
  expect([code, readdirSync(folder).filter((name) => /^\.backtrail|^report/.test(name))]).toEqual([1, []])
})
