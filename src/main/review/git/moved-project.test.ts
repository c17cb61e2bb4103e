// The folder of a moved project is chosen for one history, whatever others ran in that project.
import fs from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { sessionInGit } from '../../files/git/testing/repositories.ts'
import { updateSettings } from '../../library/settings.ts'
import { libraryOf } from '../../library/testing/libraries.ts'
import { newUser } from '../../testing/command.ts'
import { allLinks } from '../../vault/commit-links.ts'

test('a quiet commit is found and kept through its own history’s folder', async () => {
  const user = newUser()
  const first = await sessionInGit(undefined, ':', { folder: user.folder })
  await first.run('first', 'echo two > app; git commit -qam Two')
  const second = first.another()
  await second.prompt('later')
  await second.bash('second', 'echo three > app; git commit -qam Three')
  const hashes = { first: first.hashOf('HEAD~'), second: first.hashOf() }
  for (const session of [first, second]) session.finish()
  const moved = join(user.folder, 'moved')
  fs.renameSync(first.root, moved)
  const library = await libraryOf([join(user.home, '.claude')])

  for (const [node, { id }] of Object.entries({ first, second })) {
    const { key } = library.all().find(({ ref }) => ref.id === id)
    updateSettings(user.state, { folders: { [key]: moved } })
    expect(await user.json('search', hashes[node])).toMatchObject([{ node }])
    await user.run('keep')
    expect(allLinks(user.state).find((links) => links.id === id)?.commits).toMatchObject([{ node }])
  }
})
