import { execFile } from 'node:child_process'
import { cpSync, existsSync, readFileSync, rmSync, symlinkSync, truncateSync, utimesSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { promisify } from 'node:util'
import { describe, expect, test } from 'vitest'
import { scratchFolder } from '../testing/environment.ts'
import { fingerprint } from '../testing/fixtures.ts'
import { needs } from '../testing/system.ts'
import { Catalogue } from './catalogue.ts'
import { livenessOf } from './liveness.ts'
import {
  append,
  chat,
  libraryOf,
  prompt,
  reply,
  sessionId,
  titlesOf,
  WORKER_FILE,
  write,
  writeSession,
} from './testing/libraries.ts'

const catalogueIn = (home) => join(home, 'catalogue/histories.sqlite')

function sql(home, statement) {
  const database = new DatabaseSync(catalogueIn(home))
  const rows = database.prepare(statement).all()
  database.close()
  return rows
}

function storeOf(...titles) {
  const root = scratchFolder()
  const files = titles.map((title, index) =>
    writeSession(root, index, chat(title, { second: index, parentUuid: null })),
  )
  return { root, files, home: scratchFolder() }
}

const listed = async (root, home) => titlesOf((await libraryOf([root], { home })).entries())

describe('the library', () => {
  test('lists newest first, and changes nothing in the store', async () => {
    const { root } = storeOf('Old', 'New')
    const before = fingerprint(root)
    expect((await libraryOf([root])).entries().map(({ title }) => title)).toEqual(['New', 'Old'])
    expect(fingerprint(root)).toEqual(before)
  })

  test('holds a history once however it was reached, until its last place is removed', async () => {
    const { root, files } = storeOf('A', 'B')
    const library = await libraryOf([root, files[0], root])
    expect([...library.shown.values()].map(({ places }) => places.sort())).toEqual([[root], [root, files[0]]])
    library.remove(root)
    expect(titlesOf(library.shown)).toEqual(['A'])
    library.remove(files[0])
    expect(library.shown.size).toBe(0)
  })

  test('keeps two copies of a history apart', async () => {
    const { root } = storeOf('A')
    const copy = scratchFolder()
    cpSync(root, copy, { recursive: true })
    expect(titlesOf((await libraryOf([root, copy])).shown)).toEqual(['A', 'A'])
  })

  test('lists an unreadable history, and leaves it out of the catalogue', async () => {
    const { root, files, home } = storeOf('A')
    symlinkSync('nowhere', join(dirname(files[0]), `${sessionId(9)}.jsonl`))
    expect(await listed(root, home)).toEqual(['A', expect.stringContaining('it is missing')])
    expect(sql(home, 'SELECT key FROM histories')).toHaveLength(1)
  })

  test.each([
    ['complete', false, 1_000, null, 'complete'],
    ['complete', false, 1_000, 1_000, 'running'],
    ['complete', false, 9_000, 9_000, 'complete'],
    ['failed', false, 0, 0, 'failed'],
    ['interrupted', true, 5_000, null, 'running'],
    ['interrupted', true, 60_000, null, 'interrupted'],
    ['interrupted', true, 60_000, 60_000, 'running'],
    ['interrupted', true, 600_000, 600_000, 'interrupted'],
    ['interrupted', false, 0, 0, 'interrupted'],
  ])('%s, open-ended %s, written %i ms ago, seen to grow %s ms ago: %s', (status, openEnded, age, grew, expected) => {
    const summarized = { summary: { status, updatedAt: -age }, openEnded }
    expect(livenessOf(summarized, grew === null ? null : -grew, undefined, 0).status).toBe(expected)
  })
})

describe('the catalogue', () => {
  test('answers for a history until that changes', async () => {
    const { root, files, home } = storeOf('A', 'B')
    await listed(root, home)
    sql(home, `UPDATE histories SET summarized = json_set(summarized, '$.summary.title', 'Remembered')`)
    append(files[1], prompt('q', 'More'))
    expect(await listed(root, home)).toEqual(['B', 'Remembered'])
  })

  test('is updated from the appended bytes only, and from all of a file that was rewritten', async () => {
    const root = scratchFolder()
    const home = scratchFolder()
    const filler = (uuid) => reply(uuid, 'x'.repeat(20_000))
    const titled = (customTitle) => ({ type: 'custom-title', customTitle })
    const path = writeSession(root, 1, [prompt('p', 'Go'), filler('a'), titled('First'), filler('b')])
    expect(await listed(root, home)).toEqual(['First'])
    // No agent edits a file like this. The edit shows which bytes are read.
    writeFileSync(path, readFileSync(path, 'utf8').replace('First', 'Other'))
    append(path, prompt('q', 'More'))
    const [entry] = (await libraryOf([root], { home })).entries()
    expect(entry).toMatchObject({ title: 'First', status: 'interrupted' })
    append(path, titled('Renamed'))
    expect(await listed(root, home)).toEqual(['Renamed'])
    writeSession(root, 1, [prompt('p', 'Anew'), filler('a'), filler('b'), filler('c')])
    expect(await listed(root, home)).toEqual(['Anew'])
  })

  test('takes a title from a summary in a neighbour, for a history that grew too', async () => {
    const { root, files, home } = storeOf('A', 'B')
    for (const file of files) utimesSync(file, 1000, 1000)
    await listed(root, home)
    append(files[0], reply('leaf', 'Later.'))
    append(files[1], { type: 'summary', summary: 'Summed up', leafUuid: 'leaf' })
    expect(await listed(root, home)).toEqual(['B', 'Summed up'])
  })

  test.each([
    ['not a database', (home) => writeFileSync(catalogueIn(home), 'text '.repeat(2000))],
    ['cut short', (home) => truncateSync(catalogueIn(home), 5000)],
    ['overwritten in part', (home) => writeFileSync(catalogueIn(home), readFileSync(catalogueIn(home)).fill(7, 4096))],
    ['damaged in a row', (home) => sql(home, `UPDATE histories SET summarized = '{"summ'`)],
    ['without its table', (home) => sql(home, 'DROP TABLE histories')],
    ['from another release', (home) => sql(home, 'PRAGMA user_version = 7')],
    ['deleted', (home) => rmSync(dirname(catalogueIn(home)), { recursive: true })],
  ])('is rebuilt unasked when it is %s', async (_, spoil) => {
    const { root, home } = storeOf('A', 'B')
    ;(await libraryOf([root], { home })).close()
    sql(home, `UPDATE histories SET summarized = json_set(summarized, '$.summary.title', 'Stale')`)
    spoil(home)
    expect(await listed(root, home)).toEqual(['A', 'B'])
    expect(sql(home, 'SELECT key FROM histories')).toHaveLength(2)
  })

  test('is made again when it is deleted while open', async () => {
    needs('files that can be deleted while open')
    const { root, home } = storeOf('A')
    const library = await libraryOf([root], { home })
    rmSync(dirname(catalogueIn(home)), { recursive: true })
    await library.add(storeOf('B').root)
    await library.summarize()
    expect(existsSync(catalogueIn(home))).toBe(true)
  })

  test('is not needed where it cannot be created', async () => {
    expect(await listed(storeOf('A').root, write(join(scratchFolder(), 'a file'), ''))).toEqual(['A'])
  })

  test('is read, and left alone, while another connection holds it for writing', async () => {
    const { root, files, home } = storeOf('A', 'B')
    await listed(root, home)
    const holder = new DatabaseSync(catalogueIn(home))
    holder.exec(`BEGIN IMMEDIATE; INSERT INTO histories VALUES ('held', '', '{}')`)
    append(files[1], { type: 'custom-title', customTitle: 'C' })
    expect(await listed(root, home)).toEqual(['A', 'C'])
    holder.exec('COMMIT')
    holder.close()
    expect(sql(home, 'SELECT key FROM histories')).toHaveLength(3)
  })

  test('is built by two processes at once, on their threads, with the same answers', async () => {
    const root = scratchFolder()
    const home = scratchFolder()
    const titles = Array.from({ length: 240 }, (_, index) => `Session ${index}`)
    for (const [index, title] of titles.entries()) writeSession(root, index, chat(title), `-project-${index % 7}`)
    const options = { home, host: { home, env: {}, platform: 'linux' }, workerFile: WORKER_FILE }
    const script = write(
      join(scratchFolder(), 'list.mjs'),
      `import { Library } from ${JSON.stringify(new URL('library.ts', import.meta.url))}
      const library = new Library(${JSON.stringify(options)})
      await library.add(${JSON.stringify(root)})
      await library.summarize()
      console.log(JSON.stringify(library.entries().map(({ title }) => title).sort()))
      library.close()`,
    )
    const list = async () => JSON.parse((await promisify(execFile)(process.execPath, [script])).stdout)
    expect(await Promise.all([list(), list()])).toEqual([titles.toSorted(), titles.toSorted()])
    expect(sql(home, 'PRAGMA integrity_check')).toEqual([{ integrity_check: 'ok' }])
    expect(sql(home, 'SELECT key FROM histories')).toHaveLength(titles.length)
  })

  test('drops the histories that are no longer wanted', () => {
    const catalogue = new Catalogue(scratchFolder())
    catalogue.write(['a', 'b'].map((key) => [key, { stamp: key, summarized: {} }]))
    catalogue.keepOnly(['b'])
    expect([...catalogue.read(['a', 'b']).keys()]).toEqual(['b'])
    catalogue.close()
  })
})
