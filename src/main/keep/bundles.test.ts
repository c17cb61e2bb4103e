import fs from 'node:fs'
import { join } from 'node:path'
import { zstdCompressSync } from 'node:zlib'
import { expect, test } from 'vitest'
import { put, SESSION } from '../codecs/claude-code/testing/transcripts.ts'
import { newRun } from '../engine/testing/runs.ts'
import { sha256 } from '../io/files.ts'
import { recordedSession } from '../recorder/testing/sessions.ts'
import { scratchFolder } from '../testing/environment.ts'
import { readBundle, writeBundle } from '../vault/copies/bundle.ts'
import { newKeeper, turn, turns } from './testing/keepers.ts'

const KEY = `ghp_${'q7Wz'.repeat(9)}`

async function bundleOf(records) {
  const sender = newKeeper()
  sender.write(records)
  const path = join(scratchFolder(), 'sent.backtrail')
  await (await (await sender.engine().keeping()).prepareBundle(SESSION, undefined)).saveAs(path)
  return path
}

test('a bundle takes recordings and notes along, but no ignored file, and says that it is not masked', async () => {
  const sender = newKeeper()
  const receiver = newKeeper()
  const files = { '.gitignore': '.env\n', '.env': 'WORD=open-sesame\n', 'plan.md': `key ${KEY}\r\n` }
  const session = recordedSession(files, { folder: sender.folder })
  await session.prompt('ask')
  await session.bash('wipe', 'rm plan.md .env')
  await session.say('done')
  session.finish()
  await sender.run('note', SESSION, 'Look at the rm', '--name', 'The wipe', '--star')
  await sender.run('bookmark', SESSION, 'wipe', 'here')
  const path = join(receiver.folder, 'sent.backtrail')
  expect((await sender.onTerminal('n\n', 'export', SESSION, '-o', path)).out).toMatch(
    /not masked in a bundle. Backtrail found 1 secret.*Write it\?/s,
  )
  expect(fs.existsSync(path)).toBe(false)
  expect((await sender.run('export', SESSION, '--format', 'bundle', '-o', path)).err).toContain('found 1 secret')
  fs.rmSync(sender.folder, { recursive: true })

  const cat = (name, ...flags) => receiver.run('cat', SESSION, 'wipe', name, '--before', ...flags)
  expect((await cat('plan.md', '--in', path)).out).toBe(files['plan.md'])
  expect(await cat('.env', '--in', path)).toMatchObject({ code: 1, out: '' })
  const notes = { title: 'The wipe', note: 'Look at the rm', bookmarks: [{ node: 'wipe', text: 'here' }] }
  const [entry] = await receiver.list([path])
  expect([entry, entry.starred]).toMatchObject([{ ...notes, bundle: path }, undefined])
  await receiver.keep(SESSION, [path])
  fs.rmSync(path)
  expect(await receiver.list()).toMatchObject([{ ...notes, kept: true }])
  expect((await cat('plan.md')).out).toBe(files['plan.md'])
  expect((await receiver.run('put-back', SESSION, '--yes')).err).toContain('another computer')
})

test('a bundle holds none of the targets that were saved before a call', async () => {
  const sender = newKeeper()
  const files = { '.gitignore': 'data\n*.db', 'data/a': 'marlin', '../notes': 'tuna', 'big.db': 'cod'.repeat(4e5) }
  const session = recordedSession(files, { folder: sender.folder })
  await session.prompt('ask')
  await session.bash('wipe', 'cat ../notes > copy; rm -r data/a ../notes big.db')
  session.finish()
  const path = join(sender.folder, 'sent.backtrail')
  expect(await sender.run('export', SESSION, '-o', path, '--yes')).toMatchObject({ code: 0 })
  const receiver = newKeeper()
  expect(await receiver.run('show', SESSION, '--in', path)).toMatchObject({ code: 0 })
  for (const name of ['data/a', join(sender.folder, 'notes'), 'big.db']) {
    expect(await sender.run('cat', SESSION, 'wipe', name, '--before')).toMatchObject({ code: 0 })
    expect(await receiver.run('cat', SESSION, 'wipe', name, '--before', '--in', path)).toMatchObject({
      code: 1,
      out: '',
    })
  }
  expect((await sender.run('changes', SESSION)).out).not.toMatch(/marlin|tuna|codcod/)
})

test('a bundle, and a kept copy of it, writes only into a chosen folder', async () => {
  const sender = newKeeper()
  const receiver = newKeeper()
  const run = newRun({ 'app.js': 'one\n', '../far': 'one\n' }, { folder: sender.folder })
  run.prompt('ask')
  run.edit('near', 'app.js', 'one', 'two')
  run.edit('far', '../far', 'one', 'two')
  const path = join(receiver.folder, 'sent.backtrail')
  await sender.run('export', SESSION, '--in', run.finish().path, '-o', path, '--yes')
  await receiver.keep(SESSION, [path])
  for (const command of ['restore', 'revert'])
    for (const source of [['--in', path], []])
      expect(await receiver.run(command, SESSION, 'ask', '--yes', ...source)).toMatchObject({
        code: 1,
        err: expect.stringMatching(/came in a bundle.*--to DIR/),
      })

  const chosen = scratchFolder()
  const far = join(sender.folder, 'far')
  await receiver.run('restore', SESSION, 'ask', 'app.js', far, '--in', path, '--to', chosen, '--yes')
  for (const name of ['app.js', join('outside-project', far)])
    expect(fs.readFileSync(join(chosen, name), 'utf8')).toBe('one\n')
  expect(['app.js', '../far'].map(run.onDisk)).toEqual(['two\n', 'two\n'])
})

test('a bundle never replaces the user’s own history of the same id', async () => {
  const user = newKeeper()
  user.write(turns(2))
  await user.keep()
  await user.keep(SESSION, [await bundleOf([...turn(50, 'forged'), ...turn(51, 'forged'), ...turn(52, 'forged')])])
  user.deleteStore()
  expect(await user.nodes()).toEqual(turns(2).map(({ uuid }) => uuid))
})

test('a truncated, changed or converted bundle is refused by name, and never gives other content', async () => {
  const path = await bundleOf(turns(3))
  const whole = fs.readFileSync(path)
  const user = newKeeper()
  const outcomeOf = async (bytes) => {
    const damaged = put(join(scratchFolder(), 'damaged.backtrail'), bytes)
    const engine = user.engine()
    const read = async ({ tree }) => [tree.nodes, await tree.history.body('say-2')]
    return engine
      .open(SESSION, [damaged])
      .then(read, ({ message }) => message.replace(damaged, 'IT'))
      .finally(() => engine.close())
  }
  const expected = await outcomeOf(whole)
  expect(expected[0]).toHaveLength(6)
  for (let at = 0; at < whole.length; at += 23) {
    expect(await outcomeOf(whole.subarray(0, at))).toContain('IT')
    const outcome = await outcomeOf(whole.with(at, whole[at] ^ 1))
    if (typeof outcome === 'string') expect(outcome).toContain('IT')
    else expect(outcome).toEqual(expected)
  }
  expect(await outcomeOf(Buffer.from(whole.toString('latin1').replaceAll('\n', '\r\n'), 'latin1'))).toContain(
    'line endings',
  )
  expect(await outcomeOf(whole.with(17, 0x32))).toContain('newer version')
})

test.each([
  ['a path that climbs out', { path: '/a/../../etc/passwd' }, 'not allowed'],
  ['a path that climbs out on Windows', { path: '/a\\..\\b' }, 'not allowed'],
  ['a bundle within it', { path: '/a.backtrail/@bundle/b' }, 'not allowed'],
  ['a mode that is no number', { mode: 'rwx' }, 'not allowed'],
  ['one chunk repeated without end', { chunks: Array(50_000).fill([sha256(''), 1 << 20]) }, 'unpacks to over'],
])('a bundle with %s is neither written nor read', async (_, change, why) => {
  const { manifest } = readBundle(await bundleOf(turns(1)))
  const forged = { ...manifest, files: [{ ...manifest.files[0], ...change }] }
  await expect(
    writeBundle(
      async () => undefined,
      async () => forged,
    ),
  ).rejects.toThrow(why)

  const heading = Buffer.from('backtrail bundle 1\n')
  const index = JSON.stringify({ manifest: forged, frames: {} })
  const trailer = Buffer.from(heading.length.toString(16).padStart(12, '0') + sha256(index), 'hex')
  const path = put(
    join(scratchFolder(), 'forged.backtrail'),
    Buffer.concat([heading, zstdCompressSync(index), trailer]),
  )
  await expect(newKeeper().list([path])).rejects.toThrow(why)
})
