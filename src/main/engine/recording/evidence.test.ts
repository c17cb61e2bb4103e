import fs from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { sha256 } from '../../io/files.ts'
import { recordedSession } from '../../recorder/testing/sessions.ts'
import { newEngine } from '../../testing/engine.ts'
import { needs, slashed } from '../../testing/system.ts'
import { numbered } from '../testing/runs.ts'

async function opened(session, as) {
  const path = session.finish(as)
  const engine = newEngine(session.host, undefined, session.state)
  const history = await engine.open(path, undefined)
  const scope = (node) => (node ? { of: 'node', node } : { of: 'history' })
  const apply = async (restoring) => {
    await restoring.apply(restoring.plan.files.filter(({ selected }) => selected).map(({ path }) => path))
    return restoring.plan
  }
  return {
    engine,
    history,
    path,
    snapshots: history.files,
    changes: (node) => engine.changes(history, scope(node), false),
    restore: async (moment) => apply(await engine.planRestore(history, { moment, files: [], folder: null })),
    revert: async (node) => apply(await engine.planRevert(history, { scope: scope(node), files: [], folder: null })),
  }
}

const told = ({ files }) => files.map(({ path, change, doer }) => [path, change, doer].join(' ').trim())

test('what rm -rf took comes back, with its modes and links, and what a command made goes', async () => {
  needs('file modes and owners')
  const session = recordedSession({ 'work/draft.md': 'draft\r\n', 'work/key': Buffer.from([0, 255]), kept: 'kept' })
  session.byHand('chmod 600 work/key && ln -s draft.md work/link')
  await session.prompt('clean')
  await session.bash('wipe', 'rm -rf work && echo new > made')
  const { changes, restore, snapshots } = await opened(session)
  expect(told(await changes('wipe'))).toEqual([
    'made added',
    'work/draft.md deleted',
    'work/key deleted',
    'work/link deleted',
  ])
  expect(await snapshots.coverage()).toEqual({ snapshots: 3, isByTime: false, gaps: [], skipped: [], isShared: false })

  session.byHand('echo mine > later')
  await restore('clean')
  expect(['work/draft.md', 'made', 'later'].map(session.onDisk)).toEqual(['draft\r\n', null, 'mine\n'])
  expect(fs.readFileSync(join(session.root, 'work/key'))).toEqual(Buffer.from([0, 255]))
  expect(fs.statSync(join(session.root, 'work/key')).mode & 0o777).toBe(0o600)
  expect(fs.readlinkSync(join(session.root, 'work/link'))).toBe('draft.md')
})

test('a change between calls is outside them, and a revert of the turn leaves it alone', async () => {
  const session = recordedSession({ shared: numbered(30), mine: 'old\n' })
  await session.prompt('turn')
  await session.bash('first', "sed -i 's/^line 2$/agent/' shared")
  session.byHand("sed -i 's/^line 15$/person/' shared && echo new > mine")
  await session.bash('second', "sed -i 's/^line 28$/agent/' shared")
  await session.say('done')
  const { changes, revert } = await opened(session)
  expect(told(await changes('turn'))).toEqual(['shared modified both', 'mine modified outside'])
  expect((await changes('turn')).files[0]).toMatchObject({ added: 2, removed: 2 })
  expect(told(await changes('second'))).toEqual(['shared modified'])
  await revert('turn')
  expect(['shared', 'mine'].map(session.onDisk)).toEqual([numbered(30).replace('line 15', 'person'), 'new\n'])
})

test('an edit that a person undid is not counted', async () => {
  const session = recordedSession({ file: numbered(30) })
  await session.prompt('turn')
  await session.bash('first', "sed -i 's/^line 2$/agent/' file")
  session.byHand("sed -i 's/^agent$/line 2/' file")
  await session.bash('second', "sed -i 's/^line 28$/agent/' file")
  await session.say('done')
  const { changes } = await opened(session)
  expect((await changes('turn')).files).toMatchObject([{ added: 1, removed: 1 }])
})

test('a change while two agents have calls running may be either’s', async () => {
  const session = recordedSession({})
  const other = recordedSession({}, { folder: dirname(session.root), id: 'other' })
  await session.prompt('turn')
  await session.bash('alone', 'touch a')
  await session.bash('both', 'sh -c ./tests || true', { during: () => other.bash('theirs', 'touch b') })
  const { changes, snapshots } = await opened(session)
  expect(told(await changes())).toEqual(['a added', 'b added either'])
  expect((await snapshots.coverage()).isShared).toBe(true)
})

test('a call without a snapshot is a gap, and no neighbour is offered as true for it', async () => {
  const session = recordedSession({ file: 'one\n', 'go.sh': 'echo more >> file' })
  await session.prompt('turn')
  await session.bash('idle', 'sh -c true', { hooks: [] })
  await session.bash('missed', 'sh go.sh', { hooks: ['before'] })
  await session.bash('also', 'sh go.sh', { hooks: [] })
  await session.bash('last', 'sh go.sh')
  const { snapshots, changes } = await opened(session)
  expect((await snapshots.coverage()).gaps.map(({ node }) => node)).toEqual(['missed-result', 'also-result'])
  const fileAt = async (node) => (await snapshots.at([node, 'after'], 'file')).files[0]
  expect((await fileAt('missed')).doubt.isLikely).toBe(true)
  expect((await fileAt('last')).doubt).toBeUndefined()
  expect(told(await changes('turn'))).toEqual(['file modified both'])
})

test('an ignored file is restored, but its content reaches no patch or export', async () => {
  const session = recordedSession({ '.gitignore': '.env\n', '.env': 'plain words here\n' })
  await session.prompt('turn')
  await session.bash('spoil', 'sed -i s/plain/other/ .env')
  const { engine, history, changes, restore } = await opened(session)
  const { patch, notes } = await changes()
  expect([patch.toString(), notes]).toEqual(['', [expect.stringMatching(/^.env is left out.*ignored/)]])
  for (const format of ['md', 'html', 'json']) {
    let text = ''
    await engine.exportToWriter(history, { format, branch: null, maskSecrets: false }, (part) => {
      text += part
    })
    expect(text).toContain('.env')
    expect(text).not.toContain('words here')
  }
  await restore('turn')
  expect(session.onDisk('.env')).toBe('plain words here\n')
})

test('what was not recorded is named, and a restore never deletes it', async () => {
  const session = recordedSession({
    'out/a': 'a',
    '../make.sh': 'truncate -s 11M big && echo out/ > .gitignore && echo b > out/b',
  })
  await session.prompt('turn')
  await session.bash('make', 'sh ../make.sh')
  const { changes, restore } = await opened(session)
  const { files } = await changes()
  expect(files.map(({ path, missing }) => [path, missing])).toEqual([
    ['.gitignore', undefined],
    ['big', expect.stringContaining('over 10 MB')],
  ])
  await restore('turn')
  expect(slashed(fs.readdirSync(session.root, { recursive: true })).sort()).toEqual(['big', 'out', 'out/a', 'out/b'])
})

test('a fork has the snapshots of the calls that it copies', async () => {
  const session = recordedSession({ file: 'one\n' })
  await session.prompt('turn')
  await session.bash('wipe', 'rm file')
  const { changes } = await opened(session, '99999999-2222-4333-8444-555555555555')
  expect((await changes()).patch.toString()).toContain('-one')
})

test('a flipped byte is refused by name, and verify finds it', async () => {
  const session = recordedSession({ file: 'precious\n' })
  await session.prompt('turn')
  await session.bash('wipe', 'rm file')
  const hash = sha256('precious\n')
  const object = session.recorder.vault.objects.loosePath(hash)
  const bytes = fs.readFileSync(object)
  bytes[bytes.length - 2] ^= 1
  fs.writeFileSync(object, bytes)
  const { engine, history, path } = await opened(session)
  const { plan } = await engine.planRestore(history, { moment: 'turn', files: [], folder: null })
  expect(plan.files[0].refusal).toContain(`${hash} is damaged`)
  for (const name of [path, undefined])
    expect((await engine.verify(name, undefined, async () => {})).damage[0].message).toContain(hash)
})
