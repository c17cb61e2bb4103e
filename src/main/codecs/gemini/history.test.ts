import { appendFileSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { sha256 } from '../../io/files.ts'
import { placeAt } from '../../library/discover.ts'
import { hostIn } from '../../library/testing/libraries.ts'
import { readWhole } from '../../testing/codec-suite.ts'
import { scratchFolder } from '../../testing/environment.ts'
import { openIn, refsIn, unpack } from '../../testing/fixtures.ts'
import { slashed } from '../../testing/system.ts'
import { gemini } from './index.ts'
import { shellOutcome } from './shell.ts'
import {
  call,
  edit,
  header,
  homeOf,
  homeWith,
  ID,
  lines,
  message,
  nameAt,
  PROJECT,
  prompt,
  reply,
  SESSION,
  shell,
  step,
} from './testing/sessions.ts'

const readIn = async (home) => readWhole(gemini, (await refsIn(gemini, home))[0])
const read = (...records) => readIn(homeOf(records))
const edgesOf = ({ nodes }) => nodes.map(({ id, parent }) => `${parent ?? ''}>${id}`).join(' ')
const oneObject = (messages) => JSON.stringify({ ...header(), messages }, null, 2)

describe('the graph', () => {
  const p1 = prompt('p1')
  const a1 = reply('a1')
  const p2 = prompt('p2')
  const a2 = reply('a2')

  test.each([
    ['a rewind', { $rewindTo: 'p2' }],
    ['a patch', { $patch: { removeIds: ['p2', 'a2', 'never-seen'] } }],
    ['a whole list', { $set: { messages: [p1, { ...a1, content: 'masked' }] } }],
  ])('what %s takes out stays, on a branch of its own', async (_, removal) => {
    const before = await read(p1, a1, p2, a2, removal)
    expect([before.graph.head, before.graph.nodes[1].label]).toEqual(['a1', 'Done'])
    const { graph, problems } = await read(p1, a1, p2, a2, removal, prompt('p3'), reply('a3'))
    expect([edgesOf(graph), graph.tokens.input, problems]).toEqual(['>p1 p1>a1 a1>p2 p2>a2 a1>p3 p3>a3', 30, []])
  })

  test('a rewind to a message that is not in the list empties it', async () => {
    expect(edgesOf((await read(p1, a1, { $rewindTo: 'other' }, p2)).graph)).toBe('>p1 p1>a1 >p2')
  })

  test.each([
    ['Got it. Thanks for the additional context!', 'compaction'],
    ['Done', 'event'],
  ])('copies that hold %j become one %s, in either order of writing', async (text, kind) => {
    const copies = [
      prompt('c1', '<state_snapshot>So far</state_snapshot>'),
      message('c2', 'gemini', text),
      prompt('c3'),
    ]
    for (const sync of [[{ $set: { messages: copies } }], [...copies, { $patch: { removeIds: ['p1', 'a1'] } }]]) {
      const { graph, bodies } = await read(p1, a1, ...sync, p2, a2)
      expect(edgesOf(graph)).toBe('>p1 p1>a1 a1>c1 c1>p2 p2>a2')
      expect(graph.nodes[2]).toMatchObject({ kind, aliases: ['c2', 'c3'] })
      expect(JSON.stringify(bodies[2])).toContain('So far')
    }
  })

  test('injected context is hidden, and a prompt is named as it was typed', async () => {
    const typed = prompt('p', 'Read a.js: its text', { displayContent: [{ text: 'Read @a.js' }] })
    const { summary, graph } = await read(
      prompt('h', '<hook_context>x</hook_context>'),
      typed,
      prompt('s', 'System: go on'),
    )
    expect([summary.title, edgesOf(graph)]).toEqual(['Read @a.js', '>p'])
  })

  test.each([
    ['empty', []],
    ['complete', [p1, a1, message('n', 'info', 'An update is out')]],
    ['failed', [p1, { $patch: { removeIds: ['p1'] } }]],
    ['failed', [p1, step('s', shell('c', 'ls')), message('n', 'error', '[API Error: quota]')]],
    ['interrupted', [p1, a1, message('n', 'info', 'Request cancelled.')]],
    ['interrupted', [p1, step('s', shell('c', 'sleep 9', '', { status: 'scheduled' }))]],
    ['complete', [p1, step('s', call('c', 'complete_task', {}))]],
  ])('the library and the history agree on %s (%#)', async (status, records) => {
    const { summary, graph } = await read(...records)
    expect([summary.status, graph.status]).toEqual([status, status])
  })

  test.each(['gemini-garden', 'gemini-ledger'])('%s, followed line by line, reads as it does at once', async (name) => {
    for (const ref of await refsIn(gemini, unpack(name))) {
      const { graph } = await gemini.open(ref)
      const [first, ...rest] = readFileSync(ref.path, 'utf8').split(/(?<=\n)/)
      writeFileSync(ref.path, first)
      let history = await gemini.open(ref)
      for (const line of rest) {
        appendFileSync(ref.path, line)
        history = await history.update()
      }
      expect(history.graph).toEqual(graph)
    }
  })
})

describe('commands', () => {
  test.each([
    ['Output: boom\nExit Code: 3\nProcess Group PGID: 7', 'boom', 3],
    ['<untrusted_context>\nOutput: ok\nProcess Group PGID: 7\n</untrusted_context>', 'ok', 0],
    ['Output: Exit Code: 3\nProcess Group PGID: 7', 'Exit Code: 3', 0],
    ['Output: a\nExit Code: 3\nProcess Group PGID: 7', 'a\nExit Code: 3', 0],
    ['Output: a\nSignal: 9\nProcess Group PGID: 7', 'a', -1],
    ['Command was automatically cancelled because it exceeded the timeout', '', -1],
    ['Command moved to background (PID: 7).', '', undefined],
    ['Output: a\nExit Code: 1\nProcess Group PGID: 7\n\n<hook_context>b</hook_context>', 'a', 1],
    [
      'Command: x\nOutput: a\nError: (none)\nExit Code: 2\nSignal: (none)\nBackground PIDs: (none)\nProcess Group PGID: 7',
      'a',
      2,
    ],
    ['Output: boom\nExit Code: 3', 'boom', 3],
  ])('%j, shown as %j, exited with %s', (output, screen, exitCode) => {
    expect(shellOutcome(output, screen).exitCode).toBe(exitCode)
  })

  test('a long output is read by its base name, never by the recorded path', async () => {
    const elsewhere = join(scratchFolder(), 'out.txt')
    writeFileSync(elsewhere, 'not the store’s')
    const records = [
      prompt('p'),
      step('s', shell('c', 'seq', `Output too large. For full output see: ${elsewhere}\nends`)),
    ]
    const outputIn = async (others) => (await readIn(homeOf(records, others))).bodies[1].blocks[0].output
    expect(await outputIn({ [`shop/tool-outputs/session-${ID}/out.txt`]: 'the middle' })).toBe('the middle')
    expect(await outputIn({})).toMatch(/ends$/)
  })
})

describe('stores', () => {
  test('of the files with one id, copies and stubs are passed over, and the rest are read as one', async () => {
    const old = oneObject([prompt('stale')])
    const home = homeOf([prompt('p1'), reply('a1')], {
      [`${sha256(PROJECT)}/chats/${nameAt('00', 'json')}`]: old,
      [`shop/chats/${nameAt('00', 'json')}`]: old,
      [`shop/chats/${nameAt('10')}`]: [header(), prompt('p2'), reply('a2')],
      [`shop/chats/${nameAt('20')}`]: [header()],
    })
    expect(await refsIn(gemini, home)).toHaveLength(1)
    expect(edgesOf((await readIn(home)).graph)).toBe('>p1 p1>a1 a1>p2 p2>a2')
  })

  test('a project that no file states is the path with the session’s hash', async () => {
    const projectOf = async (...messages) =>
      (await readIn(homeWith({ [`${sha256(PROJECT)}/chats/${nameAt('00', 'json')}`]: oneObject(messages) }))).summary
        .project
    expect(await projectOf(prompt('p'), step('s', edit('c', 'write_file', 'src/a.js', null, '')))).toBe(PROJECT)
    expect(await projectOf(prompt('p'), step('s', call('c', 'read_file', { file_path: '/etc/hosts' })))).toBe(null)
  })

  test('a working folder finds its sessions by the stated path or the hash, never by its name', async () => {
    const working = placeAt(scratchFolder())
    const session = (sessionId) => [header({ sessionId }), prompt('p')]
    const home = homeWith({
      'any-1/.project_root': `${working.path}\n`,
      [`any-1/chats/${nameAt('00')}`]: session('stated'),
      [`${sha256(working.path)}/chats/${nameAt('00')}`]: session('hashed'),
      'shop/.project_root': PROJECT,
      [SESSION]: session('other'),
    })
    const found = await gemini.lookUp(gemini.detect(placeAt(home)), working)
    expect(found.map(({ id }) => id).sort()).toEqual(['hashed', 'stated'])
  })

  test('GEMINI_CLI_HOME stands for the home folder', () => {
    expect(slashed(gemini.defaultPlaces(hostIn('/home/dev', { GEMINI_CLI_HOME: '/work' })))[0]).toBe(
      '/work/.gemini/tmp',
    )
  })

  test('a file without its header keeps its id, and says what is wrong', async () => {
    const { summary, problems } = await readIn(
      homeWith({ [SESSION]: lines([prompt('p'), { $set: { sessionId: ID } }]) }),
    )
    expect([summary.id, problems]).toMatchObject([ID, [{ line: 1 }]])
  })

  test('of an old file that is cut short, the whole messages are shown', async () => {
    const cut = oneObject([prompt('p'), reply('a'), prompt('lost')]).slice(0, -40)
    const { graph } = await openIn(gemini, homeWith({ [`shop/chats/${nameAt('00', 'json')}`]: cut }))
    expect([edgesOf(graph), graph.problems.length]).toEqual(['>p p>a', 1])
  })
})
