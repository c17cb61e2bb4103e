import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { EXAMPLE_START } from '../../shared/example.ts'
import { newUser } from '../testing/command.ts'

const EXAMPLE = join(import.meta.dirname, '../../../resources/example')

test('the example is never restored into its recorded project', async () => {
  const { history, node } = EXAMPLE_START
  const { code, err } = await newUser().run('restore', history, node, '--dry-run', '--in', EXAMPLE)
  expect([code, err]).toEqual([1, expect.stringMatching(/is an example.*--to DIR/)])
})

test('the example counts in usage and log only when a command names its folder', async () => {
  const user = newUser()
  mkdirSync(user.state, { recursive: true })
  writeFileSync(join(user.state, 'settings.json'), JSON.stringify({ version: 1, places: [EXAMPLE] }))
  expect((await user.run('list')).out).toContain('Fix the cart total')
  const outputs = async (...flags) => [
    (await user.run('usage', '--by', 'source', ...flags)).out.includes('$'),
    (await user.run('log', 'src/cart.js', ...flags)).out.includes('Edit src/cart.js'),
  ]
  expect(await outputs()).toEqual([false, false])
  expect(await outputs('--in', EXAMPLE)).toEqual([true, true])
})
