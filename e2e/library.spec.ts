import { randomUUID } from 'node:crypto'
import { cpSync, globSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { prompt, put, reply, SESSION, sessionOf } from '../src/main/codecs/claude-code/testing/transcripts.ts'
import { expect, test } from './support/test.ts'
import { EXAMPLE } from './support/window.ts'

const LONG = 'Find out why the totals of the monthly report are a cent off'

test('the library folds warm-ups, marks forks and damage, files worktrees under their project, and sorts by time', async ({
  start,
  home,
}, info) => {
  const store = join(home, '.claude')
  const shop = join(home, 'shop')
  const turn = (id, words, timestamp, more) => [
    prompt(id, words, { timestamp, ...more }),
    reply(`${id}!`, 'Done.', {}, { timestamp }),
  ]
  const write = (records, cwd = shop, id = randomUUID()) => sessionOf(records, { home: store, cwd, id })
  const first = turn('a', LONG, '2024-03-05T10:00:00Z')
  write(first, shop, SESSION)
  write([
    { type: 'queue-operation', timestamp: '2024-03-06T10:00:00Z' },
    ...first,
    { type: 'custom-title', customTitle: 'Forked' },
  ])
  write(turn('b', 'In Claude’s worktree', '2024-03-07T10:00:00Z'), join(shop, '.claude/worktrees/one'))
  put(join(home, 'shop-two/.git'), `gitdir: ${shop}/.git/worktrees/shop-two\n`)
  write(turn('c', 'In a git worktree', '2024-03-08T10:00:00Z'), join(home, 'shop-two'))
  write([
    ...turn('d', 'With a bad line', '2024-03-09T10:00:00Z'),
    '{oops',
    ...turn('e', 'More', '2024-03-09T10:00:00Z'),
  ])
  write(turn('f', 'Elsewhere', '2024-03-08T22:00:00Z'), join(home, 'blog'))
  for (const id of ['w1', 'w2']) write(turn(id, 'Warmup', '2024-03-05T10:00:00Z', { agentId: id }), shop, `agent-${id}`)
  write([])

  const w = await start()
  const row = (name) => w.library.getByRole('treeitem', { name })
  await expect(w.library.getByRole('treeitem')).toHaveText([
    /^shop/,
    /bad line/,
    /git worktree/,
    /Claude’s worktree/,
    /Forked|Find out/,
    /Forked|Find out/,
    /^2 warm-ups/,
    /^blog/,
    /Elsewhere/,
    /No recorded/,
    /^1 warm-up/,
  ])
  await expect(row(LONG)).toContainText('Mar 5, 2024')
  expect(
    await row(LONG)
      .getByText(LONG)
      .evaluate((title) => title.scrollHeight <= title.clientHeight && title.clientHeight > 30),
  ).toBe(true)
  await expect(row(LONG).getByRole('img', { name: 'Claude Code' })).toBeVisible()
  await expect(w.library.getByRole('treeitem').filter({ has: w.page.getByRole('img', { name: 'fork' }) })).toHaveText([
    /Forked/,
  ])
  await expect(w.library.getByRole('img', { name: 'worktree' })).toHaveCount(2)
  await expect(row(/bad line/).getByRole('img', { name: 'damaged' })).toBeVisible()
  await row(/2 warm-ups/).click()
  await expect(row(/Warmup/)).toHaveCount(2)
  await w.page.screenshot({ path: info.outputPath('library.png') })
  await w.filter('Order', 'By time')
  await expect(w.library.getByRole('treeitem').nth(1)).toHaveText(/Elsewhere.*blog/)
  await w.filter('Marked', 'Only damaged')
  await expect(w.library.getByRole('treeitem')).toHaveText([/bad line/])
})

test('a zenith document is one row, and every symbol of a row has a tooltip', async ({ example: w }) => {
  const untitled = (list) =>
    list.evaluate(
      (element) =>
        [...element.querySelectorAll('[role=img]')].filter(
          (sign) => !sign.dataset.tooltip && !sign.querySelector('title'),
        ).length,
    )
  expect([await untitled(w.library), await untitled(w.graph)]).toEqual([0, 0])
  await w.search.fill('poster')
  await expect(w.library.getByRole('treeitem')).toHaveText([/^shop/, /^poster.zen/])
})

test('what Verify finds marks the row, the notice line, the tab and the node', async ({ start, folder }) => {
  cpSync(join(EXAMPLE, 'zenith'), join(folder, 'zenith'), { recursive: true })
  const [object] = globSync(join(folder, 'zenith/docs/01KWV*/objects/*/*')).sort()
  writeFileSync(object, 'rubbish')
  const w = await start([join(folder, 'zenith')])
  await w.pick('poster.zen')
  const notice = w.page.getByRole('region', { name: 'Damage' })
  await expect(notice).toBeHidden()
  await w.command('Verify this history')
  await expect(notice).toBeVisible()
  await expect(w.page.getByRole('tab', { name: /Problems \d/ })).toBeVisible()
  await expect(w.library.getByRole('img', { name: 'damaged' })).toHaveCount(1)
  await w.button('Go to its step').first().click()
  await expect(w.cursor.getByRole('img', { name: 'Damaged' })).toBeVisible()
})
