import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { newUser } from '../testing/command.ts'

const IN_EXAMPLE = ['--in', join(import.meta.dirname, '../../../resources/example')]

test('the example is undamaged, has every source, and opens on its richest history', async () => {
  const user = newUser()
  const histories = await user.json('list', ...IN_EXAMPLE)
  expect(new Set(histories.map(({ source }) => source)).size).toBe(9)
  expect(histories.toSorted((a, b) => b.updatedAt - a.updatedAt)[0].title).toBe('Fix the cart total')
  expect((await user.run('verify', ...IN_EXAMPLE)).code).toBe(0)
})

test('export prints Markdown, with the count of secrets apart from it', async () => {
  const { code, out, err } = await newUser().run('export', '5e1f', ...IN_EXAMPLE)
  expect([code, out.split('\n')[0], err]).toEqual([0, '# Fix the cart total', 'Masked 0 secrets.\n'])
})

test.each([
  ['a.HTML', [], '<!doctype html>'],
  ['a.html', ['--format', 'json'], '{'],
])('export to %s with %j writes a file that starts with %s', async (name, flags, start) => {
  const user = newUser()
  expect(await user.run('export', '5e1f', ...IN_EXAMPLE, '-o', name, ...flags)).toMatchObject({ code: 0, out: '' })
  expect(readFileSync(join(user.folder, name), 'utf8').split('\n')[0]).toBe(start)
})
