import { appendFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { refsIn } from '../../../testing/fixtures.ts'
import { snapshotOf } from '../../../testing/states.ts'
import { claudeCode } from '../index.ts'
import { bashCall, editCall, hunksBetween, readCall, withoutDetail, writeCall } from '../testing/file-calls.ts'
import { checkpoint, linesOf, prompt, put, reply, SESSION, sessionOf, toolCall } from '../testing/transcripts.ts'

const LINES = Array.from({ length: 30 }, (_, line) => `line ${line};\n`).join('')

/** Each file as its text, `absent` or `unknown`; one in doubt has `? ` before it, or `?? ` where it probably changed. */
async function filesOf(history, moment, side = 'after') {
  const { files = [], unknown = [] } = (await snapshotOf(history, moment, side)) ?? {}
  const shown = unknown.map(({ path }) => [path, 'unknown'])
  for (const { path, kind, doubt, read } of files)
    shown.push([path, `${doubt ? (doubt.isLikely ? '?? ' : '? ') : ''}${kind === 'absent' ? kind : await read()}`])
  return Object.fromEntries(shown)
}

async function session(records, options = {}) {
  const { path, project } = sessionOf([prompt('p', 'Go'), ...records, reply('end', 'Done')], options)
  for (const [id, { toolUseId, records: own }] of Object.entries(options.agents ?? {})) {
    put(join(project, SESSION, 'subagents', `agent-${id}.jsonl`), linesOf(withoutDetail(own)).join(''))
    put(join(project, SESSION, 'subagents', `agent-${id}.meta.json`), JSON.stringify({ toolUseId }))
  }
  const refs = await refsIn(claudeCode, path)
  const open = (id = SESSION) => claudeCode.open(refs.find((ref) => ref.id === id))
  const history = await open()
  return { path, history, open, at: (moment, side) => filesOf(history, moment, side) }
}

const backedUp = (original, ...calls) =>
  session([checkpoint('p', { a: 'a@v1' }), ...calls], { backups: { 'a@v1': original } })
const edit = (old_string, new_string, more) => ({ file_path: 'a', old_string, new_string, ...more })

describe('an edit', () => {
  test.each([
    ['takes a replacement literally', 'a b', edit('a', '$& $1'), '$& $1 b'],
    ['replaces everywhere when told to', 'a a', edit('a', 'b', { replace_all: true }), 'b b'],
    ['keeps CRLF', 'a\r\nb\r\n', edit('a\nb', 'a\nc\nb'), 'a\r\nc\r\nb\r\n'],
    ['keeps mixed endings', 'a\r\nb\nc\r\n', edit('b', 'B'), 'a\r\nB\nc\r\n'],
    ['keeps a BOM', '\ufeffa\n', edit('a', 'b'), '\ufeffb\n'],
    ['loses the newline of an emptied line', 'a\nb\n', edit('a', ''), 'b\n'],
    ['keeps curly quotes curly', 'say “hi”', edit('"hi"', '"bye"'), 'say “bye”'],
    ['has no result where its text is not there', 'other', edit('a1', 'b'), 'unknown'],
    ['has none where the tool would have refused it', 'a a', edit('a', 'b'), 'unknown'],
    ['has none on bytes that are not UTF-8', Buffer.from('caf\xe9 a1', 'latin1'), edit('a1', 'b'), 'unknown'],
  ])('%s', async (_, original, input, expected) => {
    expect(await (await backedUp(original, toolCall('s', 'Edit', input))).at('end')).toEqual({ a: expected })
  })

  test('keeps UTF-16', async () => {
    const { history } = await backedUp(Buffer.from('\ufeffa\r\n', 'utf16le'), toolCall('s', 'Edit', edit('a', 'é')))
    const { files } = await snapshotOf(history, 'end', 'after')
    expect(await files[0].read()).toEqual(Buffer.from('\ufeffé\r\n', 'utf16le'))
  })

  test('follows Write and MultiEdit in order, and ignores a call that was refused', async () => {
    const { at } = await backedUp(
      'old',
      toolCall('w', 'Write', { file_path: 'a', content: 'one two' }),
      toolCall('f', 'Edit', edit('one', 'never'), { isError: true, output: '<tool_use_error>Read it first' }),
      toolCall('m', 'MultiEdit', { file_path: 'a', edits: [edit('one', 'three'), edit('three two', 'done')] }),
    )
    expect([await at('w', 'before'), await at('end')]).toEqual([{ a: 'old' }, { a: 'done' }])
  })

  test('starts from the result’s own copy where the file changed meanwhile', async () => {
    expect(await (await backedUp('a\r\n', editCall('s', 'a', 'a\nb\n', 'b', 'c'))).at('end')).toEqual({
      a: 'a\r\nc\r\n',
    })
  })

  test.each([LINES, LINES.replaceAll('line', '\tline')])('is read backwards from a later whole read', async (text) => {
    const after = text.replace('line 7;', 'seven')
    const { at } = await session([editCall('s', 'a', text, 'line 7;', 'seven', true), readCall('r', 'a', after)])
    expect([await at('p'), await at('s')]).toEqual([{ a: text }, { a: after }])
  })

  test('that was cut off leaves the file in doubt', async () => {
    expect(await (await backedUp('a', toolCall('s', 'Edit', edit('a', 'b'))[0])).at('end')).toEqual({ a: '? a' })
  })

  test('has the project’s own paths when Windows wrote it', async () => {
    const records = [
      checkpoint('p', { 'src\\a': 'a@v1' }),
      toolCall('s', 'Edit', edit('a', 'b', { file_path: 'c:\\dev\\shop\\src\\a' })),
    ]
    const { at } = await session(records, { cwd: 'C:\\dev\\shop', backups: { 'a@v1': 'a' } })
    expect(await at('s')).toEqual({ 'src/a': 'b' })
  })
})

describe('a large file is not derived across', () => {
  const changed = LINES.replace('line 20;', 'twenty')
  const hint = "[This command modified 1 file you've previously read: a. Call Read before editing.]"
  test.each([
    ['a command that names it', bashCall('x', 'sed -i s/x/y/ a')],
    ['one that failed', bashCall('x', 'sed -i s/x/y/ a && false', { isError: true, output: 'Exit code 1' })],
    ['a formatter', bashCall('x', 'npx prettier --write .')],
    ['a hint of a stale read', bashCall('x', 'make', { detail: { staleReadFileStateHint: hint } })],
    ['a partial read that differs', readCall('x', 'a', changed, 19, 4)],
    ['a notice of changes', { type: 'attachment', uuid: 'x', attachment: { type: 'edited_text_file', filename: 'a' } }],
    ['a tool of an MCP server that names it', toolCall('x', 'mcp__fs__write', { path: './a' })],
    ['a command typed with !', prompt('x', '<bash-input>git checkout -- a</bash-input>')],
    ['a subagent whose transcript is missing', toolCall('x', 'Agent', { prompt: 'Work' })],
    ['a damaged line', '{"type":"assist'],
  ])('%s', async (_, between) => {
    const { at } = await session([
      readCall('r', 'a', LINES),
      between,
      editCall('s', 'a', changed, 'line 2;', 'two', true),
    ])
    expect([await at('r-result'), await at('end')]).toEqual([{ a: LINES }, { a: 'unknown' }])
  })

  test('but is across commands that only look', async () => {
    const looks = bashCall('x', 'cat a | grep line && git diff a')
    const { at } = await session([readCall('r', 'a', LINES), looks, editCall('s', 'a', LINES, 'line 2;', 'two', true)])
    expect(await at('end')).toEqual({ a: LINES.replace('line 2;', 'two') })
  })
})

describe('a command', () => {
  test('that removes a file leaves it to be brought back', async () => {
    const { at } = await session([readCall('r', 'old/a', 'text\n'), bashCall('x', 'cd old && rm -rf ../old')])
    expect([await at('p'), await at('x')]).toEqual([{ 'old/a': 'text\n' }, { 'old/a': 'absent' }])
  })

  test.each(['rm a || true', 'test -f b && rm a; ls', 'rm -i a', 'rm a &', 'rm "$FILE"', 'rm a 2>/dev/null; ls'])(
    '%s is not taken to have removed it',
    async (command) => {
      const { at } = await session([readCall('r', 'a', 'text\n'), bashCall('x', command)])
      expect((await at('x')).a).toMatch(/^\?+ text\n$/)
    },
  )

  test.each([
    ["cat > a <<'END'\n$HOME\nEND", '$HOME\n'],
    ['cat > a <<END\n$HOME\nEND', 'unknown'],
    ["cat >> a <<'END'\nmore\nEND", 'unknown'],
  ])('%j writes %j', async (command, a) => {
    expect(await (await session([bashCall('x', command)])).at('x')).toEqual({ a })
  })

  test('with a recorded diff is followed exactly', async () => {
    const after = LINES.replace('line 9;', '\tnine')
    const files = [
      { filePath: 'a', hunks: hunksBetween(LINES, after) },
      { filePath: 'made', created: true, hunks: hunksBetween('', 'new\r\n') },
      { filePath: 'gone', deleted: true, hunks: hunksBetween('old\n', '') },
    ]
    const { at } = await session([
      readCall('r', 'a', LINES),
      bashCall('x', './tidy .', { detail: { bashEditDiff: { files, changedFiles: ['a', 'cut'] } } }),
    ])
    expect(await at('x', 'before')).toEqual({ a: LINES, made: 'absent', gone: 'old\n', cut: 'unknown' })
    expect(await at('x')).toEqual({ a: after, made: 'new\r\n', gone: 'absent', cut: 'unknown' })
  })
})

describe('a read is not the whole file', () => {
  const [use, result] = readCall('r', 'a', 'text\n')
  const withFile = (more) => ({
    ...result,
    toolUseResult: { type: 'text', file: { ...result.toolUseResult.file, ...more } },
  })
  const notice = { type: 'attachment', uuid: 'n', attachment: { type: 'read_truncation_notice', toolUseID: 'use-r' } }
  test.each([
    ['past the token cap', [use, withFile({ truncatedByTokenCap: true })]],
    ['with bytes that are not text', [use, withFile({ content: 'caf\ufffd\n' })]],
    [
      'with a line that an older version cut',
      [use, { ...withFile({ content: `${'x'.repeat(2000)}\n` }), version: '2.0.50' }],
    ],
    ['where a notice says so', [...withoutDetail([use, result]), notice]],
  ])('%s', async (_, records) => {
    expect(await (await session([records])).at('end')).toEqual({})
  })
})

describe('a checkpoint', () => {
  test('says that a file did not exist only by a null', async () => {
    expect(await (await session([checkpoint('p', { made: null, odd: 7, unsaid: undefined })])).at('p')).toEqual({
      made: 'absent',
    })
  })

  test('that says so does not beat a later original', async () => {
    const { at } = await session([
      checkpoint('p', { a: null }),
      bashCall('x', 'make'),
      editCall('s', 'a', 'one\n', 'one', 'two'),
    ])
    expect([await at('s', 'before'), await at('s')]).toEqual([{ a: 'one\n' }, { a: 'two\n' }])
  })

  test('whose backup is gone hides nothing that can be derived', async () => {
    const { at } = await session([checkpoint('p', { a: 'a@v2' }), editCall('s', 'a', 'one\n', 'one', 'two')])
    expect([await at('p'), await at('s')]).toEqual([{ a: 'one\n' }, { a: 'two\n' }])
  })

  test('has a first backup where it was taken, not at the prompt', async () => {
    const backup = { backupFileName: 'a@v1' }
    const delta = { type: 'file-history-delta', messageId: 's', snapshotMessageId: 'p', trackingPath: 'a', backup }
    const { at } = await session(
      [
        readCall('r', 'a', 'one\n'),
        bashCall('x', 'sed -i s/one/two/ a'),
        delta,
        toolCall('s', 'Edit', edit('two', 'three')),
      ],
      { backups: { 'a@v1': 'two\n' } },
    )
    expect([await at('p'), await at('x'), await at('s')]).toEqual([{ a: 'one\n' }, { a: 'two\n' }, { a: 'three\n' }])
  })
})

test('a command in the background casts doubt until it has ended', async () => {
  const { at } = await session([
    toolCall('x', 'Bash', { command: 'sleep 9; date >> a', run_in_background: true }),
    readCall('r', 'a', 'one\n'),
    bashCall('wait', 'ls'),
    prompt('over', '<task-notification><tool-use-id>use-x</tool-use-id></task-notification>'),
    readCall('again', 'a', 'two\n'),
    bashCall('later', 'ls'),
  ])
  expect([await at('wait'), await at('later')]).toEqual([{ a: '?? one\n' }, { a: 'two\n' }])
})

test('a file has one name, also where a call reaches it through a linked folder', async () => {
  const backup = { backupFileName: 'a@v1', realParentDir: '/home/dev/shop/real' }
  const { at } = await session(
    [
      { type: 'file-history-delta', messageId: 's', snapshotMessageId: 'p', trackingPath: 'link/a', backup },
      editCall('s', 'link/a', 'one\n', 'one', 'two'),
      editCall('t', '~/shop/real/a', 'two\n', 'two', 'three'),
    ],
    { backups: { 'a@v1': 'one\n' } },
  )
  expect([await at('p'), await at('t')]).toEqual([{ 'real/a': 'one\n' }, { 'real/a': 'three\n' }])
})

test('after a rewind, the files may or may not have been put back', async () => {
  const { at } = await session([
    reply('first', 'Ready'),
    prompt('q', 'Edit'),
    writeCall('w', 'a', 'old', 'new'),
    prompt('again', 'No', { parentUuid: 'first' }),
  ])
  expect(await at('again')).toEqual({ a: '? new' })
})

test('a subagent’s edits are its parent’s from the result on, and it has only its own files', async () => {
  const agents = {
    outer: {
      toolUseId: 'use-spawn',
      records: [prompt('o', 'Work'), editCall('e', 'a', 'one\n', 'one', 'two'), toolCall('deeper', 'Agent', {})],
    },
    inner: { toolUseId: 'use-deeper', records: [prompt('i', 'More'), writeCall('w', 'made', undefined, 'new\n')] },
  }
  const { at, open } = await session(
    [readCall('r', 'a', 'one\n'), readCall('o', 'other', 'x'), toolCall('spawn', 'Agent', {})],
    { agents },
  )
  expect(await at('spawn', 'before')).toEqual({ a: 'one\n', other: 'x', made: 'absent' })
  expect(await at('spawn')).toEqual({ a: 'two\n', other: 'x', made: 'new\n' })
  expect(await filesOf(await open('outer'), 'e')).toEqual({ a: 'two\n', made: 'absent' })
  expect(await filesOf(await open('inner'), 'w')).toEqual({ made: 'new\n' })
})

test('the files follow a transcript that grows', async () => {
  const { path, history, at } = await session([writeCall('w', 'a', undefined, 'one\n')])
  expect(await at('end')).toEqual({ a: 'one\n' })
  const [use, result] = editCall('s', 'a', 'one\n', 'one', 'two')
  appendFileSync(path, linesOf([{ ...use, parentUuid: 'end' }, result]).join(''))
  expect(await filesOf(await history.update(), 's')).toEqual({ a: 'two\n' })
})

test.each([
  ['fits the file', 'a', 'a\n'],
  ['shows that the file has changed', 'b', 'unknown'],
])('the trimmed output of cat %s', async (_, output, state) => {
  const { at } = await backedUp('a\n', bashCall('cat', 'cat a', { output }))
  expect((await at('end')).a ?? 'unknown').toBe(state)
})
