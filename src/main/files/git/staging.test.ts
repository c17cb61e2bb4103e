// A commit shows what a file held only if the file was staged for that very commit.
import { expect, test } from 'vitest'
import { reviewOf } from '../../recorder/testing/reviews.ts'
import { sessionInGit } from './testing/repositories.ts'

const FILES = { app: 'one\n', notes: 'notes\n' }

async function sureTextAt(session, point) {
  const [file] = (await (await reviewOf(session)).history.files.at(point, 'app'))?.files ?? []
  return file && !file.doubt ? String(await file.read()) : null
}

test.each([
  ['git add -A && git commit -qm Notes notes', null],
  ['git add -A && git commit -q --amend --only -m Reworded', null],
  ['git add -A && git commit -qm Notes --include notes', 'two\n'],
])('after `%s`, a staged file is known as %j', async (command, expected) => {
  const session = await sessionInGit(FILES)
  await session.bash('script', 'sh edit.sh', { runs: 'echo two > app; echo more >> notes' })
  await session.run('commit', command)
  await session.run('remove', 'rm app')
  expect(await sureTextAt(session, ['remove', 'before'])).toBe(expected)
})

test.each(['git add app missing 2>&1', 'git add app missing 2>/dev/null', 'git -C ../other add -A'])(
  '`%s` leaves an older version staged, which is not taken for the file',
  async (add) => {
    const session = await sessionInGit(FILES, 'echo staged > app; git add app; git init -q ../other')
    await session.bash('script', 'sh edit.sh', { runs: 'echo two > app' })
    await session.run('commit', `${add}; git commit -qm App`)
    expect(await sureTextAt(session, ['commit', 'after'])).toBeNull()
  },
)
