// Where its snapshot fails, Gemini CLI still writes a checkpoint, which names the shadow repository's last commit.
import { execFileSync } from 'node:child_process'
import { mkdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { applyTicked } from '../../../restore/testing/world.ts'
import { newEngine } from '../../../testing/engine.ts'
import { scratchFolder } from '../../../testing/environment.ts'
import { openIn } from '../../../testing/fixtures.ts'
import { statesAt } from '../../../testing/states.ts'
import { put } from '../../claude-code/testing/transcripts.ts'
import { gemini } from '../index.ts'
import { edit, homeOf, ID, prompt, step } from '../testing/sessions.ts'

/** Each step is a call, and the files of the commit that its checkpoint names. Returns the home. */
function homeWithCheckpoints(...steps) {
  const home = homeOf([prompt('ask'), ...steps.map(([call]) => step(`step-${call.id}`, call))])
  const cwd = join(home, 'history/shop')
  mkdirSync(cwd, { recursive: true })
  const identity = ['-c', 'user.name=dev', '-c', 'user.email=dev@example.com']
  const git = (...args) => execFileSync('git', [...identity, ...args], { cwd, encoding: 'utf8' }).trim()
  git('init', '-qb', 'main')
  for (const [{ id, name, args }, files] of steps) {
    for (const [path, text] of Object.entries(files)) put(join(cwd, path), text)
    git('add', '.')
    git('commit', '--allow-empty', '-qm', 'Snapshot')
    const clientHistory = [{ parts: [{ functionCall: { id, name, args } }] }]
    const index = { commitHash: git('rev-parse', 'HEAD'), toolCall: { name, args }, clientHistory }
    put(join(home, `tmp/shop/checkpoints/${id}.json`), JSON.stringify(index))
  }
  return home
}

const change = (id, path, before = 'one\n', after = 'two\n') => edit(id, 'replace', path, before, after)
const create = (id, path) => edit(id, 'write_file', path, null, 'new\n')

test.each([
  ['an edit', change('first', 'a'), 'one\n'],
  ['an edit that creates a file', create('first', 'a'), null],
])('the empty commit of %s does not say that the project was empty', async (_, call, original) => {
  const later = { a: call.resultDisplay.newContent, b: 'one\n', other: 'kept\n' }
  const home = homeWithCheckpoints([call, {}], [change('second', 'b'), later])
  const states = await statesAt(await openIn(gemini, home), 'step-first', 'before')
  expect(states).toEqual({ a: original, b: 'one\n', other: 'kept\n' })
})

test('a restore to a step whose checkpoint is the empty commit deletes nothing', async () => {
  const files = { a: 'two\n', other: 'kept\n' }
  const home = homeWithCheckpoints([change('first', 'a'), {}], [change('second', 'a', 'two\n', 'three\n'), files])
  const folder = scratchFolder()
  for (const [name, text] of Object.entries(files)) put(join(folder, name), text)
  const engine = newEngine()
  const history = await engine.open(ID, [home])
  await applyTicked(
    await engine.planRestore(history, { moment: 'step-first', side: 'before', files: ['a', 'other'], folder }),
  )
  expect(['a', 'other'].map((name) => readFileSync(join(folder, name), 'utf8'))).toEqual(['one\n', 'kept\n'])
})

test.each([
  ['is not used where it lacks the call’s file', change('call', 'a'), {}, undefined],
  ['is not used where it lacks the folder of the call’s file', change('call', 'src/a'), {}, undefined],
  ['is not used where it has other content', change('call', 'a'), { a: 'older\n' }, undefined],
  ['is not used where it has the file that the call creates', create('call', 'a'), { a: 'older\n' }, undefined],
  ['is used where the file that it lacks is ignored', change('call', 'a'), { '.gitignore': 'a\n' }, 'kept\n'],
  ['is used where the file that it lacks is outside the project', change('call', '../a'), {}, 'kept\n'],
  ['is used where the call creates the file that it lacks', create('call', 'a'), {}, 'kept\n'],
])('a commit %s', async (_, call, files, other) => {
  const home = homeWithCheckpoints([call, { ...files, other: 'kept\n' }])
  const states = await statesAt(await openIn(gemini, home), 'step-call', 'before')
  expect(states.other).toBe(other)
})
