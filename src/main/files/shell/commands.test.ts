// What a history knows of its files around shell commands, from the commands' text to the resolved states.
import { expect, test } from 'vitest'
import { asItWas } from '../../restore/plan/wanted.ts'
import { assemble } from '../assembly/assembler.ts'
import { MISMATCH } from '../edit.ts'
import { FileResolver } from '../file-resolver.ts'
import { decode } from '../text-form.ts'
import { shellEffects } from './effects.ts'

const NOW = { events: [] }
const run = (command) => ({ label: command, isCommand: true, events: shellEffects({ command, cwd: '/p', output: '' }) })
const contentOf = (name, text) => ({ type: 'content', path: `/p/${name}`, content: () => decode(Buffer.from(text)) })
const read = (name, text) => ({ events: [contentOf(name, text)] })
const backup = (name, text, mode) => ({
  events: [{ ...contentOf(name, text), recorded: { name: `${name} ${mode}`, mode: () => mode } }],
})

function edit(name, from, to) {
  const replacing = (a, b) => (text) => (text.includes(a) ? text.replace(a, b) : MISMATCH)
  const both = { forward: replacing(from, to), backward: replacing(to, from) }
  return { events: [{ type: 'change', path: `/p/${name}`, edit: () => both }] }
}

/** Each call is a step of its own. */
async function snapshotAtNow(calls) {
  const batches = calls.flatMap(({ label = 'call', isCommand, events }, index) => {
    const by = { record: String(index), label, actor: 'agent', isCommand }
    return [
      { by, startsStep: true },
      { by, startsStep: false, events, run: { overlaps: 0 } },
    ]
  })
  const { log } = await assemble({ transcripts: [{ id: 'agent', batches, spawns: [] }] })
  const { after } = log.spanOf('agent', [String(calls.indexOf(NOW))])
  return (await new FileResolver(log, '/p').at(after)) ?? { files: [], unknown: [] }
}

/** Each file as its text, `~text` where that is in doubt, null where it is absent, or `?`. */
async function statesOf(calls) {
  const { files, unknown } = await snapshotAtNow(calls)
  const states = Object.fromEntries(unknown.map(({ path }) => [path, '?']))
  for (const file of files)
    states[file.path] = file.kind === 'absent' ? null : `${file.doubt ? '~' : ''}${await file.read()}`
  return states
}

test.each([
  ['a file keeps its content', [read('a.js', 'x'), run('mv a.js b.js'), NOW], { 'a.js': null, 'b.js': 'x' }],
  ['a copy has that of its source', [read('a.js', 'x'), run('cp a.js b.js'), NOW], { 'a.js': 'x', 'b.js': 'x' }],
  [
    'a doubt goes with it',
    [read('a.js', 'x'), run('npm test'), run('mv a.js b.js'), NOW],
    { 'a.js': null, 'b.js': '~x' },
  ],
  [
    'nothing is carried past sed -i',
    [read('a.js', 'x'), run('sed -i s/x/y/ a.js && mv a.js b.js'), NOW],
    { 'a.js': null, 'b.js': '?' },
  ],
  [
    'a later read shows the source',
    [NOW, run('mv a.js b.js'), edit('b.js', 'x', 'y'), read('b.js', 'y')],
    { 'a.js': 'x', 'b.js': '?' },
  ],
  [
    'it does so through two moves',
    [NOW, run('mv a.js b.js'), run('mv b.js c.js'), read('c.js', 'x')],
    { 'a.js': 'x', 'b.js': '?', 'c.js': '?' },
  ],
  [
    'a later read shows the source of a copy',
    [run('cp a.js b.js'), NOW, read('b.js', 'x')],
    { 'a.js': 'x', 'b.js': 'x' },
  ],
  [
    'but not past sed -i',
    [NOW, run('mv a.js b.js'), run('sed -i s/x/y/ b.js'), read('b.js', 'y')],
    { 'a.js': '?', 'b.js': '?' },
  ],
  [
    'a file can be moved back',
    [read('a.js', 'x'), run('mv a.js b.js'), run('mv b.js a.js'), NOW],
    { 'a.js': 'x', 'b.js': null },
  ],
  [
    'a folder takes every known file',
    [read('lib/a', 'x'), read('lib/d/b', 'y'), run('mv lib shared'), NOW, read('shared/a', 'x')],
    { 'lib/a': null, 'lib/d/b': null, 'shared/a': 'x', 'shared/d/b': 'y' },
  ],
  [
    'and those that are found there next',
    [read('lib/a', 'x'), NOW, run('mv lib shared'), read('shared/a', 'x'), read('shared/b', 'y')],
    { 'lib/a': 'x', 'lib/b': 'y', 'shared/a': '?', 'shared/b': '?' },
  ],
  [
    'a folder goes into one that exists',
    [read('lib/a', 'x'), read('src/b', 'y'), run('mv lib src'), NOW],
    { 'lib/a': null, 'src/b': 'y', 'src/lib/a': 'x' },
  ],
  [
    'without evidence, its new place is not guessed',
    [read('lib/a', 'x'), run('mv lib shared'), NOW],
    { 'lib/a': null },
  ],
  ['nor is that of a file', [read('b.txt', 'x'), run('mv b.txt conf.d'), NOW], { 'b.txt': null }],
  [
    'a later read shows the target to be a folder',
    [read('b.txt', 'x'), run('mv b.txt conf.d'), NOW, read('conf.d/c', 'y')],
    { 'b.txt': null, 'conf.d/b.txt': 'x', 'conf.d/c': 'y' },
  ],
  ['so does mkdir', [read('b', 'x'), run('mkdir -p d && mv b d'), NOW], { b: null, 'd/b': 'x' }],
  [
    'evidence outweighs the target’s name',
    [read('a.js', 'x'), read('chart.js/b', 'y'), run('mv a.js chart.js'), NOW],
    { 'a.js': null, 'chart.js/a.js': 'x', 'chart.js/b': 'y' },
  ],
  ['a known file is overwritten', [read('a', 'x'), read('b', 'y'), run('cp a b'), NOW], { a: 'x', b: 'x' }],
  [
    'a temporary name is not listed',
    [read('a.js', 'x'), run('mv a.js t.js && mv t.js b.js'), NOW],
    { 'a.js': null, 'b.js': 'x' },
  ],
  [
    'nor is one without an extension',
    [read('a', 'x'), run('mv a t && mv t b'), NOW, read('b', 'x')],
    { a: null, b: 'x' },
  ],
  ['nor one in a swap', [read('a', 'x'), read('b', 'y'), run('mv a t && mv b a && mv t b'), NOW], { a: 'y', b: '~y' }],
  ['nor one that holds output', [read('a.js', 'x'), run('sort a.js > t.js && mv t.js a.js'), NOW], { 'a.js': '~x' }],
])('moves and copies: %s', async (_, calls, expected) => {
  expect(await statesOf(calls)).toEqual(expected)
})

test.each([
  ['a rebuilt folder is not absent', [read('out/a', 'x'), run('rm -rf out && sh build.sh'), NOW], { 'out/a': '~x' }],
  [
    'another branch is unknown',
    [read('a', 'x'), run('git checkout other'), NOW, run('git checkout main'), read('a', 'x')],
    { a: '?' },
  ],
  [
    'even if the file is not read again',
    [read('a', 'x'), run('git switch other'), NOW, run('git switch main')],
    { a: '?' },
  ],
  ['a detached command outlasts a later read', [run('(sleep 9; tee a) &'), read('a', 'x'), NOW], { a: '~x' }],
  ['unless it was waited for', [run('tee a & wait'), read('a', 'x'), NOW], { a: 'x' }],
  [
    'a glob casts doubt only on what it matches',
    [read('a.js', 'x'), read('d/a.js', 'y'), run('tee *.js'), NOW],
    { 'a.js': '~x', 'd/a.js': 'y' },
  ],
])('doubt: %s', async (_, calls, expected) => {
  expect(await statesOf(calls)).toEqual(expected)
})

test.each([
  ['holds before chmod', [backup('a.sh', 'x', 0o644), NOW, run('chmod +x a.sh')], 0o644],
  ['is unknown after a glob', [backup('a.sh', 'x', 0o644), run('chmod +x *.sh'), read('a.sh', 'x'), NOW], null],
  ['is not carried back across it', [NOW, run('chmod +x *.sh'), backup('a.sh', 'x', 0o755)], null],
  ['is learned again', [backup('a.sh', 'x', 0o644), run('chmod +x a.sh'), NOW, backup('a.sh', 'x', 0o755)], 0o755],
  ['goes with a move', [backup('b.sh', 'x', 0o755), run('mv b.sh a.sh'), NOW], 0o755],
  ['does not go with a copy', [backup('b.sh', 'x', 0o755), run('cp b.sh a.sh'), NOW], null],
])('the mode %s', async (_, calls, mode) => {
  const file = (await snapshotAtNow(calls)).files.find(({ path }) => path === 'a.sh')
  expect([file.mode, file.doubt, String(await file.read())]).toEqual([mode, undefined, 'x'])
})

const twoEdits = [read('a', '1 2'), edit('a', '1', 'one'), edit('a', '2', 'two'), NOW]

test.each([
  ['one edit after a read', [read('a', '1'), edit('a', '1', 'one'), NOW], 'other', true],
  ['an edit across a script', [read('a', '1'), run('make'), edit('a', '1', 'one'), NOW], 'other', false],
  ['edits in two steps', twoEdits, 'one two, and a line by hand', false],
  ['edits that a read confirms', [...twoEdits, read('a', 'one two')], 'other', true],
  ['edits that the disk confirms', [...twoEdits, edit('a', 'one', 'three')], 'three two', true],
  ['content from before a script', [read('a', '1'), run('make'), NOW], 'other', true],
  ['content from before a command that names the file', [read('a', '1'), run('tool a'), NOW], 'other', false],
])('whether a restore in place selects %s', async (_, calls, disk, isSelected) => {
  const [file] = (await snapshotAtNow(calls)).files
  const { isOptional } = asItWas({ ...file, isUntouched: false }, true)
  expect(!(typeof isOptional === 'function' ? isOptional(Buffer.from(disk)) : isOptional)).toBe(isSelected)
})
