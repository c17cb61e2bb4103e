import fs from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { sha256 } from '../io/files.ts'
import { collectGarbage } from '../keep/garbage-collection.ts'
import { newEngine } from '../testing/engine.ts'
import { makeFifo } from '../testing/system.ts'
import { setLimits } from './expiry.ts'
import { readRecording } from './recordings.ts'
import { allRecordings } from './roots.ts'
import { recordedSession } from './testing/sessions.ts'
import { later, snapshot } from './testing/snapshots.ts'

test('git’s ignore rules hold without git, and nothing is written in the project', async () => {
  const session = recordedSession({
    '.gitignore': '\ufeffbuild/\r\n*.log\r\n',
    '.git/info/exclude': 'notes\n',
    'build/out': 'x',
    notes: 'mine',
    'a.log': 'small',
    'big.log': 'x'.repeat(1_000_001),
    'sub/.gitignore': '!kept.log',
    'sub/kept.log': 'kept',
    'tree/.git': 'gitdir: ../.git/worktrees/tree',
  })
  makeFifo(join(session.root, 'pipe'))
  const before = fs.readdirSync(session.root, { recursive: true })
  expect(await snapshot(session)).toEqual({
    '.git': 'folder left out: git',
    '.gitignore': expect.any(String),
    'a.log': 'ignored: small',
    'big.log': 'file left out: private',
    build: 'folder left out: ignored',
    notes: 'ignored: mine',
    'sub/.gitignore': 'file: !kept.log',
    'sub/kept.log': 'file: kept',
    tree: 'folder left out: foreign',
  })
  expect(fs.readdirSync(session.root, { recursive: true })).toEqual(before)
})

test('an edit of the same size is caught, at once or with its time put back', async () => {
  const session = recordedSession({ 'deep/file': '000' })
  for (const text of ['111', '222', '333']) {
    fs.writeFileSync(join(session.root, 'deep/file'), text)
    expect(await snapshot(session)).toEqual({ 'deep/file': `file: ${text}` })
  }
  using _ = later(10_000)
  await snapshot(session)
  session.byHand('cp -p deep/file ../was && printf 444 > deep/file && touch -r ../was deep/file')
  expect(await snapshot(session)).toEqual({ 'deep/file': 'file: 444' })
})

test('a scan that uses the cache gives the same result as a fresh one', async () => {
  const session = recordedSession({ 'a/b/c': '1', 'a/d': '2', e: '3' })
  using _ = later(10_000)
  const commands = [
    'mv a/b a/z',
    'rm e; mkdir e; echo 4 > e/f',
    'echo z/ > a/.gitignore',
    'rm a/.gitignore',
    'rm -r a; ln -s e a',
  ]
  for (const command of commands) {
    await snapshot(session)
    session.byHand(command)
    const remembering = await snapshot(session)
    fs.rmSync(join(session.recorder.vault.folder, 'scans'), { recursive: true })
    expect(remembering).toEqual(await snapshot(session))
  }
})

test('files that change or vanish as they are read are taken as they then are', async () => {
  const session = recordedSession({ a: 'short', b: 'b', c: 'c' })
  const { readSync } = fs
  vi.spyOn(fs, 'readSync').mockImplementation((fd, ...rest) => {
    const length = readSync(fd, ...rest)
    if (rest[0].toString().startsWith('short')) session.byHand('printf longer > a; rm b')
    return length
  })
  expect(await snapshot(session).finally(() => vi.restoreAllMocks())).toEqual({ a: 'file: longer', c: 'file: c' })
})

test('a snapshot that runs out of time is a gap, and the next one continues it', async () => {
  const session = recordedSession({ a: 'a' })
  const mark = { event: 'prompt', source: 'claude-code', session: 's', root: session.root }
  expect(await session.recorder.record(mark, 0)).toMatchObject({ isUnfinished: true })
  expect(readRecording(allRecordings(session.recorder.vault)[0]).entries[0].gap).toMatch(/background/)
  await session.recorder.prepare(session.root)
  expect(session.recorder.vault.objects.has(sha256('a'))).toBe(true)
})

test('the home folder, a disk’s root and a huge tree are declined', async () => {
  const { recorder, host, root, byHand } = recordedSession({})
  const gapAt = async (at) =>
    (await recorder.record({ event: 'prompt', source: 's', session: 's', root: at }, Infinity)).gap
  byHand('for n in $(seq 210); do truncate -s 10000000 $n; done')
  expect(await gapAt(host.home)).toMatch(/home folder/)
  expect(await gapAt('/')).toMatch(/root of a disk/)
  expect(await gapAt(root)).toMatch(/more than 250,000 files and folders or 2/)
  expect(recorder.vault.objects.looseHashes()).toEqual([])
})

test('recordings are deleted when old or too large, oldest first, but that of a kept history stays', async () => {
  const first = recordedSession({})
  const { vault } = first.recorder
  for (const id of ['kept', 'old', 'new']) {
    const session = recordedSession({ file: `${id} content` }, { folder: dirname(first.root), id })
    await session.prompt('turn')
    if (id !== 'kept') continue
    const path = session.finish()
    await (await newEngine(session.host, undefined, session.state).keeping()).keep(undefined, [path])
  }
  const held = () => ['kept', 'old', 'new'].filter((id) => vault.objects.has(sha256(`${id} content`)))
  await collectGarbage(vault)
  expect(held()).toEqual(['kept', 'old', 'new'])
  setLimits(vault, { gigabytes: 1e-9 })
  await collectGarbage(vault)
  expect(held()).toEqual(['kept', 'new'])
  using _ = later(31 * 86_400_000)
  await collectGarbage(vault)
  expect(allRecordings(vault).map((path) => readRecording(path).entries[0].session)).toEqual(['kept'])
})
