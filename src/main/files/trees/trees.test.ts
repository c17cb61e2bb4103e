// Tests with trees that real git wrote from a real folder.
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { HistoryTree } from '../../history/tree.ts'
import { alternatesOf, ShadowObjects } from '../../storage/git/shadow.ts'
import { putLoose, treeOf, wrap } from '../../storage/git/testing/objects.ts'
import { scratchFolder } from '../../testing/environment.ts'
import { needs, runInShell, slashed } from '../../testing/system.ts'
import { DerivedFiles } from '../derived-files.ts'
import { MISMATCH } from '../edit.ts'
import { EventLog } from '../event-log.ts'
import { gitOpener } from '../git/opening.ts'
import { pairUp } from '../pairs.ts'
import { shellEffects } from '../shell/effects.ts'
import { writtenContent } from '../text-form.ts'
import { GitTrees } from './git-trees.ts'

function newRun(files, { within } = {}) {
  const home = scratchFolder()
  // Events spell their paths with slashes on every system.
  const project = slashed(join(home, 'project'))
  const git = (...args) =>
    execFileSync('git', ['--git-dir', join(home, 'repo.git'), '--work-tree', project, ...args], {
      cwd: project,
      stdio: 'pipe',
    })
      .toString()
      .trim()
  const write = (path, text) => {
    fs.mkdirSync(dirname(join(project, path)), { recursive: true })
    fs.writeFileSync(join(project, path), text)
  }
  for (const [path, text] of Object.entries(files)) write(path, text)
  git('init')
  const tree = () => {
    fs.rmSync(join(home, 'repo.git/index'), { force: true })
    git('add', '-A')
    return git('write-tree')
  }
  const steps = []
  const step = (id, act, events, isKilled) => {
    const before = tree()
    act()
    steps.push({ id, before, events, after: isKilled ? undefined : tree() })
    return steps.at(-1)
  }
  const path = (name) => `${project}/${name}`
  const opened = []
  return {
    home,
    git,
    steps,
    opened,
    shell: (id, command, isKilled) =>
      step(
        id,
        () => runInShell(command, project),
        shellEffects({ command, cwd: project, output: isKilled ? null : '' }),
        isKilled,
      ),
    write: (id, name, text) =>
      step(id, () => write(name, text), [
        { type: 'change', path: path(name) },
        { type: 'content', path: path(name), content: () => writtenContent(text) },
      ]),
    edit(id, name, from, to, isKilled) {
      const swap = (a, b) => (text) => (text.includes(a) ? text.replace(a, b) : MISMATCH)
      const edit = () => ({ forward: swap(from, to), backward: swap(to, from) })
      const act = () => write(name, fs.readFileSync(path(name), 'utf8').replace(from, to))
      return step(id, act, [{ type: 'change', path: path(name), edit }], isKilled)
    },
    drop(name) {
      const oid = git('rev-parse', name)
      fs.rmSync(join(home, 'repo.git/objects', oid.slice(0, 2), oid.slice(2)))
    },
    snapshots() {
      const objects = new ShadowObjects(home, ['repo.git'], alternatesOf(home, 'repo.git'))
      const read = objects.read.bind(objects)
      objects.read = (oid, type) => opened.push(type) && read(oid, type)
      const store = new GitTrees(objects)
      const log = new EventLog()
      const seen = (hash) =>
        hash ? [{ type: 'tree', path: project, hash, store, within: within && path(within) }] : []
      for (const { id, before, after, events = [] } of steps) {
        const by = { record: id, label: id, actor: 'a' }
        log.add({ by, startsStep: true, initialEvents: seen(before), events: [...events, ...seen(after)] })
      }
      const share = { log, actor: 'a', family: new Set(['a']) }
      const tree = new HistoryTree({ graph: { nodes: [] } })
      return new DerivedFiles(
        tree,
        'derived',
        { caveat: '', root: project, load: async () => share },
        gitOpener({ tree }, null),
      )
    },
  }
}

/** Each file's text, with `?` after one in doubt. Null is absent. */
async function shown(run, id, side = 'after') {
  const { files, unknown } = await run.snapshots().at([id, side])
  const all = Object.fromEntries(unknown.map(({ path }) => [path, 'unknown']))
  for (const { path, kind, read, doubt } of files)
    all[path] = kind === 'absent' ? null : `${await read()}${doubt ? '?' : ''}`
  return all
}

async function changes(run, id) {
  const snapshots = run.snapshots()
  const pairs = await pairUp(await snapshots.at([id, 'before']), await snapshots.at([id, 'after']))
  return Object.fromEntries(pairs.flatMap(({ path, change }) => (change ? [[path, change]] : [])))
}

test('a script’s changes are recorded, with links, modes and what did not exist', async () => {
  needs('file modes and owners')
  const run = newRun({ a: '1', 'src/b': '2', 'src/deep/c': '3' })
  run.shell('s', 'sh -c "$(echo rm -r src/deep)"; printf 4 > src/deep; ln -s a link; chmod +x a')
  expect(await shown(run, 's', 'before')).toEqual({
    a: '1',
    'src/b': '2',
    'src/deep/c': '3',
    'src/deep': null,
    link: null,
  })
  expect(await changes(run, 's')).toEqual({
    a: 'modified',
    link: 'added',
    'src/deep': 'added',
    'src/deep/c': 'deleted',
  })
  expect((await run.snapshots().at(['s', 'after'], 'link')).files).toMatchObject([
    { kind: 'symlink', origin: 'recorded' },
  ])
})

test('a question costs the folders that differ, and reads no file', async () => {
  const run = newRun(Object.fromEntries(Array.from({ length: 50 }, (_, at) => [`d${at}/f`, `${at}`])))
  for (const at of [1, 2, 3]) run.shell(`s${at}`, `echo new >> d${at}/f`)
  const snapshots = run.snapshots()
  expect((await snapshots.changes(['s2', 'before'], ['s2', 'after'])).files).toMatchObject([{ path: 'd2/f' }])
  expect((await snapshots.at(['s2', 'after'], 'd2/f')).files).toHaveLength(1)
  // Four roots, and three folders before and after.
  expect(run.opened).toEqual(new Array(10).fill('tree'))
})

test('after a step that has no tree, edits are carried and the rest is last seen', async () => {
  const run = newRun({ a: 'one\n', b: 'two\n' })
  run.edit('e', 'a', 'one', 'uno', true)
  expect(await shown(run, 'e')).toEqual({ a: 'uno\n', b: 'two\n' })
  const killed = newRun({ a: 'one\n' })
  killed.shell('s', 'sh -c "$(echo true)"', true)
  expect(await shown(killed, 's')).toEqual({ a: 'one\n?' })
})

test('where trees are pruned, a later one is carried back through the edits', async () => {
  const run = newRun({ a: 'one\n', b: 'two\n' })
  const first = run.edit('e1', 'a', 'one', 'uno')
  const second = run.edit('e2', 'a', 'uno', 'eins')
  for (const tree of [first.before, second.before]) run.drop(tree)
  expect(await shown(run, 'e1', 'before')).toEqual({ a: 'one\n', b: 'two\n' })
  expect(await changes(run, 'e1')).toEqual({ a: 'modified' })
})

test('a file that went while the trees were pruned is known to be gone', async () => {
  const run = newRun({ a: '1', b: '2' })
  run.shell('s1', 'true')
  const { after } = run.shell('s2', 'sh -c "$(echo rm b)"')
  run.shell('s3', 'printf 3 > c')
  run.drop(after)
  expect(await shown(run, 's3')).toEqual({ a: '1', b: null, c: '3' })
})

test('content that is lost is unknown, unless what is derived has its hash', async () => {
  const run = newRun({ a: 'one\r\n', b: 'two\n', c: 'three\n' })
  const { before } = run.edit('e', 'a', 'one', 'uno')
  run.shell('s', 'echo Two | sh -c "$(echo tee b)"')
  for (const name of ['a', 'b', 'c']) run.drop(`${before}:${name}`)
  expect(await shown(run, 'e', 'before')).toEqual({ a: 'one\r\n', b: 'unknown', c: 'unknown' })
  expect(await changes(run, 's')).toEqual({ b: 'modified' })
})

test('a file that comes to be ignored is not taken for deleted, nor one that is never stored for absent', async () => {
  const run = newRun({ '.gitignore': '.env\n', 'out/a': '1' })
  run.shell('s', 'echo out/ >> .gitignore')
  run.write('w', '.env', 'x')
  expect(await changes(run, 's')).toEqual({ '.gitignore': 'modified' })
  expect(await shown(run, 'w', 'before')).toMatchObject({ 'out/a': '1', '.env': 'unknown' })
  expect(await shown(run, 'w')).toMatchObject({ '.env': 'x' })
})

test('the files of a folder that becomes a repository are not taken for deleted', async () => {
  const run = newRun({ 'lib/a': '1' })
  run.shell('s', 'cd lib && git init -q && git add . && git -c user.name=a -c user.email=a@b commit -qm a')
  expect(await changes(run, 's')).toEqual({})
})

test('what git converts says so, and a filter’s output is not offered', async () => {
  const attributes = '*.bat text eol=crlf\n*.txt text\n*.bin filter=lfs\n'
  const run = newRun({ '.gitattributes': attributes, 'a.bat': 'a\r\n', 'x/b.txt': 'b\r\n', 'c.bin': 'c', d: 'd\r\n' })
  run.shell('s', 'true')
  const { files, unknown } = await run.snapshots().at(['s', 'after'])
  const like = (name, disk) => files.find(({ path }) => path === name).readLike?.(disk && Buffer.from(disk))
  expect(
    [like('a.bat', null), like('x/b.txt', 'new\r\n'), like('x/b.txt', null)].map(({ bytes, note }) => [
      `${bytes}`,
      note,
    ]),
  ).toEqual(['a\r\n', 'b\r\n', 'b\n'].map((text) => [text, expect.stringContaining('line endings')]))
  expect([like('d', null), unknown]).toMatchObject([undefined, [{ path: 'c.bin', exists: true }]])
})

test('only the part of a tree that is up to date counts', async () => {
  const run = newRun({ a: '1', 'sub/b': '2' }, { within: 'sub' })
  run.shell('s', 'true')
  expect(await shown(run, 's')).toEqual({ 'sub/b': '2' })
})

test('borrowed objects are read from where the alternates say, and only if they have their hash', async () => {
  const run = newRun({ a: '1', b: '2' })
  const { after } = run.shell('s', 'true')
  const b = run.git('rev-parse', `${after}:b`)
  putLoose(run.home, wrap('blob', 'other'), b)
  fs.renameSync(join(run.home, 'repo.git/objects'), join(run.home, 'lent'))
  fs.mkdirSync(join(run.home, 'repo.git/objects/info'), { recursive: true })
  fs.writeFileSync(join(run.home, 'repo.git/objects/info/alternates'), '# none\r\n/nowhere\r\n../../lent\r\n')
  const [first, second] = (await run.snapshots().at(['s', 'after'])).files
  expect(`${await first.read()}`).toBe('1')
  await expect(second.read()).rejects.toThrow('does not match its hash')
})

test('trees that name each other over and over are refused', async () => {
  const run = newRun({ a: '1' })
  let hash = putLoose(run.home, wrap('tree', ''))
  for (let depth = 0; depth < 4; depth++) {
    const entries = Array.from({ length: 2000 }, (_, at) => ['40000', `d${at}`, hash])
    hash = putLoose(run.home, wrap('tree', treeOf(entries)))
  }
  run.steps.push({ id: 's', before: hash, after: hash })
  await expect(run.snapshots().at(['s', 'after'])).rejects.toThrow('over the limit')
})
