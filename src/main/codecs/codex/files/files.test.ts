import { rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { describe, expect, test } from 'vitest'
import { numbered } from '../../../engine/testing/runs.ts'
import { applyTicked } from '../../../restore/testing/world.ts'
import { newEngine } from '../../../testing/engine.ts'
import { openIn } from '../../../testing/fixtures.ts'
import { snapshotOf } from '../../../testing/states.ts'
import { codex } from '../index.ts'
import { newThread } from '../testing/threads.ts'

async function revert({ id, home }, node, files = []) {
  const engine = newEngine()
  const scope = { of: 'node', node }
  return applyTicked(await engine.planRevert(await engine.open(id, [home]), { scope, files, folder: null }))
}

/** Its text, with a question mark if that is in doubt; null for no file, and undefined if it is unknown. */
async function textAt({ id, home }, call, name, side = 'after') {
  const history = await openIn(codex, home, id)
  const { graph } = history
  const node = graph.nodes.find(({ aliases }) => aliases.includes(call))
  const file = (await snapshotOf(history, node.id, side))?.files.find(({ path }) => path === name)
  return file && (file.kind === 'absent' ? null : `${await file.read()}${file.doubt ? '?' : ''}`)
}

function started(files) {
  const thread = newThread(files)
  thread.prompt('Go')
  return thread
}

describe('a file that was only edited', () => {
  test.each([
    ['LF', numbered(9)],
    ['CRLF', numbered(9).replaceAll('\n', '\r\n')],
    ['mixed endings', numbered(9).replace('4\n', '4\r\n')],
    ['a BOM', `\ufeff${numbered(9)}`],
    ['no last newline', numbered(5).trimEnd()],
  ])('has no content, but its patch is reverted byte for byte: %s', async (_, text) => {
    const thread = started({ 'a.txt': text })
    thread.edit('call_edit', 'a.txt', 'line 5', 'changed')
    thread.answer()
    thread.byHand('a.txt', 'line 2', 'by\nhand')
    expect(await textAt(thread, 'call_edit', 'a.txt')).toBeUndefined()
    await revert(thread, 'call_edit')
    expect(thread.onDisk('a.txt')).toBe(text.replace('line 2', 'by\nhand'))
  })

  test('is known from the start once a patch deletes it', async () => {
    const thread = started({ 'a.txt': numbered(9) })
    thread.edit('call_edit', 'a.txt', 'line 5', 'changed')
    thread.remove('call_delete', 'a.txt')
    expect(await textAt(thread, 'call_edit', 'a.txt', 'before')).toBe(numbered(9))
    expect(await textAt(thread, 'call_delete', 'a.txt')).toBeNull()
  })
})

test('an added file may have replaced another, so a revert deletes it only when it is named', async () => {
  const thread = started()
  thread.add('call_add', 'a.txt', 'new\n')
  thread.answer()
  expect(await textAt(thread, 'call_add', 'a.txt', 'before')).toBeUndefined()
  await revert(thread, 'call_add')
  expect(thread.onDisk('a.txt')).toBe('new\n')
  await revert(thread, 'call_add', ['a.txt'])
  expect(thread.onDisk('a.txt')).toBeNull()
})

test('a diff that does not fit at its own line, and a patch that failed, leave the file unknown', async () => {
  const thread = started()
  thread.add('call_a', 'a.txt', numbered(9))
  thread.add('call_b', 'b.txt', 'b\n')
  thread.byHand('a.txt', 'line 1', 'one\nmore')
  thread.edit('call_edit', 'a.txt', 'line 5', 'changed')
  const changes = { [`${thread.cwd}/b.txt`]: { type: 'add', content: 'half\n' } }
  thread.script('call_failed', 'await tools.apply_patch(patch)', () => ({
    type: 'FileChange',
    status: 'failed',
    changes,
  }))
  expect(await textAt(thread, 'call_edit', 'a.txt')).toBeUndefined()
  expect(await textAt(thread, 'call_edit', 'b.txt')).toBe('b\n')
  expect(await textAt(thread, 'call_failed', 'b.txt')).toBeUndefined()
})

test('a command casts doubt, also where a script only spells it out and was cut off', async () => {
  const thread = started()
  thread.add('call_a', 'a.txt', 'a\n')
  thread.add('call_b', 'b.txt', 'b\n')
  thread.run('call_sed', 'sed -i s/a/x/ a.txt')
  const input = 'await tools.exec_command({cmd: "sed -i s/b/x/ b.txt"})'
  thread.write('response_item', { type: 'custom_tool_call', call_id: 'call_killed', name: 'exec', input })
  expect([await textAt(thread, 'call_sed', 'a.txt'), await textAt(thread, 'call_sed', 'b.txt')]).toEqual([
    'a\n?',
    'b\n',
  ])
  expect(await textAt(thread, 'call_killed', 'b.txt')).toBe('b\n?')
})

test.each(['revert', 'fork'])('a turn ends before the turns that a %s left behind', async (how) => {
  const thread = newThread({ 'a.txt': numbered(9), 'b.txt': numbered(9) })
  const first = thread.prompt('First')
  thread.edit('call_a', 'a.txt', 'line 5', 'first')
  thread.answer()
  const cut = thread.cut()
  thread.prompt('Second')
  thread.edit('call_b', 'b.txt', 'line 5', 'second')
  thread.answer()
  const next = thread[how](cut) ?? thread
  next.prompt('Third')
  next.answer()
  await revert(next, first)
  expect([thread.onDisk('a.txt'), thread.onDisk('b.txt')]).toEqual([
    numbered(9),
    numbered(9).replace('line 5', 'second'),
  ])
})

test.each([
  ['shows the very bytes', '\ufeffé\r\n', {}, '\ufeffé\r\n'],
  ['shows nothing if it failed', 'a\n', { exit_code: 1 }, undefined],
  ['shows nothing if it was cut', 'a\n…120 tokens truncated…\nb\n', {}, undefined],
  ['shows nothing if it may have been cut', 'a\n'.repeat(32_000), {}, undefined],
  ['shows nothing where a terminal may have added CR', 'a\r\n', { tty: true }, undefined],
  ['shows nothing where the encoding was guessed', 'é\n', { source: 'agent' }, undefined],
])('cat %s', async (_, aggregated_output, { tty, ...more }, text) => {
  const thread = started()
  thread.script('call_cat', `await tools.exec_command(${JSON.stringify({ cmd: 'cat a', tty })})`, () => ({
    type: 'CommandExecution',
    command: ['bash', '-c', 'cat a'],
    source: 'unified_exec_startup',
    aggregated_output,
    exit_code: 0,
    ...more,
  }))
  expect(await textAt(thread, 'call_cat', 'a')).toBe(text)
})

describe('a file that a patch adds', () => {
  const added = (thread, name) => ({
    type: 'FileChange',
    changes: { [join(thread.cwd, name)]: { type: 'add', content: 'new\n' } },
  })

  test.each([
    ['was absent if it was born during the patch', 'b', '*** Add File: b', null],
    ['is unknown before if it is older', 'a', '*** Add File: a', undefined],
    ['is unknown before if the patch deleted it first', 'a', '*** Delete File: a\\n*** Add File: a', undefined],
  ])('%s', async (_, name, patch, before) => {
    const thread = newThread({ a: 'old\n' }, { now: Date.now })
    // The old file must be older than the clocks can disagree.
    await setTimeout(50)
    thread.prompt('Go')
    thread.script('call_add', `await tools.apply_patch("${patch}\\n+new")`, () => {
      if (patch.includes('Delete')) rmSync(join(thread.cwd, name))
      writeFileSync(join(thread.cwd, name), 'new\n')
      return added(thread, name)
    })
    expect(await textAt(thread, 'call_add', name, 'before')).toBe(before)
  })

  test.each([
    ['cat b', 'cat: b: No such file or directory', null],
    ['pwd && sed -n 1,80p b', "/shop\nsed: can't read b: No such file or directory", null],
    ['ls a b', "ls: cannot access 'b': No such file or directory\na", null],
    ['cd docs && cat b', 'cat: b: No such file or directory', undefined],
    ['cat log c', 'cat: b: No such file or directory', undefined],
  ])('after `%s` printed %j, is %s before', async (cmd, output, before) => {
    const thread = started()
    const failed = { type: 'CommandExecution', command: ['bash', '-lc', cmd], exit_code: 1, status: 'failed' }
    thread.script('call_look', 'await tools.exec_command(look)', () => ({
      ...failed,
      aggregated_output: `${output}\n`,
    }))
    thread.add('call_add', 'b', 'new\n')
    expect(await textAt(thread, 'call_add', 'b', 'before')).toBe(before)
  })
})
