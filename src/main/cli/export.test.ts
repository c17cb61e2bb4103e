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

test.each(['md', 'html'])('a %s export holds the children that its range started', async (format) => {
  const user = newUser()
  const { nodes } = await user.json('show', '5e1f', ...IN_EXAMPLE)
  const at = nodes.findIndex(({ children }) => children?.length)
  const child = await user.json('show', nodes[at].children[0], ...IN_EXAMPLE)
  const holds = async (...flags) => {
    const { out } = await user.run('export', '5e1f', ...IN_EXAMPLE, '--format', format, ...flags)
    return [nodes[0], nodes[at], nodes[at + 1], child.nodes.at(-1)].map(({ id }) => out.includes(id))
  }
  expect(await holds()).toEqual([true, true, true, true])
  expect(await holds('--no-children')).toEqual([true, true, true, false])
  expect(await holds('--from', nodes[at].id, '--to', nodes[at].id)).toEqual([false, true, false, true])
  expect(await holds('--from', nodes[at + 1].id)).toEqual([false, false, true, false])
  const backwards = await user.run('export', '5e1f', ...IN_EXAMPLE, '--from', nodes[at].id, '--to', nodes[0].id)
  expect([backwards.code, backwards.out]).toEqual([1, ''])
})
