import fs from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { findingsIn, startedRun } from '../../findings/testing/runs.ts'
import { updateSettings } from '../../library/settings.ts'
import { libraryOf } from '../../library/testing/libraries.ts'
import { FindingsChecker } from './findings-checker.ts'

test.each([
  ['overwrote', true, 'echo new > notes'],
  ['deleted, with no snapshots,', false, 'rm notes'],
])('work that a run %s is found once the moved project’s folder is chosen', async (_, isRecorded, command) => {
  const session = await startedRun({ app: 'one\n' }, { byUser: 'echo my own notes > notes', isRecorded })
  await session.run('it', command)
  await session.say('done')
  session.finish()
  const moved = join(session.folder, 'moved')
  fs.renameSync(session.root, moved)
  const library = await libraryOf([join(session.host.home, '.claude')], { home: session.state })
  const checker = new FindingsChecker(library)
  onTestFinished(() => checker.close())
  const [listed] = library.all()
  const choose = (folder) => updateSettings(session.state, { folders: { [listed.key]: folder } })
  expect(await checker.current(listed)).toEqual([])

  // An empty folder for a restore is not the project, even inside its repository.
  fs.mkdirSync(join(moved, 'copy'))
  choose(join(moved, 'copy'))
  expect(await findingsIn(session)).toEqual([])

  choose(moved)
  const lost = [{ kind: 'lost-work', node: 'it', paths: ['notes'] }]
  expect(await findingsIn(session)).toMatchObject(lost)
  checker.checkAgain(listed)
  await expect.poll(() => library.findings.of(listed), { timeout: 20_000 }).toMatchObject([{ kind: 'lost-work' }])
})
