import { join } from 'node:path'
import { expect, test } from 'vitest'
import { openIn } from '../../../testing/fixtures.ts'
import { statesAt } from '../../../testing/states.ts'
import { codex } from '../index.ts'
import { newThread } from '../testing/threads.ts'

function editAndMove(thread, call, name, newName, unified_diff) {
  const change = { type: 'update', unified_diff, move_path: join(thread.cwd, newName) }
  const item = { type: 'FileChange', changes: { [join(thread.cwd, name)]: change } }
  thread.script(call, 'await tools.apply_patch(patch)', () => item)
}

async function statesAfter({ home, id }, call) {
  const history = await openIn(codex, home, id)
  return statesAt(history, history.graph.nodes.find(({ aliases }) => aliases.includes(call)).id)
}

function withTwoVersions() {
  const thread = newThread()
  thread.prompt('Go')
  thread.add('call_add', 'a', 'one\n')
  thread.edit('call_edit', 'a', 'one', 'two')
  return thread
}

test('a patch that edits and moves a file keeps its earlier versions', async () => {
  const thread = withTwoVersions()
  editAndMove(thread, 'call_move', 'a', 'b', '@@ -1 +1 @@\n-two\n+three\n')
  expect((await statesAfter(thread, 'call_add')).a).toBe('one\n')
  expect((await statesAfter(thread, 'call_edit')).a).toBe('two\n')
  expect(await statesAfter(thread, 'call_move')).toEqual({ a: null, b: 'three\n' })
})

test('a file that is edited and moved there and back keeps every version', async () => {
  const thread = withTwoVersions()
  editAndMove(thread, 'call_there', 'a', 'b', '@@ -1 +1 @@\n-two\n+three\n')
  editAndMove(thread, 'call_back', 'b', 'a', '@@ -1 +1 @@\n-three\n+four\n')
  expect((await statesAfter(thread, 'call_edit')).a).toBe('two\n')
  expect(await statesAfter(thread, 'call_there')).toEqual({ a: null, b: 'three\n' })
  expect(await statesAfter(thread, 'call_back')).toEqual({ a: 'four\n', b: null })
})

test('a command that removes an edited file keeps its earlier versions', async () => {
  const thread = withTwoVersions()
  thread.run('call_remove', 'rm a')
  expect(await statesAfter(thread, 'call_edit')).toEqual({ a: 'two\n' })
})

test('a moving patch that does not fit the file leaves the moved file unknown', async () => {
  const thread = withTwoVersions()
  editAndMove(thread, 'call_move', 'a', 'b', '@@ -1 +1 @@\n-by hand\n+three\n')
  expect(await statesAfter(thread, 'call_move')).toEqual({ a: null, b: '?' })
})
