import fs from 'node:fs'
import { join, relative } from 'node:path'
import { expect, test } from 'vitest'
import {
  checkpoint,
  prompt,
  put,
  SESSION,
  sessionOf,
  toolCall,
} from '../../src/main/codecs/claude-code/testing/transcripts.ts'
import { filesIn } from '../../src/main/testing/fixtures.ts'
import { NODE, onWindows, windowsUser } from './user.ts'

const EXAMPLE = onWindows(join(import.meta.dirname, '../../resources/example'))
const NOW = { 'a.txt': 'a now\r\n', 'notes~1.md': 'notes now', 'src/café.js': 'let two\n' }
const THEN = { 'a.txt': 'a then\r\n', 'notes~1.md': 'notes then', 'src/café.js': 'let one\n' }

function scene(tracked = {}) {
  const user = windowsUser()
  const project = join(user.folder, 'my shop')
  for (const [name, text] of Object.entries(NOW)) put(join(project, name), text)
  const cwd = onWindows(project)
  const file_path = `${cwd}\\src\\café.js`
  const old_string = 'one'
  const new_string = 'two'
  const detail = {
    filePath: file_path,
    oldString: old_string,
    newString: new_string,
    originalFile: THEN['src/café.js'],
  }
  const { path } = sessionOf(
    [
      checkpoint('p', { 'a.txt': 'a@v1', 'notes~1.md': 'n@v1', 'src\\café.js': 'c@v1', ...tracked }),
      prompt('p', 'Rename the ledger'),
      toolCall('edit', 'Edit', { file_path, old_string, new_string }, { detail }),
    ],
    {
      cwd,
      home: join(user.home, '.claude'),
      backups: { 'a@v1': THEN['a.txt'], 'n@v1': THEN['notes~1.md'], 'c@v1': THEN['src/café.js'] },
    },
  )
  const files = () =>
    Object.fromEntries(
      filesIn(project).map((each) => [relative(project, each).replaceAll('\\', '/'), fs.readFileSync(each, 'utf8')]),
    )
  return { ...user, project, cwd, path, files }
}

/** Another program has the file open until `release` is called. */
async function holdOpen({ node, folder }, path) {
  const sign = join(folder, 'holding')
  const script = `const [, path, sign] = process.argv; fs.openSync(path, 'r'); fs.writeFileSync(sign, '')
    setInterval(() => fs.existsSync(sign) || process.exit(), 20)`
  const ended = node(['-e', script.replace('\n', ';'), onWindows(path), onWindows(sign)])
  await expect.poll(() => fs.existsSync(sign), { timeout: 60_000 }).toBe(true)
  return () => {
    fs.rmSync(sign)
    return ended
  }
}

test('list and search read the default store and the example', async () => {
  const { json, cwd } = scene()
  expect(await json('list')).toMatchObject([{ id: SESSION, project: cwd }])
  expect((await json('show', SESSION)).resume).toMatch(/^Set-Location -LiteralPath '\w:.*my shop'; if/)
  await json('index')
  expect(await json('search', 'LEDGER')).toMatchObject([{ history: SESSION, node: 'p' }])
  expect(await json('search', 'subtotal is not defined', '--in', EXAMPLE)).not.toEqual([])
})

test('restore, undo and revert, also of a read-only file and a name with a tilde', async () => {
  const { run, files, project } = scene()
  fs.chmodSync(join(project, 'a.txt'), 0o444)
  expect(await run('restore', SESSION, 'p', '--yes')).toMatchObject({ code: 0 })
  expect(files()).toEqual(THEN)
  expect(fs.statSync(join(project, 'a.txt')).mode & 0o200).toBe(0)
  expect(await run('undo', '--yes')).toMatchObject({ code: 0 })
  expect(files()).toEqual(NOW)
  expect(await run('revert', SESSION, 'edit', '--yes')).toMatchObject({ code: 0 })
  expect(files()).toEqual({ ...NOW, 'src/café.js': 'let one\n' })
})

test('a file that stays open elsewhere stops a restore before its first write', async () => {
  const user = scene()
  const release = await holdOpen(user, join(user.project, 'src/café.js'))
  const { code, err } = await user.run('restore', SESSION, 'p', '--yes')
  await release()
  expect([code, err]).toEqual([1, expect.stringMatching(/café.js is open in another program.* Nothing was changed/)])
  expect(user.files()).toEqual(NOW)
})

test('a file that is let go of meanwhile is waited for', async () => {
  const user = scene()
  const release = await holdOpen(user, join(user.project, 'a.txt'))
  const restored = user.run('restore', SESSION, 'p', '--yes')
  const staged = () => Object.keys(user.files()).filter((name) => name.endsWith('.tmp'))
  await expect.poll(staged, { timeout: 60_000, interval: 20 }).toHaveLength(3)
  await release()
  expect([(await restored).code, user.files()]).toEqual([0, THEN])
})

test('a kept history outlives its file, and is put back', async () => {
  const { run, json, path } = scene()
  const bytes = fs.readFileSync(path)
  expect(await run('keep')).toMatchObject({ code: 0 })
  fs.rmSync(path)
  expect(await json('list')).toMatchObject([{ id: SESSION, kept: true }])
  expect(await run('cat', SESSION, 'p', 'a.txt')).toMatchObject({ out: THEN['a.txt'] })
  expect(await run('put-back', SESSION, '--yes')).toMatchObject({ code: 0 })
  expect(fs.readFileSync(path)).toEqual(bytes)
})

test('a hook takes a snapshot, from which a deleted file comes back', async () => {
  const { run, json, cmd, state, project, cwd, files } = scene()
  put(join(project, 'data/never read.bin'), '\0\r\n')
  expect(await run('record', 'on', 'claude-code', '--yes')).toMatchObject({ code: 0 })
  const event = { hook_event_name: 'PreToolUse', session_id: SESSION, cwd, tool_name: 'Edit', tool_use_id: 'use-edit' }
  const launcher = `${onWindows(state)}\\backtrail-hook.cmd claude-code`
  expect(await cmd(launcher, JSON.stringify(event))).toMatchObject({ code: 0, out: '' })
  expect(await json('record', 'status')).toMatchObject({ snapshots: 1 })
  fs.rmSync(join(project, 'data'), { recursive: true })
  expect(await run('restore', SESSION, 'edit', 'data', '--before', '--yes')).toMatchObject({ code: 0 })
  expect(files()).toEqual({ ...NOW, 'data/never read.bin': '\0\r\n' })
})

test('`record run` starts a batch file as npm writes them, with its arguments and exit status', async () => {
  const { run, folder } = windowsUser()
  const script = put(
    join(folder, 'bin/agent.cjs'),
    'console.log(JSON.stringify(process.argv.slice(2))); process.exit(3)',
  )
  put(join(folder, 'agent.cmd'), `@"${onWindows(NODE)}" "${onWindows(script)}" %*\r\n`)
  const args = ['fix a & b', "it's (é)"]
  const { code, out } = await run('record', 'run', '--', 'agent', ...args)
  expect([code, out.trim()]).toEqual([3, JSON.stringify(args)])
})
