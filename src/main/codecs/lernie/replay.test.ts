import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { fixtureNames, openIn, refsIn, unpack } from '../../testing/fixtures.ts'
import { contextTexts } from './context.ts'
import { lernie } from './index.ts'

const SHOP = '20261225T161409Z-199cff04'

test.each(fixtureNames('lernie'))('every step of %s that has a commit matches', async (name) => {
  for (const ref of await refsIn(lernie, unpack(name))) {
    const history = await lernie.open(ref)
    for (const { id, kind } of history.graph.nodes) {
      const hasCommit = ref.layout.git !== null && existsSync(join(ref.path, id, 'meta.json'))
      const expected = kind === 'step' ? (hasCommit ? 'match' : 'unavailable') : undefined
      expect((await history.replay(id))?.result, `${ref.id} ${id}`).toBe(expected)
    }
  }
})

test.each([
  ['Your name is cart-fix', 'The system prompt differs.'],
  ['I should read the cart code', 'Message 2 (assistant) differs.'],
  ['claude-sonnet-5', 'The model is edited, but the configuration names claude-sonnet-5.'],
])('a request differs once "%s" is edited', async (text, reason) => {
  const root = unpack('lernie-shop')
  const file = join(root, 'steps', SHOP, '003/request.json')
  writeFileSync(file, readFileSync(file, 'utf8').replace(text, 'edited'))
  const replay = await (await openIn(lernie, root, SHOP)).replay('003')
  expect(replay).toMatchObject({ result: 'differs', reason })
  expect(JSON.stringify(replay.recorded)).not.toContain(text)
  expect(JSON.stringify(replay.rebuilt)).toContain(text)
})

describe('context files', () => {
  const chosen = async (files, rules) => {
    const listed = Object.entries(files).map(([path, text]) => ({ path, read: async () => Buffer.from(text) }))
    return (await contextTexts(listed, rules)).map((text) => /"(.*)">\n(.*)\n/.exec(text).slice(1).join('='))
  }

  test.each([
    ['drop_oldest_summaries', ['pin=1234', 'summary/2=bbbb', 'z=cccc']],
    ['drop', ['pin=1234']],
    ['truncate', ['pin=1234', 'summary/1=aaaaaaa']],
  ])('past the budget follow %s', async (overflow, expected) => {
    const files = { z: 'cccc', 'summary/2': 'bbbb', 'summary/1': 'aaaaaaaé', pin: '1234' }
    expect(await chosen(files, { pinned: ['pin'], order: ['**'], budget_tokens: 3, overflow })).toEqual(expected)
  })

  test('are not matched by a pattern that could take for ever', async () => {
    await expect(chosen({ ['a'.repeat(200)]: '' }, { pinned: [`${'*a'.repeat(20)}b`] })).rejects.toThrow('limit')
  })

  test('are matched with no wildcard but the star', async () => {
    const files = { 'a.md': '', '.b.md': '', 'd/c.md': '', '[a].txt': '', 'a.txt': '', 'goal.md': '' }
    expect(await chosen(files, { pinned: ['[a].txt', '{a,b}.txt', '!x', '*.md'] })).toEqual([
      '[a].txt=',
      '.b.md=',
      'a.md=',
    ])
  })
})
