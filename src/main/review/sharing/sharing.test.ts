// The rule on what leaves the machine, checked on the output of every way out.

import fs from 'node:fs'
import { join } from 'node:path'
import { inflateSync, zstdDecompressSync } from 'node:zlib'
import { describe, expect, test } from 'vitest'
import { put, SESSION } from '../../codecs/claude-code/testing/transcripts.ts'
import { edit, homeOf, ID, prompt, step } from '../../codecs/gemini/testing/sessions.ts'
import { openCodeProject } from '../../codecs/opencode/testing/sessions.ts'
import { sha256 } from '../../io/files.ts'
import { hostIn } from '../../library/testing/libraries.ts'
import { recordedSession } from '../../recorder/testing/sessions.ts'
import { workingTree } from '../../storage/git/worktree/testing/random-trees.ts'
import { newEngine } from '../../testing/engine.ts'
import { scratchFolder } from '../../testing/environment.ts'
import { removeWhenClosed } from '../../testing/system.ts'
import { readBundle } from '../../vault/copies/bundle.ts'
import { changeSetOf, listOf } from '../changes/change-set.ts'
import { withIgnoredMarked } from './marking.ts'

const SECRET = 'swordfish'
const ENV = `PAYMENTS=${SECRET}\nPORT=1\n`
const PROJECT = { 'app.js': 'listen(1)\n', 'docs/untouched.md': 'bystander\n' }
const ZSTD_MAGIC = Buffer.from('28b52ffd', 'hex')

/** The bytes, and whatever zlib stream or Zstandard frames they hold, to any depth. */
function layersOf(bytes) {
  const attempts = bytes[0] === 0x78 ? [() => inflateSync(bytes)] : []
  for (let at = bytes.indexOf(ZSTD_MAGIC); at >= 0; at = bytes.indexOf(ZSTD_MAGIC, at + 1)) {
    const frame = bytes.subarray(at)
    attempts.push(() => zstdDecompressSync(frame))
  }
  const inner = attempts.flatMap((attempt) => {
    try {
      return layersOf(attempt())
    } catch {
      return []
    }
  })
  return [bytes, ...inner]
}

const decompressed = (path) => Buffer.concat(layersOf(fs.readFileSync(path))).toString('latin1')

async function bundleOf({ engine, id, paths }, options) {
  const path = join(scratchFolder(), 'sent.backtrail')
  const { plan, saveAs } = await (await engine.keeping()).prepareBundle(id, paths, options)
  await saveAs(path)
  return { path, plan, engine: newEngine(), id, paths: [path] }
}

/** The text of every patch, export and bundle of the history, by name. */
async function outputsOf(history) {
  const { engine, id, paths } = history
  const opened = await engine.open(id, paths)
  const { nodes } = opened.tree
  const printed = async (scope) => {
    const { patch, ...rest } = await engine.changes(opened, scope, true)
    return patch + JSON.stringify(rest)
  }
  const outputs = { changes: await printed({ of: 'history' }) }
  for (const node of nodes) {
    outputs[`changes ${node.id}`] = await printed({ of: 'step', node: node.id })
    outputs[`diff ${node.id}`] = String((await engine.patchBetween(opened, nodes[0].id, node.id, true)).bytes)
  }
  for (const format of ['md', 'html', 'json']) {
    outputs[format] = ''
    await engine.exportToWriter(opened, { format, branch: null, maskSecrets: false }, async (text) => {
      outputs[format] += text
    })
  }
  outputs.bundle = decompressed((await bundleOf(history)).path)
  outputs['whole bundle'] = decompressed((await bundleOf(history, { withUnchanged: true })).path)
  return outputs
}

const holding = (outputs, word) => Object.keys(outputs).filter((name) => outputs[name].includes(word))

async function expectRuleHolds(history) {
  const outputs = await outputsOf(history)
  expect(holding(outputs, SECRET)).toEqual([])
  expect(holding(outputs, 'bystander')).toEqual(['whole bundle'])
  expect(holding(outputs, 'listen(2)')).toEqual(expect.arrayContaining(['changes', 'md', 'json', 'bundle']))
  return outputs
}

async function recorded(files, commands, { before = 'git init -q', after = 'true' } = {}) {
  const session = recordedSession({ ...PROJECT, ...files })
  session.byHand(before)
  await session.prompt('ask')
  for (const [index, command] of [...commands, 'sed -i s/1/2/ app.js'].entries())
    await session.bash(`step-${index}`, command)
  await session.say('done')
  session.finish()
  session.byHand(after)
  return { engine: newEngine(hostIn(session.host.home), undefined, session.state), id: SESSION, session }
}

const IGNORED = { '.gitignore': '.env\n', '.env': ENV }
const CHANGE = 'echo DEBUG=1 >> .env'
const COMMIT = 'git -c user.name=dev -c user.email=dev@example.com'

describe('a recording hands on nothing of', () => {
  // Rules that are added afterwards stand for those that an earlier recorder did not read.
  test.each([
    ['a short-lived backup', IGNORED, ['sed -i.bak s/PORT=1/PORT=2/ .env', 'rm .env.bak']],
    ['a copy that is edited and moved', IGNORED, ['cp .env a', 'echo X=1 >> a', 'cp a b && rm a', 'echo Y=1 >> b']],
    ['a file that is moved and edited at once', IGNORED, ['mv .env settings && echo X=1 >> settings']],
    ['an unchanged copy', { ...IGNORED, 'docs/copy': ENV }, []],
    ['a file that becomes ignored', { '.env': ENV }, [CHANGE, 'echo .env > .gitignore']],
    [
      'a file that is gone before it is ignored',
      { '.env': ENV },
      ['rm .env', 'echo .env > .gitignore', 'rm .gitignore'],
    ],
    ['a folder that is ignored for a moment', { 'keys/a': ENV }, ['echo keys/ > .gitignore', 'rm .gitignore keys/a']],
    [
      'a copy from an ignored folder',
      { '.gitignore': 'keys/\n', 'keys/deep/a': ENV },
      ['cp keys/deep/a b', 'echo X=1 >> b'],
    ],
    [
      'a file whose rule a stash hides',
      { '.gitignore': '' },
      [`echo .env > .gitignore && cp ../source .env`, `${COMMIT} stash -q`, CHANGE, 'git stash pop -q'],
      { before: `git init -q && git add . && ${COMMIT} commit -qm first && echo P=${SECRET} > ../source` },
    ],
    ['a file that is ignored now', { '.env': ENV }, [CHANGE], { after: 'echo .env > .gitignore' }],
    [
      'a file in core.excludesFile',
      { '.env': ENV },
      [CHANGE],
      { after: "echo .env > ../home/rules && git config -f ../home/.gitconfig core.excludesFile '~/rules'" },
    ],
    [
      'a file in a nested repository’s info/exclude',
      { 'inner/.env': ENV },
      ['rm inner/.env'],
      { after: 'git init -q inner && echo .env >> inner/.git/info/exclude' },
    ],
    [
      'a globally ignored file in a project that is gone',
      { '.env': ENV },
      [CHANGE],
      { after: 'mkdir -p ../home/.config/git && echo .env > ../home/.config/git/ignore && rm -rf ../project' },
    ],
  ])('%s', async (_, files, commands, options = {}) => {
    const outputs = await expectRuleHolds(await recorded(files, commands, options))
    expect(holding(outputs, sha256(ENV))).toEqual([])
  })
})

test('a file that only a person changed meanwhile counts as unchanged', async () => {
  const session = recordedSession(PROJECT)
  await session.prompt('ask')
  await session.bash('first', 'echo scratch > short-lived')
  session.byHand('echo X >> docs/untouched.md && echo bystander > diary')
  await session.bash('second', 'rm short-lived && sed -i s/1/2/ app.js')
  await session.say('done')
  session.finish()
  const engine = newEngine(hostIn(session.host.home), undefined, session.state)
  const { path } = await bundleOf({ engine, id: SESSION })
  await expectRuleHolds({ engine, id: SESSION })
  const { files } = await newEngine().open(SESSION, [path])
  expect(String(await (await files.at(['first', 'after'], 'short-lived')).files[0].read())).toBe('scratch\n')
})

test('files that only look ignored are handed on', async () => {
  const files = { '.gitignore': '*.log\n!kept.log\ndist/\n', 'empty.log': '{}\n', 'tracked.md': 'one\n' }
  const commands = [
    'echo "{}" > new.json',
    'echo negated > kept.log',
    'echo built > page.html',
    'echo two >> tracked.md',
  ]
  const after = 'mkdir dist && cp page.html dist && git add tracked.md && echo "*.md" >> .git/info/exclude'
  const { engine } = await recorded(files, commands, { after })
  const { patch, withheld } = await engine.changes(await engine.open(SESSION), { of: 'history' }, false)
  expect(withheld).toEqual([])
  expect(String(patch).match(/(?<=^\+\+\+ b\/).*/gm)).toEqual([
    'app.js',
    'kept.log',
    'new.json',
    'page.html',
    'tracked.md',
  ])
})

test('a withheld file is named, can still be read here, and is marked for the window', async () => {
  const { engine, session } = await recorded(IGNORED, [CHANGE, 'cp .env copy'])
  const opened = await engine.open(SESSION)
  const { notes } = await engine.changes(opened, { of: 'history' }, false)
  expect(notes).toEqual([
    expect.stringMatching(/^\.env is left out\. The file is git-ignored/),
    expect.stringMatching(/^copy is left out\. The file has had the same content as a git-ignored file/),
  ])
  expect(String(await (await opened.files.at('start', '.env')).files[0].read())).toBe(ENV)
  const list = await listOf(await changeSetOf(opened.files, { of: 'history' }))
  const files = await withIgnoredMarked(list.files, opened.files, session.host)
  expect(files.filter(({ isIgnored }) => isIgnored).map(({ path }) => path)).toEqual(['.env'])
})

/** The bundle opens without damage, and says why it lacks each file. */
async function expectLeftOut({ engine, id, paths }, reasons) {
  const { tree, files } = await engine.open(id, paths)
  const problems = [...tree.history.graph.problems]
  for await (const verified of tree.history.verify?.() ?? []) problems.push(...verified.problems)
  expect(problems).toEqual([])
  const { unknown } = await files.at('end')
  expect(Object.fromEntries(unknown.map(({ path, reason }) => [path, reason]))).toEqual(reasons)
}

const UNCHANGED = 'The history did not change this file, so its content was left out of the bundle.'
const WITHHELD = 'The file is git-ignored or is a copy of an ignored file, so its content was left out of the bundle.'

function openCode(files, commands) {
  const project = openCodeProject({ ...PROJECT, ...files })
  const session = project.session('ses_main')
  session.prompt('msg_ask')
  for (const [index, command] of [...commands, 'sed -i s/1/2/ app.js'].entries())
    session.step(`msg_step${index}`, project.calls.bash(command))
  session.step('msg_zdone')
  return { engine: newEngine(), id: 'ses_main', paths: [project.home], project }
}

describe.each([
  ['a recording', (commands) => recorded(IGNORED, commands), { '.env': WITHHELD }],
  ['OpenCode’s trees', async (commands) => openCode(IGNORED, commands), {}],
])('a bundle of %s', (_, historyOf, ignored) => {
  test('says what it leaves out, also once it is kept or bundled again', async () => {
    const history = await historyOf(['cp .env copy'])
    const reasons = { ...ignored, copy: WITHHELD, '.gitignore': UNCHANGED, 'docs/untouched.md': UNCHANGED }
    const first = await bundleOf(history)
    expect(first.plan).toMatchObject({ unchanged: 2, withheld: 1 + Object.keys(ignored).length })
    await expectLeftOut(first, reasons)
    await expectLeftOut(await bundleOf(first, { withUnchanged: true }), reasons)

    const whole = await bundleOf(history, { withUnchanged: true })
    await expectLeftOut(whole, { ...ignored, copy: WITHHELD })
    await expectRuleHolds(whole)

    await (await first.engine.keeping()).keep(first.id, first.paths)
    await removeWhenClosed(first.path)
    await expectLeftOut({ ...first, paths: undefined }, reasons)
  })
})

test('a kept copy holds everything, and what is made from it does not', async () => {
  const { id, paths, project } = openCode({ '.env': ENV }, [CHANGE, 'echo .env > .gitignore'])
  const state = scratchFolder()
  await (await newEngine(undefined, undefined, state).keeping()).keep(id, paths)
  for (const folder of [project.home, project.root]) await removeWhenClosed(folder)
  const engine = newEngine(undefined, undefined, state)
  const { files } = await engine.open(id)
  expect(String(await (await files.at('start', '.env')).files[0].read())).toBe(ENV)
  await expectRuleHolds({ engine, id })
})

describe('OpenCode’s trees hand on nothing of', () => {
  test.each([
    ['a backup of an earlier version', IGNORED, ['sed -i.bak s/PORT=1/PORT=2/ .env']],
    ['a copy that is edited', IGNORED, ['cp .env copy', 'echo X=1 >> copy']],
    ['a file whose rule is removed', IGNORED, ['rm .gitignore', CHANGE]],
  ])('%s', async (_, files, commands) => {
    await expectRuleHolds(openCode(files, commands))
  })

  test('a file whose rule is lost', async () => {
    const history = openCode(IGNORED, ['rm .gitignore', CHANGE])
    history.project.dropBlob(IGNORED['.gitignore'])
    await expectRuleHolds(history)
  })

  test('the diffs that OpenCode copies into its records', async () => {
    const history = openCode(IGNORED, ['cp .env copy'])
    const diffs = [
      { file: 'copy', before: '', after: ENV, status: 'added' },
      { file: 'app.js', before: 'listen(1)\n', after: 'listen(2)\n', marker: 'kept diff' },
    ]
    const { database } = history.project
    database
      .prepare("UPDATE message SET data = json_set(data, '$.summary', json(?)) WHERE id = 'msg_ask'")
      .run(JSON.stringify({ diffs }))
    database.prepare('UPDATE session SET revert = ?').run(JSON.stringify({ messageID: 'msg_zdone', diff: ENV }))
    expect((await expectRuleHolds(history)).bundle).toContain('kept diff')
  })
})

test('Gemini CLI’s checkpoints hand on only what changed and was never ignored', async () => {
  const calls = [
    edit('first', 'replace', 'app.js', 'listen(1)\n', 'listen(2)\n'),
    edit('second', 'replace', 'b.js', 'one\n', 'two\n'),
  ]
  const home = homeOf([prompt('ask'), ...calls.map((call) => step(`step-${call.id}`, call))])
  const { root, git, put: write } = workingTree()
  git('', 'init', '-qb', 'main')
  const states = [
    { ...PROJECT, 'b.js': 'one\n', '.env': ENV },
    { 'app.js': 'listen(2)\n', '.env': `${ENV}X=1\n`, '.gitignore': '.env\n' },
  ]
  for (const [index, { id, name, args }] of calls.entries()) {
    for (const [path, text] of Object.entries(states[index])) write(path, text)
    git('', 'add', '.')
    git('', ...COMMIT.split(' ').slice(1), 'commit', '-qm', 'Snapshot')
    const clientHistory = [{ parts: [{ functionCall: { id, name, args } }] }]
    const checkpoint = { commitHash: git('', 'rev-parse', 'HEAD').trim(), toolCall: { name, args }, clientHistory }
    put(join(home, `tmp/shop/checkpoints/${id}.json`), JSON.stringify(checkpoint))
  }
  // In a pack, one version of a file can be the delta base of another.
  git('', 'gc', '-q')
  fs.cpSync(root, join(home, 'history/shop'), { recursive: true })
  const history = { engine: newEngine(), id: ID, paths: [home] }
  await expectRuleHolds(history)
  const bundle = await bundleOf(history)
  expect(readBundle(bundle.path).manifest.files.filter(({ path }) => path.includes('/pack/'))).toEqual([])
  await expectLeftOut(bundle, { '.env': WITHHELD, '.gitignore': UNCHANGED, 'docs/untouched.md': UNCHANGED })
})
