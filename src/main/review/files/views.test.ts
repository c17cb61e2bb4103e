// Blame, comparisons and the files at a node.

import { mkdirSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { claudeCode } from '../../codecs/claude-code/index.ts'
import { checkpoint, prompt, put, sessionOf, toolCall } from '../../codecs/claude-code/testing/transcripts.ts'
import { codex } from '../../codecs/codex/index.ts'
import { lernie } from '../../codecs/lernie/index.ts'
import { pi } from '../../codecs/pi/index.ts'
import { zenith } from '../../codecs/zenith/index.ts'
import { scratchFolder } from '../../testing/environment.ts'
import { factsOf, openIn, unpack } from '../../testing/fixtures.ts'
import { filesOf } from '../../testing/states.ts'
import { changeSetOf, changesIn as shownIn } from '../changes/change-set.ts'
import { fileAt, filesAt } from './at-node.ts'
import { blame } from './blame.ts'
import { compare, compareFile } from './compare.ts'
import { contentOf, diffBytes } from './content.ts'

const edit = (id, before, after) => toolCall(id, 'Edit', { file_path: 'a.txt', old_string: before, new_string: after })
const end = (node) => ({ node, side: 'after' })
const changesIn = (files) => files.filter(({ change }) => change).map(({ path, change }) => `${change} ${path}`)
const fileHistoryOf = async (codec, path, id) => filesOf(await openIn(codec, path, id))
const shop = () => fileHistoryOf(lernie, unpack('lernie-shop'), '20261225T161409Z-199cff04')

/** Two branches after `p2`, whose checkpoint holds a line that was added by hand. */
function branching(cwd) {
  const records = [
    checkpoint('p1', { 'a.txt': 'a@v1', 'new.txt': null }),
    prompt('p1', 'First'),
    edit('s1', 'two', 'TWO'),
    checkpoint('p2', { 'a.txt': 'a@v2', 'new.txt': null }),
    prompt('p2', 'Second'),
    edit('left', 'one', 'uno'),
    checkpoint('p3', { 'a.txt': 'a@v2', 'new.txt': null }),
    prompt('p3', 'Third', { parentUuid: 'p2' }),
    edit('right', 'three', 'three\nfour'),
    toolCall('made', 'Write', { file_path: 'new.txt', content: 'new\n' }),
  ]
  const backups = { 'a@v1': 'one\r\ntwo\r\nthree\r\n', 'a@v2': 'one\r\nTWO\r\nby hand\r\nthree\r\n' }
  return fileHistoryOf(claudeCode, sessionOf(records, { backups, cwd }).home)
}

describe('blame', () => {
  async function authors(history, node, side, path) {
    const { revisions, lines } = await blame(history, node, side, path)
    return lines.map((at) => revisions[at]).map((by) => `${by.authored ? 'by' : 'at'} ${by.node.id} ${by.prompt?.id}`)
  }

  test('gives each line its step and prompt, along the one branch', async () => {
    const history = await branching()
    const shared = ['by s1 p1', 'at p2 p2', 'at p1 p1']
    expect(await authors(history, 'made', 'after', 'a.txt')).toEqual(['at p1 p1', ...shared, 'by right p3'])
    expect(await authors(history, 'left', 'after', 'a.txt')).toEqual(['by left p2', ...shared])
    expect(await authors(history, 'left', 'before', 'a.txt')).toEqual(['at p1 p1', ...shared])
    expect(await authors(history, 'made', 'after', 'new.txt')).toEqual(['by made p3'])
    expect(await authors(history, 'made', 'before', 'new.txt')).toEqual([])
  })

  test('credits a lernie step with what its tools wrote, and a report with the child’s work', async () => {
    const history = await shop()
    const found = 'at message-1 message-1'
    expect(await authors(history, '009', 'after', 'src/cart.js')).toEqual([found, found, 'by 004 message-1', found])
    expect(new Set(await authors(history, '009', 'after', 'docs/discounts.md'))).toEqual(
      new Set(['by message-2 message-1']),
    )
  })

  test('gives an edit after a mid-turn prompt to the prompt that started the turn', async () => {
    const { home } = sessionOf([
      prompt('first', 'Fix it'),
      toolCall('made', 'Write', { file_path: 'a.txt', content: 'one\ntwo\n' }),
      { type: 'attachment', uuid: 'mid', attachment: { type: 'queued_command', prompt: 'Also the docs' } },
      edit('later', 'two', 'TWO'),
    ])
    const history = await fileHistoryOf(claudeCode, home)
    expect(await authors(history, 'later', 'after', 'a.txt')).toEqual(['by made first', 'by later first'])
  })

  test('passes over a version that is damaged', async () => {
    const history = await fileHistoryOf(zenith, unpack('zenith-damaged'), '01KZZVFZ')
    const { revisions, lines } = await blame(history, 'r4', 'after', 'hash-mismatch.zen')
    const { content } = await fileAt(history, 'r4', 'after', 'hash-mismatch.zen', false)
    expect(revisions.map(({ node }) => node.id)).toEqual(['r0', 'r1', 'r2', 'r4'])
    expect(lines).toHaveLength(content.text.trimEnd().split('\n').length)
  })
})

describe('compare', () => {
  test('spans branches, with true line numbers', async () => {
    const history = await branching()
    const { files } = await compare(history, end('left'), end('made'), null)
    expect(changesIn(files)).toEqual(['modified a.txt', 'added new.txt'])
    const { lines } = await compareFile(history, end('left'), end('made'), null, 'a.txt', false)
    expect(lines.filter(({ type }) => type !== 'context')).toEqual([
      { type: 'removed', text: 'uno\r', before: 1 },
      { type: 'added', text: 'one\r', after: 1 },
      { type: 'added', text: 'four\r', after: 5 },
    ])
  })

  test('says of a file that one side does not know, rather than calling it deleted', async () => {
    const records = [
      checkpoint('p', { a: 'v', b: 'v' }),
      prompt('p', 'Go'),
      toolCall('s', 'Bash', { command: 'sed -i s/x/y/ b' }),
    ]
    const history = await fileHistoryOf(claudeCode, sessionOf(records, { backups: { v: 'x' } }).home)
    expect(await compare(history, end('p'), end('s'), null)).toMatchObject({
      files: [{ path: 'b', change: 'modified', origin: null }],
      notes: [expect.stringMatching(/^b is left out. The file’s content after the change is not known.*sed -i/)],
    })
  })

  test('with the disk looks only at the files that the snapshot names', async () => {
    const project = scratchFolder()
    put(join(project, 'new.txt'), 'new\n')
    put(join(project, 'bystander'), '')
    const history = await branching(project)
    expect(changesIn((await compare(history, end('made'), 'disk', null)).files)).toEqual(['deleted a.txt'])
    await expect(compare(await shop(), end('009'), 'disk', null)).rejects.toThrow('does not record its project folder')
  })

  test('with the disk reads nothing outside the folder', async () => {
    const parent = scratchFolder()
    const project = join(parent, 'project')
    const secret = put(join(parent, 'secret'), 'private\n')
    mkdirSync(project)
    symlinkSync(parent, join(project, 'up'))
    const paths = ['../secret', secret, 'up/secret']
    const records = [checkpoint('p', Object.fromEntries(paths.map((path) => [path, 'v']))), prompt('p', 'Go')]
    const history = await fileHistoryOf(claudeCode, sessionOf(records, { backups: { v: 'x\n' }, cwd: project }).home)
    for (const path of paths) {
      const diff = await compareFile(history, end('p'), 'disk', null, path, false)
      expect(diff, path).toEqual({ type: 'unavailable', reason: expect.stringContaining('outside') })
    }
  })
})

test('the files at a node say what it changed, and where their content comes from', async () => {
  expect(changesIn((await filesAt(await shop(), '004', 'after')).filter(({ harness }) => !harness))).toEqual([
    'modified src/cart.js',
    'deleted src/legacy.js',
  ])
  const history = await branching()
  expect(await fileAt(history, 's1', 'before', 'a.txt', false)).toMatchObject({ origin: 'recorded' })
  expect(await fileAt(history, 's1', 'after', 'a.txt', false)).toMatchObject({
    origin: 'derived',
    content: { text: 'one\r\nTWO\r\nthree\r\n' },
  })
  const { content } = await fileAt(history, 's1', 'after', '/etc/passwd', false)
  expect(content).toEqual({ type: 'unavailable', reason: '/etc/passwd is not known after this step.' })
})

test('a large file waits until the user insists, and a binary one is named as such', () => {
  const large = Buffer.alloc(2_000_001, 'a')
  expect([false, true].map((insist) => contentOf('a', large, insist).type)).toEqual(['too-large', 'text'])
  expect([false, true].map((insist) => diffBytes(null, large, insist).type)).toEqual(['too-large', 'text'])
  expect(['a.PNG', 'a.bin'].map((name) => contentOf(name, Buffer.of(0), false).type)).toEqual(['image', 'binary'])
})

test.each([
  ['codex-edits', codex],
  ['pi-chess', pi],
])('in %s, a file at a step has every edit that the step’s changes show', async (fixture, codec) => {
  const store = unpack(fixture)
  let compared = 0
  for (const { id } of factsOf(fixture).histories) {
    const history = await fileHistoryOf(codec, store, id)
    for (const node of history.tree.history.graph.nodes.filter(({ edits }) => edits)) {
      for (const pair of (await changeSetOf(history, { of: 'step', node: node.id })).pairs) {
        const { calls } = await shownIn(pair, false)
        if (!calls?.some(({ lines }) => lines)) continue
        expect((await fileAt(history, node.id, 'after', pair.path, false)).edits).toEqual(calls)
        compared++
      }
    }
  }
  expect(compared).toBeGreaterThan(0)
})
