// Why a history stopped, and what its model saw.
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from './support/test.ts'

const why = (w) => w.page.getByRole('region', { name: 'Why it stopped' })
const where = (w) => w.page.getByRole('region', { name: 'Where it stopped' })

test('each kind of ending has its sentence and its evidence', async ({ start, store }) => {
  const w = await start([store('lernie-failures')])
  await w.pick('Total the invoices')
  await expect(why(w)).toContainText(/retries ran out.*529/i)
  await expect(w.cursor).toContainText('retries')
  await w.pick('Draft the dunning letter')
  await expect(why(w)).toContainText(/adapter/i)
  await w.pick('Reconcile the March statement')
  await expect(w.panel('Step')).toContainText('keyring is locked')
  await w.pick('Migrate the invoices')
  await expect(where(w)).toContainText('Half-written reply')
  await w.pick('Watch the export job')
  await expect(why(w)).toContainText(/during/i)
  await w.pick('List overdue invoices')
  await expect(why(w)).toHaveCount(0)
})

test('a command that exits non-zero is gathered although locode does not flag it', async ({ start, store }) => {
  const w = await start([store('locode-home')])
  await w.pick('The release build broke')
  await w.tab('Stderr')
  await w.panel('Stderr').getByRole('button', { name: /cmake/ }).last().click()
  await expect(w.cursor).toContainText('cmake')
  await w.tab('Step')
  await expect(w.panel('Step')).toContainText(/exit [1-9]/)
})

test('lernie’s requests match their commits, until one is edited', async ({ start, store }) => {
  const path = store('lernie-shop')
  const request = join(path, 'steps/20261225T161409Z-199cff04/002/request.json')
  writeFileSync(request, readFileSync(request, 'utf8').replace('Your name is cart-fix', 'Your name is forged'))
  const w = await start([path])
  await w.pick('The discount in the cart total is wrong')
  await w.goTo('001')
  await expect(w.cursor.getByRole('img', { name: 'Request matches its commit' })).toBeVisible()
  await w.button('What the model saw').click()
  await expect(w.dialog).toContainText('Your name is cart-fix')
  await w.press('Escape')

  await w.goTo('002')
  await expect(w.cursor.getByRole('img', { name: 'Request differs from its commit' })).toBeVisible()
  await w.press('w')
  await expect(w.dialog.locator('.is-added')).toContainText('forged')
})
