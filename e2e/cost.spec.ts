// From a history's cost to the steps that caused it.
import { join } from 'node:path'
import { append, prompt, writeSession } from '../src/main/library/testing/libraries.ts'
import { cached, OPUS } from '../src/main/usage/testing/spending.ts'
import { expect, test } from './support/test.ts'

test('the cost details list the largest results and each cache miss, and lead to their steps', async ({
  start,
  home,
}, info) => {
  const records = [
    prompt('ask', 'Fix the cart'),
    cached('a', 0, [5, 0, 20_000], { reads: { 'package-lock.json': 140_000, 'src/cart.js': 14_000 } }),
    cached('b', 1, [5, 20_000, 44_000]),
    prompt('later', 'And the tax', { second: 1500 }),
    cached('c', 25, [5, 0, 64_100]),
  ]
  const root = join(home, '.claude')
  const path = writeSession(root, 1, records.flat())
  const w = await start([root])
  const details = w.page.getByRole('dialog', { name: 'Cost details' })
  const rows = (name) => details.getByRole('region', { name }).getByRole('button')
  const open = () => w.page.getByRole('button', { name: /^Cost:/ }).click()

  await open()
  await expect(rows('Largest results')).toHaveText([/Read package-lock\.json40K tokens\$0\.0/, /Read src\/cart\.js4K/])
  await expect(rows('Cache misses')).toHaveText([/^Idle for 25 min, past the cache’s 5 minutes64K tokens\$0\.074$/])
  append(path, prompt('more', 'Think harder', { second: 1560 }), ...cached('d', 26, [5, 0, 64_200], { model: OPUS }))
  await expect(rows('Cache misses').last()).toContainText(`Model switch from claude-haiku-4-5 to ${OPUS}`)
  await expect(details).toContainText('2 cache misses cost $0.44')
  await w.page.screenshot({ path: info.outputPath('cost.png') })

  await rows('Largest results').first().click()
  await expect(details).toBeHidden()
  await expect(w.cursor).toContainText('Read package-lock.json')
  await open()
  await rows('Cache misses').first().click()
  await expect(w.cursor).toContainText('Step c')
})
