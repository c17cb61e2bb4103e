// OpenCode's snapshots, which real git freezes once the project holds a repository without a commit.
import { describe, expect, test } from 'vitest'
import { opencode } from '../../codecs/opencode/index.ts'
import { openCodeProject } from '../../codecs/opencode/testing/sessions.ts'
import { applyTicked } from '../../restore/testing/world.ts'
import { newEngine } from '../../testing/engine.ts'
import { openIn } from '../../testing/fixtures.ts'
import { filesOf, statesAt } from '../../testing/states.ts'

const SESSION = 'ses_main'
const FREEZE = 'git init -q nested'
/** No call names `other`, so only a snapshot can give it. */
const FILES = { 'docs/plan': 'plan\n', a: 'one\n', list: 'first\nlast\n', other: 'kept\n', '.gitignore': '*.log\n' }

function started() {
  const project = openCodeProject(FILES)
  const agent = project.session(SESSION)
  agent.prompt('first')
  return { ...project, agent, open: () => openIn(opencode, project.home, SESSION) }
}

function frozen() {
  const project = started()
  project.agent.step('freeze', project.calls.bash(FREEZE))
  return project
}

describe('a frozen tree is not used', () => {
  test.each([
    ['an edit', ({ edit }) => edit('a', 'one', 'two'), 'a', '?'],
    ['a write', ({ write }) => write('a', 'two\n'), 'a', '~two\n'],
    ['a patch that deletes a file', ({ remove }) => remove('a'), 'a', null],
    ['a command that removes a file', ({ bash }) => bash('rm a'), 'a', null],
    ['a patch that moves a file', ({ editAndMove }) => editAndMove('a', 'one', 'two', 'b'), 'a', null],
  ])('where it is contradicted by %s', async (_, callOf, name, state) => {
    const { agent, calls, open } = frozen()
    agent.step('work', callOf(calls))
    agent.step('end')
    const states = await statesAt(await open(), 'end')
    expect(states[name]).toBe(state)
    expect(states.other).toBeUndefined()
  })

  test('where it is contradicted by the removal of a folder', async () => {
    const { agent, calls, open } = started()
    agent.step('rewrite', calls.write('docs/plan', 'new plan\n'))
    agent.step('freeze', calls.bash(FREEZE))
    agent.step('work', calls.bash('rm -rf docs'))
    agent.step('end')
    expect((await statesAt(await open(), 'end'))['docs/plan']).toBeNull()
  })

  test('where it is contradicted by the write of a file that only the next tree has', async () => {
    const { agent, calls, open } = frozen()
    agent.step('work', calls.write('new', 'two\n'))
    agent.step('end')
    agent.step('thaw', calls.bash('rm -rf nested'))
    expect((await statesAt(await open(), 'end')).new).toMatch(/^~?two\n$/)
  })

  test.each([
    ['has other lines', 'echo mine > list'],
    ['has grown', 'echo mine >> list'],
    ['has lost its last line', 'echo first > list'],
  ])('where it is contradicted by a whole read of a file that %s', async (_, command) => {
    const { agent, calls, byHand, open } = frozen()
    byHand(command)
    agent.prompt('second')
    agent.step('look', calls.read('list'))
    agent.step('end')
    expect(await statesAt(await open(), 'end')).toEqual({})
  })

  test('where it is contradicted by the edit of a subagent', async () => {
    const { agent, calls, session, open } = frozen()
    const finish = agent.begin('spawn')
    const child = session('ses_child', SESSION)
    child.prompt('task')
    child.step('work', calls.edit('a', 'one', 'two'))
    finish(calls.task('ses_child'))
    expect(await statesAt(await open(), 'spawn')).toEqual({ a: '?' })
  })

  test('by a restore, which leaves the file as the calls did', async () => {
    const { agent, calls, byHand, home, onDisk } = frozen()
    byHand('echo mine >> a && echo mine > other')
    agent.prompt('second')
    agent.step('look', calls.read('a'))
    agent.step('work', calls.edit('a', 'one', 'two'))
    agent.step('end')
    byHand('echo spoilt > a')
    const engine = newEngine()
    const history = await engine.open(SESSION, [home])
    await applyTicked(await engine.planRestore(history, { moment: 'end', files: [], folder: null }))
    expect(['a', 'other'].map(onDisk)).toEqual(['two\nmine\n', 'mine\n'])
  })
})

describe('a tree that stays the same is still used', () => {
  test.each([
    ['an edit is undone in the same step', ({ edit }) => [edit('a', 'one', 'two'), edit('a', 'two', 'one')]],
    [
      'an edit is undone by a later command',
      ({ edit, bash }) => [edit('a', 'one', 'two'), bash('sed -i s/two/one/ a')],
    ],
    ['a write has the same content', ({ write }) => [write('a', 'one\n')]],
    ['a read agrees with it', ({ read }) => [read('a')]],
    ['an ignored file is written', ({ write }) => [write('debug.log', 'noise\n')]],
    ['a file outside the project is written', ({ write }) => [write('../outside', 'noise\n')]],
    ['a new file goes with its folder', ({ write, bash }) => [write('tmp/new', 'two\n'), bash('rm -rf tmp')]],
    ['a folder is removed and written again', ({ write, bash }) => [bash('rm -rf docs'), write('docs/plan', 'plan\n')]],
    ['a new file is removed in the same step', ({ write, bash }) => [write('new', 'two\n'), bash('rm new')]],
  ])('where %s', async (_, callsOf) => {
    const { agent, calls, open } = started()
    agent.step('work', ...callsOf(calls))
    agent.step('end')
    agent.step('later', calls.bash('mkdir -p tmp && touch new tmp/new && echo later > other'))
    expect(await statesAt(await open(), 'end')).toMatchObject({ a: 'one\n', other: 'kept\n' })
  })

  test('where one subagent starts a step while the edit of another is still to come', async () => {
    const { agent, calls, session, open } = started()
    agent.step('idle', calls.bash('ls'))
    const finish = agent.begin('spawn')
    const editor = session('ses_editor', SESSION)
    const reader = session('ses_reader', SESSION)
    editor.prompt('edit-task')
    reader.prompt('read-task')
    const finishEdit = editor.begin('work')
    reader.step('look', calls.bash('ls'))
    finishEdit(calls.write('a', 'two\n'))
    finish(calls.task('ses_editor'), calls.task('ses_reader'))
    expect(await statesAt(await open(), 'idle')).toEqual(FILES)
  })
})

test('the changes that a frozen tree missed are not certain for the step that ends the freeze', async () => {
  const { agent, calls, open } = frozen()
  agent.step('script', calls.bash('sh -c "$(echo cp a other)"'))
  agent.step('work', calls.edit('a', 'one', 'two'))
  agent.step('thaw', calls.bash('rm -rf nested'))
  agent.step('end')
  const history = await open()
  const files = await filesOf(history)
  const changes = (await files.changes(['thaw', 'before'], ['thaw', 'after'])).files
  expect(changes.filter(({ unknown, before }) => !unknown && !before?.doubt)).toEqual([])
  expect(await statesAt(history, 'end')).toMatchObject({ a: 'two\n', other: 'one\n' })
})
