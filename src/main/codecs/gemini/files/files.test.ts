import { execFileSync } from 'node:child_process'
import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { openIn } from '../../../testing/fixtures.ts'
import { statesAt } from '../../../testing/states.ts'
import { put } from '../../claude-code/testing/transcripts.ts'
import { gemini } from '../index.ts'
import { call, edit, header, homeOf, ID, PROJECT, prompt, reply, shell, step } from '../testing/sessions.ts'

/** One step for each call. */
const after = async (...calls) =>
  statesAt(
    await openIn(gemini, homeOf([prompt('p'), ...calls.map((each) => step(`s-${each.id}`, each))])),
    calls.at(-1).id,
  )
const write = (id, before, text, more) => edit(id, 'write_file', 'a', before, text, more)
const replace = (id, before, text, more) => edit(id, 'replace', 'a', before, text, more)
const read = (id, text, more) => call(id, 'read_file', { file_path: 'a' }, text, more)
const part = (text) =>
  `\nIMPORTANT: The file content has been truncated.\nStatus: Showing lines 2-2 of 3 total lines.\nAction: Read on.\n\n--- FILE CONTENT (truncated) ---\n${text}`

test.each([
  ['a write takes over CRLF', [write('1', 'a\r\n', 'b\nc\n')], 'b\r\nc\r\n'],
  ['a replacement keeps the CRLF that it hides', [write('1', null, 'a\r\n'), replace('2', 'a\n', 'b\n')], 'b\r\n'],
  [
    'a replacement turns mixed endings to CRLF',
    [write('1', null, 'a\r\nb\n'), replace('2', 'a\nb\n', 'a\nc\n')],
    'a\r\nc\r\n',
  ],
  ['a replacement keeps a BOM', [replace('1', '\ufeffa', '\ufeffb')], '\ufeffb'],
  ['a refused edit changes nothing', [write('1', null, 'a'), write('2', 'a', 'b', { status: 'error' })], 'a'],
  [
    'an edit that was killed leaves it unknown',
    [write('1', null, 'a'), write('2', 'a', 'b', { status: 'scheduled' })],
    '?',
  ],
  ['a read shows the file', [read('1', 'a\n')], 'a\n'],
  ['context after a read is no part of the file', [read('1', 'a\n\n--- Newly Discovered Project Context ---\nx')], 'a'],
  ['a read of other than UTF-8 shows nothing', [read('1', 'caf\ufffd')], undefined],
  [
    'a part that fits changes nothing',
    [write('1', null, 'a\nb\n'), read('2', part('b'), { resultDisplay: 'Read' })],
    'a\nb\n',
  ],
  [
    'a part that differs shows a change',
    [write('1', null, 'a\nb\n'), read('2', part('x'), { resultDisplay: 'Read' })],
    '?',
  ],
  ['a command casts doubt', [write('1', null, 'a'), shell('2', 'sed -i s/a/b/ a')], '~a'],
  [
    'a command that a policy denied casts none',
    [write('1', null, 'a'), shell('2', 'rm a', 'Tool execution denied by policy.', { status: 'error' })],
    'a',
  ],
  ['a command removes it', [write('1', null, 'a'), shell('2', 'rm a')], null],
])('%s', async (_, calls, state) => {
  expect((await after(...calls)).a).toBe(state)
})

test('a path is the one that the tool used', async () => {
  const created = call(
    '1',
    'replace',
    { file_path: 'b', old_string: '', new_string: 'b' },
    `Created new file: ${PROJECT}/web/b with provided content.`,
    { resultDisplay: 'Created b' },
  )
  const named = (id, file_path, description) => call(id, 'read_file', { file_path }, id, { description })
  expect(await after(created, named('2', '@c', 'c'), named('3', '@d', '@d'))).toEqual({
    'web/b': 'b',
    c: '2',
    '@d': '3',
  })
})

test('a rewind puts in doubt only what the steps that it took back had edited', async () => {
  const kept = [prompt('p1'), step('s1', edit('1', 'write_file', 'b', null, 'b'))]
  const home = homeOf([...kept, step('s2', write('2', 'old', 'new')), { $rewindTo: 's2' }, reply('end')])
  expect(await statesAt(await openIn(gemini, home), 'end')).toEqual({ a: '~new', b: 'b' })
})

test('a subagent’s edits are among its parent’s files, and a missing one casts doubt', async () => {
  const records = [
    prompt('p'),
    step('s1', write('1', null, 'a')),
    step('s2', call('2', 'invoke_agent', {}, '', { agentId: 'child' })),
  ]
  const child = [header({ sessionId: 'child', kind: 'subagent' }), prompt('task'), step('s', write('c', 'a', 'b'))]
  const withChild = homeOf(records, { [`shop/chats/${ID}/child.jsonl`]: child })
  expect(await statesAt(await openIn(gemini, withChild, ID), 's2')).toEqual({ a: 'b' })
  expect(await statesAt(await openIn(gemini, homeOf(records)), 's2')).toEqual({ a: '~a' })
})

describe('a checkpoint that is found by its time', () => {
  async function beforeEdit(checkpointed) {
    const asked = prompt('p')
    const edited = step('s', replace('1', 'a\n', 'b\n'))
    const { timestamp } = reply('end')
    edited.toolCalls[0].timestamp = timestamp
    const home = homeOf([asked, edited])
    const cwd = join(home, 'history/shop')
    mkdirSync(cwd, { recursive: true })
    for (const [name, text] of Object.entries(checkpointed)) put(join(cwd, name), text)
    const env = { PATH: process.env.PATH, HOME: cwd, GIT_AUTHOR_DATE: timestamp, GIT_COMMITTER_DATE: timestamp }
    const git = (...args) =>
      execFileSync('git', ['-c', 'user.name=dev', '-c', 'user.email=dev@example.com', ...args], { cwd, env })
    git('init', '-qb', 'main')
    git('add', '.')
    git('commit', '-qm', 'Snapshot for replace')
    const history = await openIn(gemini, home)
    return [await statesAt(history, 's', 'before'), await statesAt(history, 's')]
  }

  test('gives the whole project, and the line endings that the edit hides', async () => {
    expect(await beforeEdit({ a: 'a\r\n', other: 'x' })).toEqual([
      { a: 'a\r\n', other: 'x' },
      { a: 'b\r\n', other: 'x' },
    ])
  })

  test('is not used where it already holds the edit', async () => {
    expect(await beforeEdit({ a: 'b\n', other: 'x' })).toEqual([{ a: 'a\n' }, { a: 'b\n' }])
  })
})

test.each([
  ['fits the file', 'a', 'a\n'],
  ['shows that the file has changed', 'b', '?'],
])('the trimmed output of cat %s', async (_, text, state) => {
  const cat = shell('2', 'cat a', `Output: ${text}\nProcess Group PGID: 7`, { resultDisplay: text })
  expect((await after(write('1', null, 'a\n'), cat)).a).toBe(state)
})
