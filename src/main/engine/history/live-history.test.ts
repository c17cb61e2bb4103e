import { appendFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import fc from 'fast-check'
import { describe, expect, onTestFinished, test } from 'vitest'
import { claudeCode } from '../../codecs/claude-code/index.ts'
import {
  append,
  call,
  libraryOf,
  linesOf,
  prompt,
  reply,
  result,
  write,
  writeSession,
} from '../../library/testing/libraries.ts'
import { propertyRuns } from '../../testing/codec-suite.ts'
import { scratchFolder } from '../../testing/environment.ts'
import { fixtureNames, refsIn, unpack } from '../../testing/fixtures.ts'
import { LiveHistory } from './live-history.ts'

const RECORDS = [prompt('ask', 'Fix it'), call('test', 'Bash', { command: 'npm test' })]

async function opened() {
  const root = scratchFolder()
  const path = writeSession(root, 1, RECORDS)
  const library = await libraryOf([root])
  const announced = []
  const live = new LiveHistory(library, library.all()[0], (info) => announced.push(info))
  onTestFinished(() => live.close())
  await live.loaded
  const labels = () => live.pages.tree.nodes.map(({ label }) => label)
  return { path, live, library, announced, labels }
}

describe('an open history', () => {
  test('picks up an append, and so does the library', async () => {
    const { path, live, library, announced, labels } = await opened()
    const before = live.pages.tree.nodes
    expect(await live.refresh()).toBe(false)
    append(path, result('failed', 'test', 'Exit code 1', { isError: true }), reply('end', 'It fails.'))
    expect(await live.refresh()).toBe(true)
    expect(labels()).toEqual(['Fix it', 'Bash npm test', 'It fails.'])
    expect(announced.at(-1)).toMatchObject({
      rows: 3,
      head: 'end',
      toolErrors: 1,
      diagnosticCount: 1,
      storeChange: null,
    })
    expect(live.pages.branch('test').leaf.id).toBe('end')
    expect(library.entries()[0].status).toBe('running')
    // What did not change is not made again, and what did is not altered under its readers.
    expect(live.pages.tree.nodes[0]).toBe(before[0])
    expect([before[1].outcome, live.pages.tree.nodes[1].outcome]).toEqual(['interrupted', 'failed'])
  })

  test('waits for the rest of half a line', async () => {
    const { path, live, labels } = await opened()
    const line = Buffer.from(linesOf([reply('end', '完成')]))
    const middle = line.indexOf('完') + 1
    appendFileSync(path, line.subarray(0, middle))
    await live.refresh()
    expect(live.info()).toMatchObject({ rows: 2, problems: [], notices: [expect.stringContaining('unfinished')] })
    appendFileSync(path, line.subarray(middle))
    await live.refresh()
    expect(labels().at(-1)).toBe('完成')
    expect(live.info()).toMatchObject({ rows: 3, problems: [], notices: [] })
  })

  test('misses no append that comes during a refresh', async () => {
    const { path, live, labels } = await opened()
    const refreshes = ['a', 'b', 'c'].map((id) => {
      append(path, reply(id, id))
      return live.refresh()
    })
    await Promise.all(refreshes)
    expect(labels().slice(2)).toEqual(['a', 'b', 'c'])
  })

  test('does not start over for an append that it has already read', async () => {
    const root = scratchFolder()
    const path = writeSession(root, 1, RECORDS)
    const library = await libraryOf([root])
    append(path, reply('end', 'Done'))
    const live = new LiveHistory(library, library.all()[0], () => {})
    await live.loaded
    const first = live.pages.tree.at(0)
    await live.refresh()
    expect(live.pages.tree.at(0)).toBe(first)
  })

  test.each([
    [
      'rewritten longer',
      [prompt('ask', 'Other'), ...RECORDS.slice(1), reply('end', 'x')],
      ['Other', 'Bash npm test', 'x'],
    ],
    ['truncated', RECORDS.slice(0, 1), ['Fix it']],
    ['emptied', [], []],
  ])('says that it was %s, and shows what is there now', async (_, records, expected) => {
    const { path, live, labels } = await opened()
    live.matchRows = [1]
    writeFileSync(path, linesOf(records))
    await live.refresh()
    expect([labels(), live.info().storeChange, live.matchRows]).toEqual([expected, 'rewritten', []])
  })

  test('stays on screen when it is deleted, and updates again if it comes back', async () => {
    const { path, live, announced, labels } = await opened()
    rmSync(path)
    await live.refresh()
    expect(announced.at(-1)).toMatchObject({ storeChange: 'deleted', rows: 2 })
    const { body } = await live.pages.content(live.pages.tree.at(0), false)
    expect(body.blocks[0].text).toContain('it is missing')
    write(path, linesOf([...RECORDS, reply('end', 'Back')]))
    await live.refresh()
    expect([labels().at(-1), live.info().storeChange]).toEqual(['Back', null])
  })

  test('stops loading, and announces nothing, once it is closed', async () => {
    const root = scratchFolder()
    writeSession(root, 1, RECORDS)
    const library = await libraryOf([root])
    const announced = []
    const live = new LiveHistory(library, library.all()[0], (info) => announced.push(info))
    live.close()
    await expect(Promise.all([live.ready, live.loaded])).rejects.toThrow('aborted')
    expect(announced).toEqual([])
  })
})

describe('a long history that was opened before', () => {
  const LONG = Array.from({ length: 2000 }, (_, at) => prompt(`p${at}`, `Prompt ${at}`))
  const textAt = async ({ pages }, row) => (await pages.content(pages.tree.at(row), false)).body.blocks[0].text

  async function remembered() {
    const root = scratchFolder()
    const home = scratchFolder()
    const path = writeSession(root, 1, LONG)
    const earlier = await libraryOf([root], { home })
    const [{ key, ref }] = earlier.all()
    const first = new LiveHistory(earlier, earlier.all()[0], () => {})
    await expect.poll(() => earlier.graphs.get(key, ref.stamp) !== undefined, { timeout: 60_000 }).toBe(true)
    first.close()
    const library = await libraryOf([root], { home })
    const again = async () => {
      const live = new LiveHistory(library, library.all()[0], () => {})
      onTestFinished(() => live.close())
      await live.ready
      return live
    }
    return { path, library, again, info: first.info(), recall: () => library.graphs.get(key, ref.stamp), key }
  }

  test('shows whole before it is read, with no files until then', async () => {
    const { again, info } = await remembered()
    const live = await again()
    const notices = [expect.stringContaining('still loading')]
    expect(live.info()).toEqual({ ...info, revision: 1, notices })
    expect([await textAt(live, 1999), live.pages.tree.history.fileSource]).toEqual(['Prompt 1999', undefined])
    expect(await textAt(live, 0)).toBe('Prompt 0')
    expect(live.info()).toEqual({ ...info, revision: 2 })
  })

  test('is not shown from memory once it has changed, even before the library has noticed', async () => {
    const { path, again } = await remembered()
    writeFileSync(path, linesOf(LONG).replaceAll('Prompt', 'Chosen'))
    const live = await again()
    expect([live.pages.tree.at(0).label, live.info().notices]).toEqual(['Chosen 0', []])
  })

  test.each([
    ['forgotten', (graphs, key) => graphs.forget([key])],
    ['gone from the library', (graphs) => graphs.keepOnly([])],
  ])('is no longer remembered once it is %s', async (_, drop) => {
    const { library, recall, key } = await remembered()
    drop(library.graphs, key)
    expect(recall()).toBeUndefined()
  })
})

test('a transcript read as it grows, in any order of lines, gives the graph of one read whole', async () => {
  const refs = await Promise.all(fixtureNames('claude-code').map((name) => refsIn(claudeCode, unpack(name))))
  const transcripts = refs.flat().map((ref) => ({ ref, lines: readFileSync(ref.path, 'latin1').split(/(?<=\n)/) }))
  const places = fc.array(fc.noBias(fc.nat()), { maxLength: 6 })
  const sorted = ({ problems, ...graph }) => ({ ...graph, problems: problems.map((p) => JSON.stringify(p)).sort() })
  const anyTranscript = fc.noBias(fc.constantFrom(...transcripts))
  const agrees = fc.asyncProperty(anyTranscript, places, places, async ({ ref, lines }, delays, cuts) => {
    const order = [...lines]
    for (const at of delays) order.splice((at % order.length) + 2, 0, ...order.splice(at % order.length, 1))
    const bytes = Buffer.from(order.join(''), 'latin1')
    writeFileSync(ref.path, '')
    let history = await claudeCode.open(ref)
    let written = 0
    for (const end of [...cuts.map((cut) => cut % (bytes.length + 1)), bytes.length].sort((a, b) => a - b)) {
      if (end === written) continue
      appendFileSync(ref.path, bytes.subarray(written, end))
      written = end
      history = await history.update(ref)
      expect(sorted(history.graph)).toEqual(sorted((await claudeCode.open(ref)).graph))
    }
  })
  await fc.assert(agrees, propertyRuns(150))
})
