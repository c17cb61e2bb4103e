// Dialogs, menus and drops lose neither typed text nor the open history.
import { join } from 'node:path'
import { put } from '../src/main/codecs/claude-code/testing/transcripts.ts'
import { expect, test } from './support/test.ts'
import { EXAMPLE } from './support/window.ts'

test('a right-click opens no history, typed text is not lost, and a click outside closes the palette', async ({
  example: w,
}, info) => {
  const row = w.library.getByRole('treeitem', { name: 'Add product search' })
  await row.click({ button: 'right' })
  await w.choose('Write a note…')
  const note = w.dialog.getByRole('textbox')
  await note.fill('Ask about the index.')
  for (const leave of [
    () => w.button('Close').click(),
    () => w.button('Cancel').click(),
    () => w.menu('palette'),
    () => note.press('Escape'),
  ]) {
    await leave()
    await expect(w.dialog.getByRole('alert')).toContainText('not saved')
    await w.page.screenshot({ path: info.outputPath('unsaved.png') })
    await w.button('Keep editing').click()
    await expect(note).toHaveValue('Ask about the index.')
  }
  await w.button('Save').click()
  await expect(w.dialog).toBeHidden()
  await expect(w.title).toHaveText('Fix the cart total')

  await row.click({ button: 'right' })
  await w.choose('Share…')
  await w.button('Cancel').click()
  await expect(w.title).toHaveText('Add product search')
  await expect(await w.notes()).toContainText('Ask about the index.')

  await w.button('Edit').click()
  await note.fill('Never mind.')
  await w.button('Cancel').click()
  await w.button('Discard').click()
  await expect(w.dialog).toBeHidden()

  await w.settings('Recorder')
  await w.page.getByLabel('Days').fill('7')
  await w.button('Back').click()
  await w.button('Forward').click()
  await expect(w.page.getByLabel('Days')).toHaveValue('7')

  await w.tab('General')
  await w.page.getByRole('button', { name: /^Command palette/ }).click()
  await expect(w.dialog).toBeVisible()
  await w.page.mouse.click(5, 5)
  await expect(w.dialog).toBeHidden()
})

test('a drop without a history leaves the open one, and a dialog names a drop that waits', async ({
  example: w,
  home,
}, info) => {
  await w.drop(put(join(home, 'picture.png'), Buffer.from('89504e470d0a1a0a', 'hex')))
  await expect(w.page.getByRole('alert')).toContainText('No history in ~/picture.png')
  await expect(w.cursor).toContainText('API Error: 429')

  await w.button('Share…').click()
  await w.drop(join(EXAMPLE, 'pi'))
  await expect(w.dialog.getByRole('alert')).toContainText('Backtrail will open pi when you close this dialog.')
  await w.page.screenshot({ path: info.outputPath('waiting.png') })
  await w.button('Cancel').click()
  await expect(w.title).toContainText('Pancakes')
  await w.button('Share…').click()
  await expect(w.dialog).not.toContainText('will open')
})
