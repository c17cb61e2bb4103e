import fs from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { SESSION } from '../codecs/claude-code/testing/transcripts.ts'
import { newRun, numbered } from '../engine/testing/runs.ts'
import { newKeeper } from '../keep/testing/keepers.ts'
import { recordedSession } from '../recorder/testing/sessions.ts'
import { tree } from '../restore/testing/world.ts'
import { newUser } from '../testing/command.ts'

function reverting(run) {
  const { id, path } = run.finish()
  const user = newUser()
  return (...flags) => user.run('revert', id, 'turn', '--in', path, '--yes', ...flags)
}

test('conflicts are listed with numbers, and resolved by the narrowest flag', async () => {
  const run = newRun({ a: numbered(30), b: numbered(30) })
  run.prompt('turn')
  for (const name of ['a', 'b'])
    for (const line of [5, 25]) run.edit(`${name}${line}`, name, `line ${line}\n`, `agent ${line}\n`)
  for (const name of ['a', 'b']) for (const line of [5, 25]) run.byHand(name, `agent ${line}`, `mine ${line}`)
  const revert = reverting(run)

  const listed = await revert('--json', '--resolve', 'a:1=keep')
  expect(listed).toMatchObject({ code: 1, err: expect.stringContaining('--conflicts') })
  expect(JSON.parse(listed.out).files[0].conflicts).toMatchObject([
    { number: 1, line: 5, now: 'mine 5\n', resolution: 'keep' },
    { number: 2, line: 25, choices: ['keep', 'revert', 'markers'], resolution: null },
  ])
  for (const [typo, code] of [
    ['a:3=keep', 1],
    ['c=keep', 1],
    ['a=mine', 2],
  ])
    expect((await revert('--conflicts', 'revert', '--resolve', typo)).code).toBe(code)
  expect(['a', 'b'].map(run.onDisk)).toEqual(['a', 'b'].map(run.text))

  const done = await revert('--resolve', 'a:2=markers', '--resolve', 'a=keep', '--conflicts', 'revert')
  expect(done).toMatchObject({ code: 0, out: expect.stringContaining('a now has conflict markers') })
  const markers = '<<<<<<< now\nmine 25\n=======\nline 25\n>>>>>>> reverted'
  expect(['a', 'b'].map(run.onDisk)).toEqual([run.text('a').replace('mine 25', markers), numbered(30)])
})

test('a file behind a linked folder is named as not written, and the rest is reverted', async () => {
  const run = newRun({ 'lib/a': 'one\n', b: 'one\n' })
  run.prompt('turn')
  run.edit('first', 'lib/a', 'one', 'two')
  run.edit('second', 'b', 'one', 'two')
  fs.renameSync(join(run.cwd, 'lib'), join(run.cwd, '../shared'))
  fs.symlinkSync('../shared', join(run.cwd, 'lib'))
  const err = expect.stringMatching(/1 file not written:\s+lib\/a: .*symbolic link/)
  expect(await reverting(run)()).toMatchObject({ code: 1, err })
  expect(['lib/a', 'b'].map(run.onDisk)).toEqual(['two\n', 'one\n'])
})

test.each(['revert', 'restore'])('%s takes back a recorded swap of files and folders', async (command) => {
  const user = newKeeper()
  const session = recordedSession({ config: 'one\n', 'lib/a': 'a\n', 'src/b': 'b\n' }, { folder: user.folder })
  const before = tree(session.root)
  await session.prompt('ask')
  await session.bash('grow', 'rm config && mkdir config && echo two > config/main')
  await session.bash('shrink', 'rm -r lib && echo flat > lib')
  await session.bash('link', 'rm -r src && ln -s config src')
  await session.say('done')
  session.finish()
  const after = tree(session.root)
  expect(await user.run(command, SESSION, 'ask', '--yes')).toMatchObject({ code: 0, err: '' })
  expect(tree(session.root)).toEqual(before)
  await user.run('undo', '--yes')
  expect(tree(session.root)).toEqual(after)
})
