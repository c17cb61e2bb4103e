// The fixture was written by the first release of the vault. It is never made again.
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { newUser } from '../testing/command.ts'

test('a vault of format 1 opens whole: packed and loose objects, modes, links and an ignored file', async () => {
  const { run, json, folder } = newUser()
  execFileSync('tar', ['-xzf', join(import.meta.dirname, 'fixtures/format-1.tar.gz'), '--no-same-owner', '-C', folder])
  const [{ id }] = await json('list')
  expect(await run('verify')).toMatchObject({ code: 0, err: '' })
  expect((await json('record', 'status')).snapshots).toBe(4)

  expect((await run('restore', id, 'wipe', '--before', '--to', 'back', '--yes')).code).toBe(0)
  const back = (name) => join(folder, 'back', name)
  expect(fs.readdirSync(back('notes'))).toHaveLength(40)
  expect(fs.readFileSync(back('notes/7.md'), 'utf8')).toBe('note 7\r\n')
  expect(fs.readFileSync(back('.env'), 'utf8')).toBe('COLOUR=blue\n')
  expect(fs.statSync(back('run.sh')).mode & 0o100).toBe(0o100)
  expect(fs.readlinkSync(back('latest'))).toBe('notes/39.md')
  expect((await run('cat', id, 'wipe', 'run.sh', '--after')).out).toBe('echo two\n')
})
