import fs from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { counterSession } from '../bisect/testing/counter.ts'
import { SESSION } from '../codecs/claude-code/testing/transcripts.ts'
import { BEFORE_SECOND, filesIn, shopSession } from '../fork/testing/shop.ts'
import { newUser } from '../testing/command.ts'

test('fork asks first, and `forks remove` deletes work only when forced', async () => {
  const user = newUser()
  ;(await shopSession({ folder: user.folder })).finish()
  const folder = join(user.folder, 'again')
  const args = ['fork', SESSION, 'second', '--to', 'again', '--branch', 'try/tax']
  expect(await user.json(...args, '--dry-run')).toMatchObject({ folder, branch: 'try/tax', command: null, unknown: [] })
  expect(await user.run(...args)).toMatchObject({ code: 1, err: expect.stringContaining('add --yes') })
  expect(fs.existsSync(folder)).toBe(false)

  const fork = await user.json(...args, '--yes')
  expect(fork).toMatchObject({
    folder,
    prompt: 'Add the tax\nof 5 percent',
    command: expect.stringMatching(/session$/),
  })
  expect(filesIn(folder)).toEqual(BEFORE_SECOND)
  expect((await user.run('forks')).out).toContain(fork.command)

  fs.writeFileSync(join(folder, 'work'), '')
  expect(await user.run('forks', 'remove', 'again', '--yes')).toMatchObject({
    code: 1,
    out: expect.stringContaining('  work'),
  })
  expect(fs.existsSync(folder)).toBe(true)
  expect((await user.run('forks', 'remove', fork.id, '--yes', '--force')).code).toBe(0)
  expect([fs.existsSync(folder), await user.json('forks')]).toEqual([false, []])
})

test('bisect runs nothing until it is confirmed, and ends on the step’s diff', async () => {
  const user = newUser()
  ;(await counterSession({ folder: user.folder })).finish()
  const ran = join(user.folder, 'ran')
  expect([(await user.run('bisect', SESSION, '--', 'touch', ran)).code, fs.existsSync(ran)]).toEqual([1, false])
  const { out } = await user.run('bisect', SESSION, '--good', 'to-2', '--yes', '--json', '--', 'sh', '-e', 'check.sh')
  expect(JSON.parse(out)).toMatchObject({ firstBad: 'to-5', lastGood: 'to-4', runs: 5 })
  const readable = await user.run('bisect', SESSION, '--yes', '--', 'sh check.sh')
  expect(readable.out).toMatch(/first bad step is to-5.*\n-4\n\+5\n.*backtrail revert \S+ to-5/s)
})
