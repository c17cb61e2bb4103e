import { writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { sha256 } from '../../../io/files.ts'
import { openIn } from '../../../testing/fixtures.ts'
import { statesAt } from '../../../testing/states.ts'
import { copilot } from '../index.ts'
import {
  bash,
  create,
  diffOf,
  edit,
  event,
  header,
  ofAgent,
  PROJECT,
  prompt,
  reply,
  step,
  view,
  writeSession,
} from '../testing/sessions.ts'

const turnOf = (calls) => [header(), prompt('p'), ...calls.map((call, index) => step(`s${index}`, call)), reply('end')]
const open = (events, backups) => openIn(copilot, writeSession(events, { backups }))
const patch = (text, result) => ['apply_patch', `*** Begin Patch\n${text}\n*** End Patch\n`, result]
const diffs = (...all) => ({ result: { detailedContent: all.join('\n') } })
const CUT = `${diffOf('a', 'x\n', 'y\n')}\n[Truncated — full output (60.7 KB) temporarily saved to /tmp/output.txt]`
const cutEdit = (old_str, new_str) => ['edit', { path: 'a', old_str, new_str }, diffs(CUT)]
const failed = (code, more) => ({ success: false, error: { code, message: 'Error' }, ...more })
const EMPTY = `\ndiff --git a/a b/a\n--- a/a\n+++ b/a\n@@ -1,0 +1,0 @@\n\n`

test.each([
  ['a view shows the very bytes', [view('a', '\ufeffa\r\nb')], '\ufeffa\r\nb'],
  ['line numbers are taken off', [view('a', '1. x\r\n', '1. 1. x\r\n2. ')], '1. x\r\n'],
  ['a list keeps its numbers', [view('a', '1. x\n2. y')], '1. x\n2. y'],
  [
    'an empty file shows its diff',
    [['view', { path: 'a' }, { result: { content: EMPTY, detailedContent: EMPTY } }]],
    '',
  ],
  [
    'a file that is too large shows nothing',
    [['view', { path: 'a' }, { result: { content: 'File too large' } }]],
    undefined,
  ],
  ['nor does one that is not UTF-8', [view('a', 'caf\ufffd\n')], undefined],
  ['a part does not show the file', [['view', { path: 'a', view_range: [1, 1] }, view('a', 'x')[2]]], undefined],
  [
    'an edit keeps CRLF and a BOM',
    [view('a', '\ufeffa\r\nb\r\n'), edit('a', '\ufeffa\nb\n', '\ufeffa\nc\nd\n')],
    '\ufeffa\r\nc\r\nd\r\n',
  ],
  ['an edit can drop the BOM', [view('a', '\ufeffa\nb'), edit('a', '\ufeffa\nb', 'c\nb')], 'c\nb'],
  ['an edit can add a final newline', [create('a', 'x'), edit('a', 'x', 'x\n')], 'x\n'],
  ['an edit can empty the file', [create('a', 'x\n'), edit('a', 'x\n', '')], ''],
  ['an edit of mixed endings is unknown', [view('a', 'a\r\nb\n'), edit('a', 'a\nb\n', 'a\nc\n')], '?'],
  ['a diff that does not fit is unknown', [create('a', 'x\n'), edit('a', 'y\n', 'z\n')], '?'],
  ['a cut diff gives way to the arguments', [create('a', 'one two'), cutEdit('two', '$&')], 'one $&'],
  ['unless they fit twice', [create('a', '-xx'), cutEdit('x', 'y')], '?'],
  ['a denied call changes nothing', [create('a', 'x'), ['bash', { command: 'rm a' }, failed('denied')]], 'x'],
  ['an interrupted edit may have run', [create('a', 'x'), ['edit', { path: 'a' }, failed('interrupted')]], '?'],
  ['so may one without a result', [create('a', 'x'), ['edit', { path: 'a' }]], '?'],
  ['a removal counts', [create('a', 'x'), bash('rm a')], null],
  ['but not if the command failed', [create('a', 'x'), bash('rm a', [], 'rm: no', 1)], '~x'],
  ['cat has lost the final newline, and gives no content', [bash('cat a', [], 'x')], undefined],
  ['a patch keeps a last line’s spaces', [patch('*** Add File: a\n+x  \n*** Add File: b\n+y', diffs(CUT))], 'x  \n'],
  ['a patch adds a file, even if its diff is cut', [patch('*** Add File: a\n+x', diffs(CUT))], 'x\n'],
  [
    'a patch moves and edits',
    [create('b', 'x\r\n'), patch('*** Update File: b\n*** Move to: a\n-x\n+y', diffs(diffOf('b', 'x\n', 'y\n')))],
    'y\r\n',
  ],
  [
    'a failed patch leaves earlier files changed',
    [
      create('a', 'x'),
      patch('*** Update File: a\n*** Update File: b', failed('failure', { fileEdits: [{ path: `${PROJECT}/a` }] })),
    ],
    '?',
  ],
])('%s', async (_, calls, state) => {
  const events = turnOf(calls).slice(0, -1)
  expect((await statesAt(await open(events), `s${calls.length - 1}`)).a).toBe(state)
})

test('a deletion holds the file, and an edit is undone with its BOM', async () => {
  const history = await open(
    turnOf([
      patch('*** Delete File: a', diffs(diffOf('a', 'x\n', null))),
      edit('b', '\ufeffx\n', 'y\n'),
      view('b', 'y\n'),
    ]),
  )
  expect(await statesAt(history, 's0', 'before')).toEqual({ a: 'x\n', b: '\ufeffx\n' })
})

test('relative paths follow the working folder', async () => {
  const moved = () => event('session.context_changed', { cwd: `${PROJECT}/lib` })
  const history = await open([header(), prompt('p'), moved(), step('s', create('a', 'x'))])
  expect([await statesAt(history, 's'), history.graph.nodes[1].paths]).toEqual([{ 'lib/a': 'x' }, ['lib/a']])
})

test('a backup is the file at the first call that names it, not at the prompt', async () => {
  const calls = [view('a', 'first\n'), bash('cat a', ['a'], 'first'), bash('sh make.sh'), bash('rm a', ['a'])]
  const history = await open(turnOf(calls), { p: { a: ['made\n', null] } })
  const states = await Promise.all(['s1', 's2', 's3'].map(async (id) => (await statesAt(history, id)).a))
  expect(states).toEqual(['first\n', 'made\n', null])
})

test('a backup that either of two calls may have made is in doubt', async () => {
  const history = await open(turnOf([bash('format a', ['a']), edit('a', 'x\n', 'y\n')]), { p: { a: ['x\n', 'y\n'] } })
  expect((await statesAt(history, 's0', 'before')).a).toBe('~x\n')
})

test('derived text that does not have the recorded hash is unknown', async () => {
  const events = turnOf([create('a', 'x\n'), edit('a', 'x\n', 'y\n')])
  const stateWith = async (after) => (await statesAt(await open(events, { p: { a: [null, after] } }), 's1')).a
  expect([await stateWith('y\n'), await stateWith('y\nby hand\n')]).toEqual(['y\n', '?'])
})

test('a backup whose bytes do not have its hash is not used', async () => {
  const log = writeSession(turnOf([bash('rm a', ['a'])]), { backups: { p: { a: ['x', null] } } })
  writeFileSync(join(dirname(log), 'rewind-file-snapshots/backups', sha256('x')), 'other')
  expect((await statesAt(await openIn(copilot, log), 's0', 'before')).a).toBe('?')
})

test('a file that a rewound turn left changed is not derived across the rewind', async () => {
  const rewind = () => event('session.info', { infoType: 'rewind', message: 'Rewound.' })
  const events = [
    ...turnOf([create('a', 'x\n1\n2\n3\n4\n')]),
    rewind(),
    prompt('q'),
    step('t', edit('a', 'z\n1\n2\n3\n4\n', 'z\n1\n2\n3\n5\n')),
  ]
  expect((await statesAt(await open(events, { gone: { a: ['', ''] } }), 't')).a).toBe('?')
})

test('a command in the background casts doubt until it is reported to have ended', async () => {
  const started = [
    'bash',
    { command: 'make' },
    { result: { content: '<command started in background with shellId: 7>' } },
  ]
  const ended = () => event('system.notification', { content: 'Ended', kind: { shellId: '7' } })
  const events = [header(), prompt('p'), step('s', started), step('t', create('a', 'x')), reply('u'), ended()]
  const history = await open([...events, step('v', create('b', 'y')), reply('w')])
  expect([(await statesAt(history, 'u')).a, (await statesAt(history, 'w')).b]).toEqual(['~x', 'y'])
})

test('a subagent’s edits are among its session’s files', async () => {
  const [asked, start] = step('s', ['task', { prompt: 'Write' }])
  const child = ofAgent('child', event('subagent.started', { toolCallId: 's-0' }), step('c', create('a', 'x')))
  const history = await open([
    header(),
    prompt('p'),
    asked,
    start,
    child,
    event('tool.execution_complete', { toolCallId: 's-0' }),
  ])
  expect([await statesAt(history, 's', 'before'), await statesAt(history, 's')]).toEqual([{ a: null }, { a: 'x' }])
})
