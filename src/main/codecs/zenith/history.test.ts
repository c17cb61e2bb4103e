import { readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { deflateSync } from 'node:zlib'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { sha256 } from '../../io/files.ts'
import { LIMITS } from '../../io/limits.ts'
import { propertyRuns, readWhole } from '../../testing/codec-suite.ts'
import { scratchFolder } from '../../testing/environment.ts'
import { openIn, refsIn, unpack } from '../../testing/fixtures.ts'
import { snapshotOf } from '../../testing/states.ts'
import { makeFifo } from '../../testing/system.ts'
import { zenith } from './index.ts'
import { DOC_ID, documentOf, jsonl, objectOf, objectPath, revision } from './testing/stores.ts'

const sample = (id) => openIn(zenith, join(unpack('zenith-datadir'), 'zenith'), id)
const whole = async (folder) => readWhole(zenith, (await refsIn(zenith, folder))[0])
const marked = ({ nodes }, text) => nodes.filter(({ marks }) => marks?.some((m) => m.text === text)).map(({ id }) => id)
const oneVersion = (path, text = 'a') =>
  documentOf({
    'meta.json': JSON.stringify({ path }),
    'versions.jsonl': jsonl([revision('v0', null, text)]),
    ...objectOf(text),
  })

describe('the graph', () => {
  test('comes in groups, each named on its first node', async () => {
    const { graph } = await sample('01KX371')
    expect(graph.nodes.map(({ id }) => id).join(' ')).toBe(
      'r0 r1 r2 r3 r4 v0 v1 v2 v3 v4 v5 cand0 cand1 cand2 ' +
        'run0 run0/s0 run0/s1 run0/s2 run0/s3 run0/s4 run1 run1/s0 run1/s1 prev0 prev1',
    )
    const firsts = ['Journal', 'Versions', 'Candidates', 'Runs', 'Previews'].flatMap((name) => marked(graph, name))
    expect(firsts).toEqual(['r0', 'v0', 'cand0', 'run0', 'prev0'])
    expect(graph.nodes.filter(({ outcome }) => outcome === 'failed')).toMatchObject([
      { id: 'run0/s2', parent: 'run0/s0' },
    ])
    expect([marked(graph, 'selected'), marked(graph, 'rejected')]).toEqual([['cand0'], ['cand1']])
  })

  test('marks the head, what was undone, what can be redone and names', async () => {
    const { graph } = await sample('01KWVB')
    expect(graph.head).toBe('r12')
    const found = ['head', 'undone', 'redo 1', 'redo 2', 'first-draft'].map((text) => marked(graph, text))
    expect(found).toEqual([['r12'], ['r4', 'r9', 'r13'], ['r13'], ['r14'], ['v4']])
  })

  test('keeps every holder of a repeated id, and shows what gc took as unavailable', async () => {
    const { graph, problems } = await readWhole(zenith, (await refsIn(zenith, unpack('zenith-datadir')))[0])
    expect(graph.nodes.find(({ id }) => id === 'v5').parent).toBe('v4#2')
    expect([marked(graph, 'content unavailable'), problems]).toEqual([['cand0', 'run0'], []])
  })

  test('shows both candidates that share an id', async () => {
    const candidate = (text) => ({ id: 'cand1', seq: 1, page_id: '*', snapshot_hash: sha256(text), status: 'draft' })
    const { graph } = await whole(documentOf({ 'scratch/index.jsonl': jsonl(['a', 'b', 'a'].map(candidate)) }))
    expect(graph.nodes.map(({ id }) => id)).toEqual(['cand1', 'cand1#2'])
  })

  test('shows every field of a manifest record that its node does not have', async () => {
    const history = await openIn(zenith, unpack('zenith-manifest'))
    expect((await history.body('r4')).fields.map(({ name }) => name).join()).toBe(
      'Seq,Parent,Snapshot,Label,Action id,Action version,Preview hash,Replay eligible',
    )
    expect((await history.body('r3')).fields).toContainEqual({ name: 'Affected', value: 'ellipse.lid, text.flavour' })
    expect(history.graph.nodes.at(-1).time).toBeNull()
  })

  test('keeps a time that is not the node’s own', async () => {
    const names = async (history, id) => (await history.body(id)).fields.map(({ name }) => name)
    expect(await names(await sample('01KX371'), 'cand1')).toContain('Status set')
    const folder = documentOf({ 'versions.jsonl': jsonl([revision('v0', null, 'a', { timestamp_ms: 1e30 })]) })
    expect(await names(await openIn(zenith, folder), 'v0')).toContain('Timestamp')
  })

  test('has a preview’s image beside its critiques', async () => {
    const { blocks } = await (await sample('01KX371')).body('prev0')
    expect(blocks).toMatchObject([{ type: 'image' }, { severity: 'error' }, { severity: 'info' }])
    expect(sha256(Buffer.from(blocks[0].data, 'base64'))).toMatch(/^31c438ab/)
  })

  test('of 100,000 branching records opens whole, and gives other work turns', async () => {
    const records = Array.from({ length: 100_000 }, (_, n) => revision(`r${n}`, n ? `r${(n - 1) >> 1}` : null, 'a'))
    const folder = documentOf({ 'session/journal.jsonl': jsonl(records), 'session/state.json': '{"head":"r99999"}' })
    const [ref] = await refsIn(zenith, folder)
    const order = []
    setImmediate(() => order.push('other work'))
    const { graph } = await zenith.open(ref)
    expect([order, graph.nodes.length, graph.problems]).toEqual([['other work'], 100_000, []])
    expect(graph.nodes.filter(({ abandoned }) => !abandoned)).toHaveLength(17)
  })
})

describe('the working file', () => {
  test('is marked where a version equals it, and noticed where none does', async () => {
    const file = join(scratchFolder(), 'a.zen')
    const folder = oneVersion(file)
    expect((await whole(folder)).graph.notices).toEqual([expect.stringContaining('there is no file')])
    writeFileSync(file, 'b')
    expect((await whole(folder)).graph.notices).toEqual([expect.stringContaining('unrecorded changes')])
    writeFileSync(file, 'a')
    const { graph } = await whole(folder)
    expect([marked(graph, 'working file'), graph.notices]).toEqual([['v0'], []])
  })

  test('is not read unless it is a regular .zen file', async () => {
    const folder = scratchFolder()
    writeFileSync(join(folder, 'secret'), 'a')
    makeFifo(join(folder, 'pipe.zen'))
    for (const name of ['secret', 'pipe.zen'])
      expect(marked((await whole(oneVersion(join(folder, name)))).graph, 'working file')).toEqual([])
  })

  test.each([
    ['/home/dev/shop/a.zen', '/home/dev/shop', 'a.zen'],
    ['../art/a.zen', null, 'a.zen'],
    ['C:\\dev\\a.zen', process.platform === 'win32' ? 'C:\\dev' : null, 'a.zen'],
    ['..', null, 'document.zen'],
    [undefined, null, 'document.zen'],
  ])('recorded as %s is restored to %s as %s', async (path, root, name) => {
    const { fileSource: snapshots } = await openIn(zenith, oneVersion(path))
    expect(snapshots.root).toBe(root)
    expect(await snapshots.at('v0', 'after')).toMatchObject({ whole: true, files: [{ path: name }] })
  })

  test('is replaced only if it is this document', async () => {
    const { fileSource: snapshots } = await openIn(zenith, oneVersion('a.zen', 'zenith {}'))
    const verdict = (text) => snapshots.refuseTarget(Buffer.from(text))?.reason ?? null
    expect(verdict(`\ufeff// a note\r\nzenith version=1 doc_id="${DOC_ID}" {`)).toBeNull()
    expect([verdict('zenith {}'), verdict('')]).toEqual([null, null])
    expect(verdict(`/*\nzenith doc-id="${DOC_ID}"\n*/\nzenith doc-id="OTHER" {`)).toContain('its doc id is OTHER')
    expect(verdict(`zenith {\n import doc-id="${DOC_ID}"\n}`)).toContain('no doc id')
    for (const damaged of ['  page {}\n}', '\0\0\0', 'zenith vers', `zenith doc-id="${DOC_ID.slice(0, 4)}`])
      expect(verdict(damaged)).toBeNull()
    expect(verdict('zenith doc-id="OTHER"')).toContain('Move it away')
    expect(snapshots.followUp('/x/a.zen')).toEqual(['zenith', 'sync', '/x/a.zen'])
  })
})

describe('damage', () => {
  test('to an object is found by verify and by reading it, not by opening', async () => {
    const root = unpack('zenith-damaged')
    for (const [id, node, cause] of [
      ['01KZX9', 'r2', 'is missing'],
      ['01KZZV', 'r3', 'is damaged'],
    ]) {
      const history = await openIn(zenith, root, id)
      expect(history.graph.problems).toEqual([])
      await expect((await snapshotOf(history, node, 'after')).files[0].read()).rejects.toThrow(cause)
      const batches = await Array.fromAsync(history.verify())
      expect(batches.flatMap(({ problems }) => problems)).toMatchObject([{ node }])
    }
  })

  test('a hash, a link, a FIFO or a bomb in place of an object is refused', async () => {
    const outside = join(scratchFolder(), 'object')
    writeFileSync(outside, deflateSync('link'))
    const records = ['link', 'pipe', 'bomb'].map((text) => revision(text, null, text))
    const folder = documentOf({
      'versions.jsonl': jsonl([...records, { id: 'path', seq: 0, snapshot: `../../../../../..${outside}` }]),
      [objectPath(sha256('bomb'))]: deflateSync(Buffer.alloc(LIMITS.fileBytes + 1), { level: 1 }),
      ...Object.fromEntries(['link', 'pipe'].map((text) => [`${objectPath(sha256(text))}.keep`, ''])),
    })
    symlinkSync(outside, join(folder, objectPath(sha256('link'))))
    makeFifo(join(folder, objectPath(sha256('pipe'))), join(folder, 'runs.jsonl'))
    const causes = ['not a regular file', 'outside the store', 'not a regular file', 'the limit of', 'not a SHA-256']
    expect((await whole(folder)).problems).toMatchObject(
      causes.map((cause) => ({ message: expect.stringContaining(cause) })),
    )
  })

  test('cycles, a lost head and a bad field are reported and hide nothing', async () => {
    const steps = [
      { id: 'a', parent: 'b' },
      { id: 'b', parent: 'a' },
    ]
    const { graph } = await whole(
      documentOf({
        'meta.json': '{',
        'session/state.json': '{"head":"r9"}',
        'session/journal.jsonl': jsonl([revision('r0', 'r1', 'a'), revision('r1', 'r0', 'a', { seq: 'one' })]),
        'runs.jsonl': jsonl([{ id: 'run0', seq: 0, steps }]),
      }),
    )
    expect(graph.nodes.map(({ id }) => id)).toEqual(['r0', 'r1', 'run0', 'run0/b', 'run0/a'])
    const causes = ['not valid JSON', 'no valid seq', 'not an earlier record', 'The head, r9', 'is its own ancestor']
    expect(graph.problems).toMatchObject(causes.map((cause) => ({ message: expect.stringContaining(cause) })))
  })

  test('every intact record is shown, and every broken line reported', async () => {
    const lines = readFileSync(
      join(unpack('zenith-datadir'), 'zenith/docs/01KWP2D7C8VD41X8BG54PW21YW/versions.jsonl'),
      'utf8',
    )
      .trimEnd()
      .split('\n')
    const folder = documentOf({})
    const picks = fc.array(
      fc.tuple(fc.constantFrom(...lines), fc.option(fc.integer({ min: 1, max: 100 }), { freq: 2 })),
    )
    const accounted = fc.asyncProperty(picks, async (chosen) => {
      writeFileSync(
        join(folder, 'versions.jsonl'),
        chosen.map(([line, cut]) => line.slice(0, cut ?? undefined)).join('\n'),
      )
      const { graph, history } = await whole(folder)
      const shown = await Promise.all(graph.nodes.map(async ({ id }) => (await history.raw(id))[0].text))
      expect(shown).toEqual(chosen.filter(([, cut]) => cut === null).map(([line]) => line))
      const reported = graph.problems.filter(({ node }) => !node).map(({ line }) => line)
      expect(reported).toEqual(chosen.flatMap(([, cut], index) => (cut === null ? [] : index + 1)))
    })
    await fc.assert(accounted, propertyRuns(40))
  })
})
