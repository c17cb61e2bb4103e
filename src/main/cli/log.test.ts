import { cpSync, mkdirSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { call, prompt, result, sessionId, write, writeSession } from '../library/testing/libraries.ts'
import { newUser } from '../testing/command.ts'
import { unpack } from '../testing/fixtures.ts'

const SHOP = '/home/dev/shop'

/** A call and its result, `second` seconds into the day. */
function did(second, name, input, output = 'Done.', more = {}) {
  const id = `n${second}`
  return [call(id, name, input, { second, ...more }), result(`${id}r`, id, output, { second, ...more })]
}
const created = (second, file_path, more) =>
  did(second, 'Write', { file_path, content: 'one\n' }, 'File created successfully', more)
const edited = (second, file_path, more) =>
  did(second, 'Edit', { file_path, old_string: 'one', new_string: 'two' }, 'Done.', more)
const ran = (second, command, more) => did(second, 'Bash', { command }, '', more)

function userWith(...sessions) {
  const user = newUser()
  for (const [index, records] of sessions.entries()) writeSession(join(user.home, '.claude'), index + 1, records.flat())
  const log = async (file) =>
    (await user.json('log', file)).map(
      ({ history, node, change }) => `${Number(history.slice(0, 8))} ${node} ${change}`,
    )
  return { ...user, log }
}

test('each change to a file is listed with its prompt, newest first, whichever history made it', async () => {
  const user = userWith(
    [prompt('p', 'Make it'), created(1, 'src/a.js'), prompt('q', 'Drop it'), ran(30, 'cd src && rm a.js')],
    [prompt('p', 'Mend it', { second: 9 }), edited(10, `${SHOP}/src/a.js`), edited(11, 'src/a.json')],
  )
  expect(await user.json('log', `${SHOP}/src/a.js`)).toMatchObject([
    {
      history: sessionId(1),
      source: 'claude-code',
      node: 'n30',
      change: 'deleted',
      prompt: 'Drop it',
      path: 'src/a.js',
    },
    { history: sessionId(2), node: 'n10', change: 'modified', prompt: 'Mend it', time: Date.UTC(2026, 0, 1, 0, 0, 10) },
    { history: sessionId(1), node: 'n1', change: 'added', prompt: 'Make it', unsure: false },
  ])
  const { out } = await user.run('log', `${SHOP}/src/a.js`, '--patch', '--limit', '2')
  expect(out).toMatch(/deleted[\s\S]*› Drop it[\s\S]*- one[\s\S]*› Mend it[\s\S]*\+ two/)
  expect(out).not.toContain('› Make it')
})

test('a folder has the changes of its files, and removing it deletes each', async () => {
  const user = userWith([
    prompt('p', 'Go'),
    created(1, 'src/a.js'),
    created(2, 'src/b.js'),
    created(3, 'srcs/c.js'),
    ran(4, 'rm -r src'),
  ])
  expect(await user.log(`${SHOP}/src/`)).toEqual(['1 n4 deleted', '1 n4 deleted', '1 n2 added', '1 n1 added'])
  expect(await user.log(`${SHOP}/src/a.js`)).toEqual(['1 n4 deleted', '1 n1 added'])
  expect(await user.log(`${SHOP}/src/never.js`)).toEqual([])
})

test('a call that failed or only looked is no change, and a command’s is marked as unsure', async () => {
  const failed = [
    call('x', 'Edit', { file_path: 'a.js', old_string: 'a', new_string: 'b' }),
    result('xr', 'x', 'No match', { isError: true }),
  ]
  const user = userWith([prompt('p', 'Go'), failed, ran(1, 'cat a.js; grep x a.js'), ran(2, 'sed -i s/a/b/ a.js')])
  expect(await user.json('log', `${SHOP}/a.js`)).toMatchObject([{ node: 'n2', change: 'modified', unsure: true }])
})

test('a call that forks copy is listed once, under the history that made it', async () => {
  const queued = (second) => ({
    type: 'queue-operation',
    timestamp: new Date(Date.UTC(2026, 0, 1, 0, 0, second)).toISOString(),
  })
  const shared = [prompt('p', 'Go'), ...created(1, 'a.js')]
  const branched = shared.map((record) => ({ ...record, forkedFrom: { sessionId: sessionId(3) } }))
  const user = userWith([queued(50), shared, edited(51, 'a.js')], [branched, edited(60, 'a.js')], [shared])
  expect(await user.log(`${SHOP}/a.js`)).toEqual(['2 n60 modified', '1 n51 modified', '3 n1 added'])
})

test('a name is taken from the current folder, through links, and else from any project', async () => {
  const user = newUser()
  const cwd = join(user.folder, 'real')
  mkdirSync(cwd)
  symlinkSync(cwd, join(user.folder, 'link'))
  writeSession(join(user.home, '.claude'), 1, [prompt('p', 'Go', { cwd }), ...created(1, 'café/a.js', { cwd })])
  for (const name of ['real/café/a.js', 'link/café/a.js', './real/café'.normalize('NFD'), '.'])
    expect(await user.json('log', name), name).toMatchObject([{ node: 'n1', file: join(cwd, 'café/a.js') }])
  const { out, err } = await user.run('log', 'café/a.js')
  expect([out, err]).toEqual([expect.stringContaining('added'), expect.stringContaining('in any project')])
  write(join(user.folder, 'café/a.js'), 'another file')
  expect(await user.run('log', 'café/a.js')).toMatchObject({
    code: 0,
    out: '',
    err: expect.stringContaining('No history is known'),
  })
})

test('a history from Windows is found by any spelling of the path', async () => {
  const more = { cwd: 'C:\\Work\\Shop' }
  const user = userWith([prompt('p', 'Go', more), created(1, 'C:\\Work\\Shop\\src\\a.js', more)])
  expect(await user.json('log', 'c:/work/shop/SRC')).toMatchObject([
    { path: 'src/a.js', file: 'C:\\Work\\Shop\\src\\a.js' },
  ])
})

describe('in real stores', () => {
  test('a subagent’s change is its own, and is not listed again under its parent', async () => {
    const user = newUser()
    const store = unpack('claude-subagents')
    const entries = await user.json('log', '/', '--in', store)
    const children = (await user.json('list', store)).filter(({ parent }) => parent).map(({ id }) => id)
    expect(entries.filter(({ history }) => children.includes(history))).not.toEqual([])
    expect(new Set(entries.map(({ file, time }) => `${file} ${time}`)).size).toBe(entries.length)
  })

  test('a lernie file is found from any agent’s worktree, also once it is deleted', async () => {
    const user = newUser()
    const store = unpack('lernie-shop')
    const file = join(store, 'agents/20261225T161429Z-11e87dbe/src/legacy.js')
    expect(await user.json('log', file, '--in', store)).toMatchObject([
      { source: 'lernie', node: '004', change: 'deleted' },
    ])
  })

  test('a zenith change is listed once for both logs, also for a document that was moved', async () => {
    const user = newUser()
    const store = unpack('zenith-datadir')
    const nodesOf = async (file) => (await user.json('log', file, '--in', store)).map(({ node }) => node)
    const nodes = ['v11', 'v9#2', 'v8#2', 'v7', 'v6', 'v4#2', 'v8', 'v3']
    expect(await nodesOf(`${SHOP}/menu.zen`)).toEqual(nodes)
    write(join(user.folder, 'moved.zen'), (await user.run('cat', '01KWP2D7', 'v6', '--in', store)).bytes)
    expect(await nodesOf('moved.zen')).toEqual(nodes)
  })

  test.each(['locode-home', 'basis-real-files'])('%s, which keeps no files, gives its recorded edits', async (name) => {
    const entries = await newUser().json('log', '/', '--patch', '--in', unpack(name))
    expect(entries.filter(({ calls, prompt }) => prompt && calls?.some(({ lines }) => lines?.length))).not.toEqual([])
  })

  test('two copies of a store give each change once', async () => {
    const user = newUser()
    const store = unpack('claude-edits')
    const once = await user.json('log', '/', '--in', store)
    cpSync(store, join(user.folder, 'copy'), { recursive: true })
    expect(once.length).toBeGreaterThan(3)
    expect(await user.json('log', '/', '--in', store, '--in', 'copy')).toEqual(once)
  })
})
