import { expect, onTestFinished, test, vi } from 'vitest'
import { append, libraryOf, prompt, reply, writeSession } from '../../library/testing/libraries.ts'
import { scratchFolder } from '../../testing/environment.ts'
import { LiveHistory } from './live-history.ts'

test('an open history reads again after a failed read, although its file has not changed since', async () => {
  const root = scratchFolder()
  const path = writeSession(root, 1, [prompt('ask', 'Fix it')])
  const library = await libraryOf([root])
  const live = new LiveHistory(library, library.all()[0], () => undefined)
  onTestFinished(() => live.close())
  await live.loaded

  append(path, reply('end', 'Fixed.'))
  vi.spyOn(live.pages.tree.history, 'update').mockRejectedValueOnce(new Error('The disk is busy.'))
  await live.refresh()
  expect(live.info()).toMatchObject({ rows: 1, notices: [expect.stringContaining('The disk is busy.')] })

  expect(await live.refresh()).toBe(true)
  expect(live.info()).toMatchObject({ rows: 2, notices: [] })
})
