import { createPatch } from 'diff'
import { expect, test } from 'vitest'
import { openIn } from '../../../testing/fixtures.ts'
import { snapshotOf, statesAt } from '../../../testing/states.ts'
import { pi } from '../index.ts'
import { header, homeOf, prompt, reply, said, step } from '../testing/sessions.ts'

const open = (...records) => openIn(pi, homeOf(records))
const write = (content, text = 'ok') => ['write', { path: '@a', content }, text]
const read = (text, range) => ['read', { path: 'a', ...range }, text]
const bash = (command) => ['bash', { command }, '(no output)']
const edit = (oldText, newText, more = { details: { firstChangedLine: 1 } }) => [
  'edit',
  { path: 'a', edits: [{ oldText, newText }] },
  'ok',
  more,
]
const patched = (before, after) => ({
  details: { firstChangedLine: 1, patch: createPatch('a', before, after) },
  durationMs: 1,
})

test.each([
  ['a read shows the very bytes', [read('\ufeffa\r\n')], '\ufeffa\r\n'],
  ['a part does not show the file', [read('b\n', { offset: 2 })], undefined],
  ['nor does an image', [read('Read image file [image/png]')], undefined],
  ['an edit keeps a BOM and CRLF', [read('\ufeffa\r\nb\r\n'), edit('b', '$&\nc')], '\ufeffa\r\n$&\r\nc\r\n'],
  ['an edit of an unknown file leaves it unknown', [edit('a', 'b')], '?'],
  ['a loose match is taken from the patch', [write('“a”\n'), edit('"a"', 'b', patched('“a”\n', 'b\n'))], 'b\n'],
  ['a loose match without a patch is unknown', [write('“a”\n'), edit('"a"', 'b')], '?'],
  ['a patch that does not fit is unknown', [write('a\n'), edit('x', 'y', patched('x\n', 'y\n'))], '?'],
  ['a call without a result may have run', [write('a'), ['write', { path: 'a', content: 'b' }]], '?'],
  ['cat shows the file', [['bash', { command: 'cat a' }, 'a\r\n']], 'a\r\n'],
  ['but not if it was cut', [['bash', { command: 'cat a' }, 'a\n', { details: { truncation: {} } }]], undefined],
  ['nor if it printed nothing', [bash('cat a')], undefined],
  ['a command casts doubt', [write('a'), bash('sed -i s/a/b/ a')], '~a'],
])('%s', async (_, calls, state) => {
  const history = await open(
    header(),
    prompt('p'),
    ...calls.map((each, place) => step(`s${place}`, each)),
    reply('end'),
  )
  expect((await statesAt(history, 'end')).a).toBe(state)
})

test('a read beside a command that writes the file shows nothing', async () => {
  const history = await open(header(), prompt('p'), step('s', bash('echo b >> a'), read('a')))
  expect(await statesAt(history, 's')).toEqual({ a: '?' })
})

test('the disk does not go back with the conversation', async () => {
  const left = [prompt('p2'), ...step('s2', write('left behind'))]
  const history = await open(header(), prompt('p1'), step('s1', write('a')), left, {
    ...reply('end'),
    parentId: 's1-0',
  })
  expect(await statesAt(history, 'end')).toEqual({ a: 'left behind' })
})

test('a fork to another folder knows nothing from the calls that it copied', async () => {
  const system = (id, cwd) => said(id, 'system', { sections: { cwd: `<cwd>\n${cwd}\n</cwd>` } })
  const copies = [system('y1', '/home/dev/shop'), prompt('p'), ...step('s', write('a'))]
  const forkedTo = async (cwd) =>
    statesAt(await open(header({ cwd, parentSession: '/gone.jsonl' }), copies, system('y2', cwd), reply('end')), 'end')
  expect([await forkedTo('/home/dev/shop'), await forkedTo('/home/dev/copy')]).toEqual([{ a: '~a' }, {}])
})

test('versions treat mixed endings differently, so an edit of them says what it assumes', async () => {
  const history = await open(header(), prompt('p'), step('w', write('a\r\nb\nc\r\n')), step('s', edit('b', 'x')))
  const [file] = (await snapshotOf(history, 's', 'after')).files
  expect(file.readLike(null).note).toContain('mixed line endings')
})

test('cat beside a command that writes the file shows nothing', async () => {
  const cat = ['bash', { command: 'cat a' }, 'a']
  expect(await statesAt(await open(header(), prompt('p'), step('s', bash('echo b >> a'), cat)), 's')).toEqual({
    a: '?',
  })
})
