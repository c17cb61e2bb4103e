import { appendFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { claudeCode } from '../../codecs/claude-code/index.ts'
import { CODECS, codecOf } from '../../codecs/index.ts'
import { editingOf } from '../../files/edit-list.ts'
import { digestOfGraph } from '../../history/digest/from-graph.ts'
import { scratchFolder } from '../../testing/environment.ts'
import { fixtureNames, refsIn, unpack } from '../../testing/fixtures.ts'
import { openWithFiles } from '../opening.ts'
import { append, call, libraryOf, prompt, reply, result, write, writeSession } from '../testing/libraries.ts'

const ALL = { withEdits: true }

/** Without the names of calls, which differ between the two ways of making a digest. */
function spentIn({ models, calls }) {
  const fullest = new Map()
  for (const [call, time, model, ...rest] of calls)
    if (rest[1] >= (fullest.get(call)?.[3] ?? 0)) fullest.set(call, [time, models[model], ...rest])
  return [...fullest.values()].map(([, ...row]) => JSON.stringify(row)).sort()
}

describe.each(CODECS.flatMap(({ source }) => fixtureNames(source)))('%s', (name) => {
  test('a digest has the tokens of its history, and each file that a node names', async () => {
    const library = await libraryOf([unpack(name)])
    await library.digests.update(library.all(), ALL)
    for (const { history, spending } of library.digests.spending(library.all())) {
      const { ref } = history
      const open = await codecOf(ref).open(ref)
      expect(spentIn(spending), ref.id).toEqual(spentIn(digestOfGraph(ref.id, open.graph).spending))

      const [{ edits }] = library.digests.editing([history], () => true)
      // A step's trees also hold what its subagent changed, which is in that one's digest.
      const children = library.all().filter((each) => each !== history && each.summarized.summary.parent)
      const ofChildren = library.digests
        .editing(children, () => true)
        .flatMap((each) => each.edits.map(({ path }) => path))
      const named = open.graph.nodes.flatMap(({ id, paths = [], children: spawned = [] }) =>
        paths.filter((path) => spawned.length === 0 || !ofChildren.includes(path)).map((path) => `${id} ${path}`),
      )
      expect(edits.map(({ node, path }) => `${node} ${path}`)).toEqual(expect.arrayContaining(named))
      expect(open.graph.nodes.map(({ id }) => id)).toEqual(expect.arrayContaining(edits.map(({ node }) => node)))
    }
  })
})

test.each(fixtureNames('claude-code'))(
  'the quick digest of %s gives the log that the file history does',
  async (name) => {
    const library = await libraryOf([unpack(name)])
    await library.digests.update(library.all(), ALL)
    const described = (edits) =>
      edits
        .map(({ node, path, change, unsure, prompt }) => `${node} ${path} ${change} ${Boolean(unsure)} ${prompt?.node}`)
        .sort()
    for (const { history, edits } of library.digests.editing(library.all(), () => true)) {
      const { files } = await openWithFiles(library, history)
      const full = await editingOf(history.ref.id, files.root, files)
      expect(described(edits), history.ref.id).toEqual(described(full.edits))
    }
  },
)

test('reading a transcript in parts, cut at any byte, gives the digest of reading it at once', async () => {
  const stores = ['claude-edits', 'claude-legacy', 'claude-true-files', 'claude-reported'].map((name) => unpack(name))
  const refs = (await Promise.all(stores.map((store) => refsIn(claudeCode, store)))).flat()
  const fractions = fc.array(fc.double({ min: 0, max: 1, noNaN: true }), { minLength: 1, maxLength: 6 })
  const evenly = fc.integer({ min: 2, max: 40 }).map((n) => Array.from({ length: n }, (_, at) => at / n))
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...refs), fc.oneof(fractions, evenly), async (ref, cuts) => {
      const bytes = readFileSync(ref.path)
      const { memo: _, ...whole } = await claudeCode.digest(ref, true)
      let digest = null
      for (const cut of [...cuts.sort((a, b) => a - b), 1]) {
        writeFileSync(ref.path, bytes.subarray(0, Math.round(cut * bytes.length)))
        digest = JSON.parse(JSON.stringify(await claudeCode.digest(ref, true, digest ?? undefined)))
      }
      expect(digest).toMatchObject(JSON.parse(JSON.stringify(whole)))
    }),
    { numRuns: 150 },
  )
})

describe('a transcript', () => {
  const spend = (uuid, output, more = {}) =>
    reply(uuid, 'x'.repeat(5000), { message: { id: uuid, model: 'm', usage: { output_tokens: output } }, ...more })
  async function outputsIn(root, home) {
    const library = await libraryOf([root], { home })
    const failures = await library.digests.update(library.all(), ALL)
    expect(failures).toEqual([])
    return library.digests.spending(library.all()).flatMap(({ spending }) => spending.calls.map((row) => row[4]))
  }

  test('is read on from where it ended, and afresh once it is rewritten', async () => {
    const root = scratchFolder()
    const home = scratchFolder()
    const path = writeSession(root, 1, [prompt('p', 'Go'), spend('a', 1), spend('b', 2), spend('c', 3)])
    expect(await outputsIn(root, home)).toEqual([1, 2, 3])
    // A change in the middle shows only if those bytes are read again.
    writeFileSync(path, readFileSync(path, 'utf8').replace('"output_tokens":2', '"output_tokens":9'))
    append(path, spend('d', 4))
    expect(await outputsIn(root, home)).toEqual([1, 2, 3, 4])
    writeSession(root, 1, [prompt('p', 'Again'), spend('e', 5)])
    expect(await outputsIn(root, home)).toEqual([5])
  })

  test('gives the same with a BOM, CRLF, blank lines and damage', async () => {
    const root = scratchFolder()
    const path = writeSession(root, 1, [spend('a', 1), prompt('p', 'Go'), spend('b', 2)])
    writeFileSync(path, `\ufeff${readFileSync(path, 'utf8').replaceAll('\n', '\r\n\r\n{"broken\r\n')}`)
    appendFileSync(path, JSON.stringify(spend('c', 3)))
    expect(await outputsIn(root, scratchFolder())).toEqual([1, 2, 3])
  })

  test('is digested where the cache cannot be written, or is corrupt', async () => {
    const root = scratchFolder()
    const blocked = scratchFolder()
    const corrupt = scratchFolder()
    writeSession(root, 1, [prompt('p', 'Go'), spend('a', 7)])
    write(join(blocked, 'catalogue'), 'a file in the way')
    write(join(corrupt, 'catalogue/digests.sqlite'), 'x'.repeat(8192))
    expect([await outputsIn(root, blocked), await outputsIn(root, corrupt)]).toEqual([[7], [7]])
  })

  test('that cannot be read is named, and the others are still digested', async () => {
    const root = scratchFolder()
    const [gone] = [1, 2].map((number) => writeSession(root, number, [prompt('p', 'Go'), spend('a', number)]))
    const library = await libraryOf([root])
    rmSync(gone)
    mkdirSync(gone)
    expect(await library.digests.update(library.all(), ALL)).toEqual([expect.stringContaining(gone)])
    expect(library.digests.spending(library.all())).toHaveLength(1)
  })

  test('gets its edits when they are first asked for, even from a record with several results', async () => {
    const root = scratchFolder()
    const step = { message: { id: 'one' } }
    const both = result('r', 'read', 'text')
    both.message.content = [
      { tool_use_id: 'use-read', type: 'tool_result', content: 'text' },
      { tool_use_id: 'use-write', type: 'tool_result', content: 'File created successfully' },
    ]
    const calls = [
      call('read', 'Read', { file_path: 'a' }, step),
      call('write', 'Write', { file_path: 'b', content: '' }, step),
    ]
    writeSession(root, 1, [prompt('p', 'Go'), ...calls, both])
    const library = await libraryOf([root])
    await library.digests.update(library.all(), { withEdits: false })
    expect(library.digests.editing(library.all(), () => true)).toEqual([])
    await library.digests.update(library.all(), ALL)
    expect(library.digests.editing(library.all(), () => true)[0].edits).toMatchObject([
      { path: 'b', node: 'read', change: 'added' },
    ])
  })
})
