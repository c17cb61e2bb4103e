// From the chart to the step that cost the money.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { append, prompt, write, writeSession } from '../src/main/library/testing/libraries.ts'
import { isolatedEnv } from '../src/main/testing/environment.ts'
import { OPUS, spawned, spent, writeSubagent } from '../src/main/usage/testing/spending.ts'
import { expect, test } from './support/test.ts'

const TOKYO = { env: { TZ: 'Asia/Tokyo' } }
/** The evening of the 1st in UTC. */
const SECOND = { timestamp: '2026-01-01T20:00:00Z' }
const FIFTH = { timestamp: '2026-01-05T03:00:00Z', cwd: '/home/dev/blog' }

function threeSessions(home) {
  const root = join(home, '.claude')
  const cart = [prompt('p', 'Build the cart', SECOND), spent('a', 1, SECOND), ...spawned('s', 2, 'abc', SECOND)]
  writeSubagent(root, 1, 'abc', [prompt('cp', 'Look around', SECOND), spent('c', 2, { ...SECOND, model: OPUS })])
  writeSession(root, 2, [prompt('p', 'Fix a typo', SECOND), spent('t', 0.5, SECOND)])
  writeSession(root, 3, [prompt('p', 'Write the post', FIFTH), spent('w', 4, FIFTH)], '-home-dev-blog')
  return writeSession(root, 1, cart)
}

function partsOf({ page }) {
  const options = (name) => page.getByRole('listbox', { name }).getByRole('option')
  return {
    options,
    bar: (name) => page.getByRole('listbox', { name: /by day/ }).getByRole('option', { name }),
    histories: options('Histories, with their subagents'),
    facts: page.locator('.facts'),
  }
}

test('a bar leads to its histories, and a history to the cost of each prompt and step', async ({ start, home }) => {
  const cart = threeSessions(home)
  const w = await start([], TOKYO)
  const { options, bar, histories, facts } = partsOf(w)
  await w.button('Usage').click()
  await expect(facts).toHaveText(/\$17\.50.*9\.5M tokens.*An estimate at list prices/)
  await expect(options('Models')).toHaveText([/opus.*\$10\.00/, /haiku.*\$7\.50/])
  await w.button('Project').click()
  await expect(options('Projects')).toHaveText([/shop.*\$13\.50/, /blog.*\$4\.00/])
  await w.button('Source').click()
  await expect(options('Sources')).toHaveText([/Claude Code.*\$17\.50/])

  await w.button('Model').click()
  await bar(/January 2, 2026: \$13\.50/).click()
  await expect(histories).toHaveText([/Build the cart1 child.*\$13\.00/, /Fix a typo.*\$0\.50/])
  await options('Models').first().click()
  await expect(histories).toHaveText([/Build the cart.*\$10\.00/])
  await w.button(`Clear ${OPUS}`).click()

  await histories.first().click()
  await expect(w.button('Cost: $13.00, of which $10.00 in subagents')).toHaveText('$13.00')
  await expect(w.graph).not.toContainText('$')
  await w.historyMenu('Cost of each step')
  await expect(w.graph.getByRole('option')).toHaveText([/Build the cart.*\$13\.00/, /\$1\.00/, /\$12\.00/])
  await w.step('Build the cart').click()
  await w.page.locator('summary#details').click()
  await expect(w.panel('Step')).toContainText('Cost of the turn$13.00, of which $10.00')
  append(cart, spent('more', 4, SECOND))
  await expect(facts).toContainText('$17.00')
  await w.tab('Conversation')
  await expect(w.page.locator('.turn-facts')).toHaveText([/\$17\.00/, /\$1\.00/, /\$12\.00/, /\$4\.00/])

  await facts.getByRole('button', { name: 'Cost:' }).click()
  await w.button('All usage').click()
  await expect(bar(/January 2, 2026: \$17\.50/)).toHaveAttribute('aria-selected', 'true')
})

test('the chart works from the keyboard, and by period', async ({ start, home }) => {
  threeSessions(home)
  const w = await start([], TOKYO)
  const { histories } = partsOf(w)
  await w.press('ControlOrMeta+U')
  await w.page.getByRole('combobox', { name: 'Period' }).selectOption('Last 7 days')
  await expect(w.page.getByText('Nothing was spent in this period')).toBeVisible()
  await w.page.getByRole('combobox', { name: 'Period' }).selectOption('January 2026')
  await w.button('Tokens').click()
  const chart = w.page.getByRole('listbox', { name: 'Tokens by day' })
  await expect(chart.getByRole('option')).toHaveCount(31)
  await chart.press('ArrowRight')
  await expect(histories).toHaveCount(2)
  await w.press('Escape')
  await expect(histories).toHaveCount(3)
  await w.press('End', 'Enter')
  await expect(w.page.getByRole('listbox', { name: 'Histories, with' })).toBeFocused()
  await w.press('Enter')
  await expect(w.title).toHaveText('Write the post')
})

test('an unpriced model is named, and is counted once the user gives it a price', async ({ start, home, folder }) => {
  const file = write(join(isolatedEnv(folder).BACKTRAIL_HOME, 'prices.json'), '{"models": ')
  writeSession(join(home, '.claude'), 1, [prompt('p', 'Try it'), spent('a', 1), spent('b', 3, { model: '<b>acme' })])
  const w = await start()
  const { options, facts } = partsOf(w)
  await w.pick('Try it')
  await w.page.getByRole('button', { name: /Cost: .*prices\.json is not valid JSON/ }).click()
  await expect(w.page.getByRole('alert')).toContainText('prices.json is not valid JSON')
  write(file, '')
  await w.button('Try again').click()
  await expect(w.page.getByText('The cost leaves out these models, which have no price: <b>acme.')).toBeVisible()
  await expect(options('Models')).toHaveText([/\$1\.00/, /<b>acme3Munpriced/])
  await expect(facts).toContainText('$1.00+')

  await w.button('Set a price…').click()
  await w.dialog.getByLabel('Input').fill('2.5')
  await w.dialog.getByLabel('Output').fill('10')
  await w.button('Save').click()
  await expect(options('Models')).toHaveText([/<b>acme.*\$7\.50/, /\$1\.00/])
  await expect(w.page.getByText('The cost leaves out')).toBeHidden()
  expect(JSON.parse(readFileSync(file, 'utf8'))).toEqual({
    version: 1,
    models: { '<b>acme': { input: 2.5, output: 10 } },
  })
})
