// A store of each source, dropped on the window.

import { fingerprint } from '../src/main/testing/fixtures.ts'
import { SOURCES } from '../src/main/testing/sources.ts'
import { expect, test } from './support/test.ts'
import { EXAMPLE } from './support/window.ts'

for (const { fixture: name, title, stderr, isDocument } of SOURCES.map(({ window }) => window)) {
  test(`${name}: drop it, walk its graph and read its stderr`, async ({ start, store }) => {
    const path = store(name)
    const before = fingerprint(path)
    const w = await start()
    await w.drop(path)
    await w.pick(title)

    await w.press('1', 'Home')
    await expect(w.cursor).toHaveAttribute('aria-posinset', '1')
    const rows = Number(await w.cursor.getAttribute('aria-setsize'))
    expect(rows).toBeGreaterThan(1)
    for (let row = 2; row <= rows; row++) {
      await w.press('ArrowDown')
      await expect(w.cursor).toHaveAttribute('aria-posinset', String(row))
      await expect(w.panel('Step').getByRole('heading').first()).not.toBeEmpty()
    }

    if (isDocument) {
      await w.graph.getByRole('img', { name: 'failed step' }).click()
      await expect(w.panel('Step')).toContainText(stderr)
    } else {
      await w.tab('Stderr')
      await expect(w.panel('Stderr').getByRole('article').first()).toBeVisible()
      await expect(w.panel('Stderr')).toContainText(stderr)
    }
    await expect((await w.raw()).getByRole('button', { name: 'Copy' }).first()).toBeVisible()
    await w.app.close()
    expect(fingerprint(path)).toEqual(before)
  })
}

test('the graph marks a rewound branch, a compaction and the head, and a child opens in place', async ({ start }) => {
  const w = await start([EXAMPLE])
  await expect(w.title).toHaveText('Fix the cart total')
  await expect(w.step(/API Error: 429/)).toHaveAttribute('aria-selected', 'true')
  await expect(w.step(/Compacted 26,354 tokens/)).toBeVisible()
  await w.goTo('1a02f8bc')
  await expect(w.cursor).toContainText('rewound')

  await w.goTo('d316b018')
  await w.press('1', 'Enter')
  await expect(w.title).toHaveText('Find callers')
  await w.button('Up to Fix the cart total').click()
  await expect(w.title).toHaveText('Fix the cart total')
  await expect(w.cursor).toContainText('Agent Find callers')
})

test('the conversation shows Markdown, highlighted code, commands, diffs and images', async ({ example: w }) => {
  await w.press('Shift+ArrowLeft', '2')
  const conversation = w.panel('Conversation')
  await expect(conversation.getByRole('img', { name: 'Attached' })).toHaveJSProperty('complete', true)
  await w.goTo('7d8ecac9')
  await expect(conversation.locator('.markdown code', { hasText: 'total()' }).first()).toBeVisible()
  await expect(conversation.locator('.tool', { hasText: 'npm test' }).first()).toBeAttached()
  await conversation
    .getByRole('button', { name: /^Edit src.cart/ })
    .first()
    .click()
  await expect(conversation.locator('.is-added', { hasText: 'item.qty' }).first()).toBeAttached()
  await expect(conversation.locator('.is-added span[style*="color"]').first()).toBeAttached()
  await expect(conversation).not.toContainText('Try rounding')
  await w.goTo('1a02f8bc')
  await expect(conversation).toContainText('Try rounding')
})

test('stderr shows its colours, and only the last state of a progress line', async ({ start, store }) => {
  const w = await start([store('lernie-failures')])
  await w.pick('Reconcile the March statement')
  await w.tab('Stderr')
  const stderr = w.panel('Stderr')
  await expect(stderr.locator('span[style*="--ink-red"]').first()).toBeVisible()
  expect(await stderr.textContent()).not.toMatch(/\r|\[\d+m/)
})

test('a source without snapshots says so', async ({ example: w }) => {
  await w.pick('Add a --units flag')
  await expect(w.button('More for this step')).toBeVisible()
  await expect(w.page.locator('.step-actions')).toHaveCount(0)
  await w.tab('Files')
  await expect(w.panel('Files')).toContainText('basis keeps no snapshot')
})

test('zenith: a revspec, the working file and a preview beside its critiques', async ({ start, store }) => {
  const path = store('zenith-datadir')
  const w = await start([path])
  await w.pick('poster.zen')
  await expect(w.page.getByRole('main')).toContainText('No version equals the working file')
  await w.goTo('@latest:first-draft')
  await expect(w.cursor).toContainText('first-draft')
  await w.press('ControlOrMeta+G')
  await w.page.keyboard.type('no-such-version\n')
  await expect(w.dialog.getByRole('alert')).toContainText('no-such-version')
  await w.press('Escape')

  await w.pick('banner.zen')
  await w.goTo('prev0')
  const image = w.panel('Step').locator('.critique img')
  const critique = w.panel('Step').locator('.critique .notice')
  await expect(image).toBeVisible()
  await expect(critique.first()).toBeVisible()
  expect((await critique.first().boundingBox()).x).toBeGreaterThan((await image.boundingBox()).x)
})
