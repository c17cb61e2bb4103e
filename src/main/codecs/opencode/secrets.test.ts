// The database holds credentials, and the snapshots lead into the project's own repository.

import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import { join, relative } from 'node:path'
import { deflateSync } from 'node:zlib'
import { expect, test } from 'vitest'
import { write } from '../../library/testing/libraries.ts'
import { newUser } from '../../testing/command.ts'
import { isolatedEnv } from '../../testing/environment.ts'
import { filesIn, openIn, unpack } from '../../testing/fixtures.ts'
import { snapshotOf } from '../../testing/states.ts'
import { slashed } from '../../testing/system.ts'
import { opencode } from './index.ts'
import { TIDES, tides } from './testing/database.ts'

const SECRET = 'marmalade-lighthouse'
const PRIVATE_TABLES = ['account', 'account_state', 'control_account', 'credential', 'session_share', 'event']

test('no secret of the database is shown, found, exported or copied', async () => {
  const user = newUser()
  const { root, database, message } = tides()
  for (const table of PRIVATE_TABLES)
    database.exec(`DROP TABLE ${table}; CREATE TABLE ${table} (data); INSERT INTO ${table} VALUES ('${SECRET}')`)
  const data = { message: 'No credit', statusCode: 402, responseHeaders: { 'set-cookie': `a="}"; b=${SECRET}` } }
  message('msg_failed', { role: 'assistant', error: { name: 'APIError', data } })
  database.close()

  const raw = JSON.stringify(await (await openIn(opencode, root, TIDES)).raw('msg_failed'))
  const printed = [raw]
  for (const command of [['show', TIDES], ['export', TIDES, '--format', 'json', '--no-mask'], ['index']]) {
    const { code, out, err } = await user.run(...command, '--in', root)
    expect(code, err).toBe(0)
    printed.push(out + err)
  }
  for (const text of printed.slice(0, 3)) expect(text).toContain('No credit')
  expect(await user.json('search', SECRET, '--in', root)).toEqual([])
  const kept = filesIn(user.folder).map((path) => fs.readFileSync(path, 'latin1'))
  expect([...printed, ...kept].filter((text) => text.includes(SECRET))).toEqual([])
})

test('only the tables of sessions are read: the others can be ruined unnoticed', async () => {
  const user = newUser()
  const { root, path, database } = tides()
  const wanted = "'session', 'message', 'part', 'event_sequence'"
  const others = database
    .prepare(`SELECT tbl_name, rootpage FROM sqlite_schema WHERE tbl_name NOT IN (${wanted})`)
    .all()
  const { page_size: size } = database.prepare('PRAGMA page_size').get()
  database.close()
  expect(others.map(({ tbl_name }) => tbl_name)).toEqual(expect.arrayContaining(PRIVATE_TABLES))
  const shown = await user.json('show', TIDES, '--in', root)

  const bytes = fs.readFileSync(path)
  for (const { rootpage } of others) bytes.fill(0xff, (rootpage - 1) * size, rootpage * size)
  fs.writeFileSync(path, bytes)
  expect(await user.json('show', TIDES, '--in', root)).toEqual(shown)
  expect(await user.run('verify', '--in', root)).toMatchObject({ code: 0 })
})

async function firstFiles(root) {
  const history = await openIn(opencode, root, 'ses_d482e2187')
  const { graph } = history
  return (await snapshotOf(history, graph.nodes[0].id, 'before')).files
}

test('of the project’s repository, only objects are opened', async ({ skip }) => {
  const root = unpack('opencode-messy')
  const git = join(root, 'app/.git')
  for (const name of ['config', 'HEAD', 'index', 'hooks/post-checkout', 'objects/info/alternates', 'objects/notes'])
    write(join(git, name), 'private')
  for (const path of filesIn(git)) fs.utimesSync(path, 0, 1)
  const files = await firstFiles(root)
  expect(String(await files.find(({ path }) => path === 'docs/b.md').read())).toBe('old\n')
  const opened = filesIn(git).flatMap((path) => (fs.statSync(path).atimeMs > 0 ? slashed(relative(git, path)) : []))
  skip(opened.length === 0, 'the temporary folder keeps no access times')
  expect(opened.filter((path) => !/^objects\/([0-9a-f]{2}\/[0-9a-f]{38}|pack\/.+\.(idx|pack))$/.test(path))).toEqual([])
})

test('a borrowed object that does not match its hash is refused', async () => {
  const root = unpack('opencode-messy')
  const readme = async () => (await firstFiles(root)).find(({ path }) => path === 'docs/b.md')
  const { version } = await readme()
  const app = join(root, 'app')
  const packs = join(root, 'packs')
  fs.renameSync(join(app, '.git/objects/pack'), packs)
  const pack = fs.readFileSync(filesIn(packs).find((file) => file.endsWith('.pack')))
  execFileSync('sh', ['-c', 'git init -q && git unpack-objects -q'], { cwd: app, env: isolatedEnv(root), input: pack })
  const path = join(app, '.git/objects', version.slice(0, 2), version.slice(2))
  fs.rmSync(path)
  write(path, deflateSync('blob 4\0new\n'))
  await expect((await readme()).read()).rejects.toThrow(version)
})
