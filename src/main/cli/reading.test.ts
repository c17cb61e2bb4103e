import { appendFileSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import manifest from '../../../package.json' with { type: 'json' }
import { checkpoint, prompt, reply, SESSION, sessionOf, toolCall } from '../codecs/claude-code/testing/transcripts.ts'
import { sha256 } from '../io/files.ts'
import { newUser } from '../testing/command.ts'
import { scratchFolder } from '../testing/environment.ts'
import { factsOf, filesIn, fingerprint, unpack } from '../testing/fixtures.ts'
import { EVERYDAY_FIXTURES, SOURCES } from '../testing/sources.ts'

const SHOP_AGENT = '20261225T161409Z-199cff04'

describe.each([...EVERYDAY_FIXTURES, 'basis-shared-wal'])('%s', (name) => {
  test('is listed, shown, verified and searched as its facts say, and is left as it was', async () => {
    const { run, json } = newUser()
    const root = unpack(name)
    const { histories } = factsOf(name)
    const before = fingerprint(root)
    const listed = await json('list', '--in', root)
    expect(listed).toHaveLength(histories.length)
    for (const { id, source, parent, status = expect.any(String) } of histories)
      expect(listed.find((entry) => entry.id === id)).toMatchObject({ source, parent, status })

    const { contains, absent: _absent, edges: _edges, snapshots: _snapshots, damaged: _damaged, ...rest } = histories[0]
    const { usage: _usage, cost: _cost, changes: _changes, ...fields } = rest
    expect(await json('show', fields.id, '--in', root)).toMatchObject(fields)
    const problems = await json('verify', '--in', root)
    const damaged = histories.filter((history) => history.damaged).map(({ id }) => id)
    expect([...new Set(problems.map(({ history }) => history))]).toEqual(damaged)
    const hits = await json('search', contains[0].toUpperCase(), '--in', root)
    expect(hits.map(({ history }) => history)).toContain(fields.id)
    expect(await run('index', '--in', root)).toMatchObject({
      code: 0,
      out: `Indexed ${histories.length} histories.\n`,
    })
    expect(fingerprint(root)).toEqual(before)
  })
})

test('list nests a child under its parent, below their project', async () => {
  const { out } = await newUser().run('list', '--in', unpack('claude-subagents'))
  expect(out.replace(/^ {2}complete +[\d-]+ [\d:]+ +claude-code /gm, '').split('\n')).toEqual([
    '/home/dev/my_shop v2.0/商店',
    '51603e5e-f441-4655-8a2f-e66c204c77d6  Audit the price list',
    '└ a5491c85765c9b34c  Find bad prices',
    '  └ a6448b8599ab11768  Check supplier',
    '└ a052890b0157db194  Count rows',
    '└ a766e50c34a751520  Stock check',
    '',
  ])
})

test('list fits its titles to a terminal', async () => {
  const { path } = sessionOf([prompt('p', 'word '.repeat(100))])
  const { out } = await newUser({ NO_COLOR: '1' }).inShellOnTerminal('stty cols 130; exec "$@"', 'list', path)
  expect(out.split('\r\n')[1]).toMatch(/^.{129}…$/)
})

describe('show', () => {
  const records = [
    prompt('p1', 'Fix the total'),
    toolCall('s1', 'Edit', { file_path: 'cart.js', old_string: 'a\n', new_string: 'b\n' }),
    prompt('p2', 'Round it'),
    prompt('p3', 'Test it', { parentUuid: 's1-result' }),
    toolCall('s2', 'Bash', { command: 'npm test' }, { output: 'Exit code 1\r\n1 failing\r\n', isError: true }),
  ]

  test('draws the graph with its content, why it stopped and how to resume it', async () => {
    const { path } = sessionOf(records, { cwd: "/home/dev/ann's shop" })
    expect((await newUser().run('show', '1111', '--in', path)).out).toBe(`Fix the total
Claude Code ${SESSION} · interrupted · /home/dev/ann's shop · 2 tool calls · 1 tool error

Tests failing: The last test run failed (Mocha: 1 failed).  s2

● p1  Fix the total
● s1  Edit cart.js
│   Edit cart.js
│   - a
│   + b
│   done
├─● p2  Round it [rewound]
● p3  Test it
✕ s2  Bash npm test [Mocha: 1 failed]
    $ npm test
    Exit code 1
    1 failing

Why it stopped: No further activity. It stopped after \`npm test\` failed, before the model replied.
Last error output: npm test (exit 1) · Mocha: 1 failed (stderr merged with stdout)
  Exit code 1
  1 failing

Resume: cd '/home/dev/ann'"'"'s shop' && claude --resume ${SESSION}
`)
  })

  test('--brief leaves the content out, of JSON too', async () => {
    const { run, json } = newUser()
    const { path } = sessionOf(records)
    expect((await run('show', SESSION, '--brief', '--in', path)).out).toContain('● s1  Edit cart.js\n├─● p2')
    const { nodes } = await json('show', SESSION, '--brief', '--in', path)
    expect(nodes.map(({ id, blocks }) => blocks ?? id)).toEqual(['p1', 's1', 'p2', 'p3', 's2'])
  })

  test('shortens a UUID only where its start names the node', async () => {
    const ids = ['aaaaaaaa-0000', 'aaaaaaaa-1111', 'bbbbbbbb-0000'].map((start) => `${start}-4000-8000-000000000000`)
    const { path } = sessionOf(ids.map((id) => prompt(id, 'Go')))
    const { out } = await newUser().run('show', SESSION, '--in', path)
    expect(out.match(/(?<=● )\S+/g)).toEqual([ids[0], ids[1], 'bbbbbbbb'])
  })

  test('gives the fields of a version', async () => {
    const { out } = await newUser().run('show', '01KWVB', '--in', unpack('zenith-datadir'))
    expect(out).toMatch(/● v4 {2}named \[first-draft].*\n(│ .*\n)*?│ {3}Label: first-draft\n/)
    expect(out).toMatch(/\n\nVersions\n● v0 {2}document\.new {2}81bfc85 {2}2026-/)
  })

  test('takes an exact id before a prefix, and lists the ids that a prefix could mean', async () => {
    const { run, json } = newUser()
    const root = unpack('lernie-shop')
    expect((await json('show', SHOP_AGENT, '--in', root)).id).toBe(SHOP_AGENT)
    const { code, err } = await run('show', '20261225T161409Z', '--in', root)
    expect([code, err]).toEqual([1, expect.stringMatching(`^backtrail: 2 histories have ids .*\n  ${SHOP_AGENT}`)])
  })

  test('takes the path of one history for its id', async () => {
    const { run, json } = newUser()
    const root = unpack('claude-subagents')
    const [{ id, path }] = (await json('list', root)).filter(({ parent }) => parent === null)
    expect((await json('show', path)).id).toBe(id)
    const several = await run('show', unpack('claude-failures'))
    expect([several.code, several.err]).toEqual([1, expect.stringMatching(/5 histories are in .*Name one:/)])
  })

  test('prints a command once, and only the last state of a progress bar', async () => {
    const output = '10%\r50%\r100%\r\x1b[0m\r\ndone'
    const typed = prompt('c', '<command-name>/init</command-name>')
    const { path } = sessionOf([typed, toolCall('s', 'Bash', { command: 'make' }, { output })])
    const { out } = await newUser().run('show', path)
    expect(out).toContain('● c  /init\n● s  Bash make\n    $ make\n    100%\n    done\n')
  })

  test('stops quietly when its output pipe is closed', async () => {
    const { path } = sessionOf([prompt('p', 'line\n'.repeat(200_000))])
    const result = await newUser().inShell('set -o pipefail; "$@" | head -c 4', 'show', SESSION, '--in', path)
    expect(result).toMatchObject({ code: 0, out: 'line', err: '' })
  })
})

describe('cat', () => {
  test.each(['claude-edits', 'lernie-shop', 'zenith-bundle'])('gives the exact bytes from %s', async (name) => {
    const { id, snapshots } = factsOf(name).histories.find((history) => history.snapshots?.length)
    const { node, file, sha256: hash } = snapshots.at(-1)
    const { bytes, code } = await newUser().run('cat', id, node, ...(file ? [file] : []), '--in', unpack(name))
    expect([code, sha256(bytes)]).toEqual([0, hash])
  })

  const binary = Buffer.of(0, 0xff, 0x0d, 0x0a, 0x1b)
  const store = () =>
    sessionOf([checkpoint('p', { 'img/a.bin': 'a@v1', 'new.js': null }), prompt('p', 'Go')], {
      backups: { 'a@v1': binary },
    }).home

  test('takes a relative or an absolute name, and keeps a binary file off a terminal', async () => {
    const { run, json, onTerminal } = newUser()
    const home = store()
    expect((await run('cat', SESSION, 'p', './img//a.bin', '--in', home)).bytes).toEqual(binary)
    expect(await json('cat', SESSION, 'p', '/home/dev/shop/img/a.bin', '--in', home)).toEqual({
      path: 'img/a.bin',
      kind: 'file',
      origin: 'recorded',
      sha256: sha256(binary),
      base64: binary.toString('base64'),
    })
    const shown = await onTerminal('', 'cat', SESSION, 'p', 'img/a.bin', '--in', home)
    expect(shown).toMatchObject({ code: 1, out: expect.stringContaining('img/a.bin is binary') })
  })

  test.each([
    [['p'], 'Name one of the snapshot’s files: img/a.bin, new.js'],
    [['p', 'new.js'], 'new.js did not exist at p.'],
    [['p', 'other.js'], 'other.js is not known at that moment. Its files: img/a.bin, new.js'],
    [['q', 'new.js'], 'The history has no node q.'],
  ])('refuses %j', async (args, message) => {
    const result = await newUser().run('cat', SESSION, ...args, '--in', store())
    expect(result).toMatchObject({ code: 1, out: '', err: `backtrail: ${message}\n` })
  })

  test('prints nothing of an object whose hash is wrong', async () => {
    const result = await newUser().run('cat', '01KZZVFZ', 'r3', '--in', unpack('zenith-damaged'))
    expect(result).toMatchObject({ code: 1, out: '', err: expect.stringContaining('is damaged') })
  })
})

describe('diff', () => {
  test('leaves the agent’s own files out unless asked, and says when nothing differs', async () => {
    const { run, json } = newUser()
    const root = unpack('lernie-shop')
    const paths = async (...more) =>
      (await json('diff', SHOP_AGENT, '001', 'tip', '--in', root, ...more)).files.map(({ path }) => path)
    expect(await paths()).toEqual(['CHANGELOG.md', 'docs/discounts.md', 'src/cart.js', 'src/legacy.js'])
    expect(await paths('--harness')).toContain('messages/003-tool.json')
    const same = await run('diff', SHOP_AGENT, 'tip', 'tip', '--in', root)
    expect(same).toMatchObject({ code: 0, out: '', err: 'No file differs.\n' })
  })

  test('keeps bytes that are not UTF-8, in JSON too', async () => {
    const { home } = sessionOf(
      [checkpoint('p', { a: 'a@v1' }), prompt('p', 'Go'), checkpoint('q', { a: 'a@v2' }), prompt('q', 'On')],
      { backups: { 'a@v1': 'cafe\n', 'a@v2': Buffer.from('café\n', 'latin1') } },
    )
    const { run, json } = newUser()
    const { bytes } = await run('diff', SESSION, 'p', 'q', '--in', home)
    expect(bytes.toString('latin1')).toContain('\n-cafe\n+café\n')
    expect((await json('diff', SESSION, 'p', 'q', '--in', home)).base64).toBe(bytes.toString('base64'))
  })
})

test('a damaged line is named, fails verify and hides nothing else', async () => {
  const { run, json } = newUser()
  const { home, path } = sessionOf([prompt('p', 'Before'), reply('r', 'After')])
  expect(await run('verify', '--in', home)).toMatchObject({ code: 0, out: 'Checked 1 history: no damage.\n' })
  writeFileSync(path, readFileSync(path, 'utf8').replace('\n', '\n{"torn\n'))

  const verified = await run('verify', '--in', home)
  expect(verified).toMatchObject({ code: 1, out: expect.stringContaining(`${path}:2: The line is not valid JSON`) })
  expect(await json('verify', SESSION, '--in', home)).toMatchObject([{ history: SESSION, file: path, line: 2 }])
  const shown = await run('show', SESSION, '--in', home)
  expect(shown).toMatchObject({ code: 0, out: expect.stringMatching(/p {2}Before.*r {2}After.*Damaged: 1 problem/s) })
})

test('a half-written last line is a notice, not damage', async () => {
  const { run } = newUser()
  const { path } = sessionOf([prompt('p', 'Go')])
  appendFileSync(path, '{"type":"assi')
  expect((await run('verify', '--in', path)).code).toBe(0)
  expect((await run('show', SESSION, '--in', path)).out).toContain('The last line is unfinished')
})

test('replay matches every step until a request is edited', async () => {
  const { run, json } = newUser()
  const root = unpack('lernie-shop')
  const intact = await run('replay', SHOP_AGENT, '--in', root)
  expect(intact).toMatchObject({ code: 0, out: expect.stringMatching(/^(00\d {2}match\n){9}$/) })

  const request = filesIn(root).find((path) => path.endsWith(join(SHOP_AGENT, '002', 'request.json')))
  writeFileSync(request, readFileSync(request, 'utf8').replace('is wrong', 'is right'))
  expect((await run('replay', SHOP_AGENT, '--in', root)).code).toBe(1)
  const results = await json('replay', SHOP_AGENT, '--in', root)
  expect(results.filter(({ result }) => result !== 'match')).toMatchObject([{ node: '002', result: 'differs' }])
})

test.each([
  [['replay'], 'cannot be replayed'],
  [['cat', '1'], 'has no files'],
  [['restore', '1', '--yes'], 'has no files'],
])('%j says what a source does not record', async ([command, ...args], message) => {
  const result = await newUser().run(command, 'sess-1785230042987', ...args, '--in', unpack('locode-home'))
  expect(result).toMatchObject({ code: 1, out: '', err: expect.stringContaining(message) })
})

describe('search', () => {
  const home = () =>
    sessionOf([
      prompt('p1', 'Start', { timestamp: '2026-07-27T10:00:00Z' }),
      prompt('p2', 'Pass --force (a.*b)', { timestamp: '2026-07-28T23:00:00Z' }),
      reply('r', 'I used --FORCE.', {}, { timestamp: '2026-07-29T10:00:00Z' }),
    ]).home

  test.each([
    [[], ['p2', 'r']],
    [['--kind', 'step'], ['r']],
    [['--until', '2026-07-28'], ['p2']],
    [['--since', '2026-07-29', '--project', '/home/dev/shop'], ['r']],
    [['--source', 'zenith'], []],
  ])('with %j finds %j', async (filter, nodes) => {
    const { code, out } = await newUser().run('search', '--json', '--in', home(), ...filter, '--', '--force')
    expect([code, JSON.parse(out).map(({ node }) => node)]).toEqual([0, nodes])
  })

  test('takes its query literally, and says when a project is unknown', async () => {
    const { run } = newUser()
    const store = home()
    expect((await run('search', '(A.*B)', '--in', store)).out).toMatch(
      /^Start {2}claude-code \S+\n {2}p2 {2}Pass --force.*\n$/,
    )
    const unknown = await run('search', 'force', '--project', '/elsewhere', '--in', store)
    expect(unknown).toMatchObject({ code: 0, out: '', err: expect.stringContaining('has the project /elsewhere') })
  })
})

describe('usage', () => {
  test.each([
    [['lst'], 'neither a command nor a path'],
    [['show'], "missing required argument 'id'"],
    [['list', '--jsn'], 'Did you mean --json?'],
    [['list', '--in', ''], 'must not be empty'],
    [['search', 'a', '--since', '2026-02-31'], 'Give a date'],
    [['prune', '--older-than', '1.5'], 'Give a whole number'],
    [['undo', '--list', '--finish'], 'cannot be used with'],
  ])('%j is wrong', async (args, message) => {
    expect(await newUser().run(...args)).toMatchObject({ code: 2, out: '', err: expect.stringContaining(message) })
  })

  test('--version and --help are not', async () => {
    const { run } = newUser()
    expect(await run('--version')).toMatchObject({ code: 0, out: `${manifest.version}\n` })
    expect(await run('restore', '--help')).toMatchObject({ code: 0, out: expect.stringContaining('--dry-run') })
  })
})

test('a folder with no history says what was looked for, and a missing one is refused', async () => {
  const { run } = newUser()
  const empty = scratchFolder()
  const listed = await run('list', '--json', '--in', empty)
  expect(listed).toMatchObject({ code: 0, out: '[]\n' })
  expect(listed.err).toMatch(/^No history was found/)
  for (const { codec } of SOURCES) expect(listed.err).toContain(`${codec.name}: ${codec.lookedFor}`)
  expect(await run('verify')).toMatchObject({ code: 0, out: '', err: expect.stringContaining('default folders') })
  const missing = await run('list', '--in', join(empty, 'gone'))
  expect(missing).toMatchObject({ code: 1, err: expect.stringContaining('does not exist') })
})
