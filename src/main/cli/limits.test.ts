// Runs the built command on each store with limits on memory and CPU time. A process that exceeds them is killed.

import fs from 'node:fs'
import { dirname, join } from 'node:path'
import { constants, deflateRawSync } from 'node:zlib'
import { expect, test } from 'vitest'
import { linesOf, prompt, put, reply, SESSION, sessionOf } from '../codecs/claude-code/testing/transcripts.ts'
import { documentOf, jsonl, objectPath, revision } from '../codecs/zenith/testing/stores.ts'
import { sha256 } from '../io/files.ts'
import { LIMITS } from '../io/limits.ts'
import { newUser } from '../testing/command.ts'
import { scratchFolder } from '../testing/environment.ts'
import { factsOf, filesIn, unpack } from '../testing/fixtures.ts'
import { SOURCES } from '../testing/sources.ts'
import { has, makeFifo, needs, slashed } from '../testing/system.ts'

const MEMORY_LIMIT = 'a limit on a process’s memory'
const CAPS = has(MEMORY_LIMIT) ? 'ulimit -c 0 -d 1000000 -t 20' : 'true'
const GIB = 2 ** 30

const capped = (...args) => newUser().inShell(`${CAPS} && exec "$@"`, ...args)

/** Returns the problems that `verify` reports, and checks that it ran to completion. */
async function problemsIn(store) {
  const { code, out, err } = await capped('verify', '--json', '--in', store)
  expect({ code, err }).toEqual({ code: 1, err: '' })
  return JSON.parse(out)
}

/** The start of a zlib stream of 4 GiB of zeros. */
function bomb() {
  const mebibyte = deflateRawSync(Buffer.alloc(2 ** 20), { finishFlush: constants.Z_FULL_FLUSH })
  return Buffer.concat([Buffer.of(0x78, 0x9c), ...new Array(4096).fill(mebibyte)])
}

test('the cap stops a program that takes a gibibyte', async () => {
  needs(MEMORY_LIMIT)
  const taking = (bytes) => newUser().inShell(`${CAPS} && exec "$1" -e 'Buffer.alloc(${bytes})'`)
  expect((await taking(GIB / 8)).code).toBe(0)
  expect((await taking(GIB)).code).not.toBe(0)
})

test('a 50 MB line is read, shown and searched', async () => {
  const text = `${'0123456789 abcdefgh\n'.repeat(2_500_000)}the very end`
  const { home } = sessionOf([prompt('p', 'Go'), reply('r', text)])
  const shown = await capped('show', SESSION, '--json', '--in', home)
  const { nodes, problems, status } = JSON.parse(shown.out)
  expect([nodes[1].blocks[0].text === text, problems, status]).toEqual([true, [], 'complete'])
  expect((await capped('show', SESSION, '--in', home)).out.slice(-200)).toContain('the very end')
  expect(JSON.parse((await capped('search', 'very end', '--json', '--in', home)).out)).toMatchObject([{ node: 'r' }])
})

test('a line of 20 million nested arrays is refused before it is parsed', async () => {
  const { home, path } = sessionOf([prompt('p', 'Go')])
  fs.appendFileSync(path, `${'['.repeat(20e6)}${']'.repeat(20e6)}\n`)
  expect(await problemsIn(home)).toMatchObject([{ line: 2, message: expect.stringContaining('nested deeper') }])
})

test('a line of a gibibyte costs only itself', async () => {
  const { home, path } = sessionOf([prompt('p', 'Go')])
  fs.truncateSync(path, GIB)
  fs.appendFileSync(path, `\n${linesOf([reply('r', 'Done', {}, { parentUuid: 'p' })]).join('')}`)
  expect(JSON.parse((await capped('show', SESSION, '--json', '--in', home)).out)).toMatchObject({
    nodes: [{ id: 'p' }, { id: 'r' }],
    problems: [{ line: 2, message: 'The line is longer than the limit of 128 MiB.' }],
  })
})

test.each([
  [
    'a zenith bundle',
    () => put(join(scratchFolder(), 'a.zenithbundle'), Buffer.concat([Buffer.from('ZNBDL1\0\0'), bomb()])),
  ],
  [
    'a zenith object',
    () => documentOf({ 'versions.jsonl': jsonl([revision('v0', null, 'x')]), [objectPath(sha256('x'))]: bomb() }),
  ],
  [
    'a git bundle',
    () => {
      const archive = join(unpack('lernie-exports'), 'archive')
      const bundle = fs.readFileSync(join(archive, 'agents.bundle'))
      // One blob that declares four bytes.
      const pack = Buffer.concat([Buffer.from('PACK\0\0\0\x02\0\0\0\x01\x34'), bomb()])
      fs.writeFileSync(
        join(archive, 'agents.bundle'),
        Buffer.concat([bundle.subarray(0, bundle.indexOf('PACK')), pack]),
      )
      return archive
    },
  ],
])('a compression bomb in %s is refused', async (_, makeStore) => {
  expect((await problemsIn(makeStore()))[0].message).toMatch(/limit of 256 MiB|more than it declares/)
})

/** A store of each source, and a file of records in it. */
const RECORDS = SOURCES.map(({ recordFile }) => recordFile)

function storeWith(name, pattern, change) {
  const root = unpack(name)
  const file = filesIn(root).find((path) => pattern.test(slashed(path)))
  change(file)
  return { root, file }
}

/**
 * Inserts a line after a file's first line. The file is truncated there, `write` appends the new line without its
 * newline, and the rest is appended again.
 */
function withSecondLine(write) {
  return (path) => {
    const bytes = fs.readFileSync(path)
    fs.truncateSync(path, bytes.indexOf('\n') + 1)
    write(path)
    fs.appendFileSync(path, bytes.subarray(bytes.indexOf('\n')))
  }
}

test.each(RECORDS)('100,000 nested arrays in %s cost only their line', async (name, pattern) => {
  const field = `"payload":${'['.repeat(100_000)}${']'.repeat(100_000)}`
  // OpenCode's oldest layout has one record in each file, whose first line is its opening brace.
  const isOneRecord = (path) => /\/storage\/.*\.json$/.test(slashed(path))
  const nest = (path) =>
    fs.appendFileSync(path, isOneRecord(path) ? `${field},` : `{"type":"user","uuid":"deep",${field}}`)
  const { root, file } = storeWith(name, pattern, withSecondLine(nest))
  const message = expect.stringContaining(`limit of ${LIMITS.nesting} levels`)
  const line = isOneRecord(file) ? null : 2
  expect(await problemsIn(root)).toMatchObject([{ file, line, message }])
})

test.each(RECORDS)(
  'a line past the limit in %s is refused, or the file where that is read whole',
  async (name, pattern) => {
    const { root, file } = storeWith(
      name,
      pattern,
      withSecondLine((path) => fs.truncateSync(path, LIMITS.fileBytes)),
    )
    const message = expect.stringMatching(/line is longer than the limit of 128 MiB|is over the limit of 256 MiB/)
    expect(await problemsIn(root)).toMatchObject([{ file, message }])
  },
)

test.each(RECORDS)('a record of 50 MB in %s is no damage', async (name, pattern) => {
  const padded = (text) => text.replace('{', `{"padding":"${'x'.repeat(50e6)}",`)
  const { root } = storeWith(name, pattern, (path) => fs.writeFileSync(path, padded(fs.readFileSync(path, 'utf8'))))
  const essence = async (store) =>
    JSON.parse((await capped('list', '--json', '--in', store)).out).map(({ id, title, status }) => [id, title, status])
  expect(await essence(root)).toEqual(await essence(unpack(name)))
  expect(await capped('verify', '--in', root)).toMatchObject({ code: 0, err: '' })
})

const REPLACEMENTS = {
  'a FIFO': (path) => makeFifo(path),
  'a link to itself': (path) => fs.symlinkSync(path, path),
}

test.each(RECORDS.flatMap((records) => Object.keys(REPLACEMENTS).map((what) => [what, ...records])))(
  '%s in place of a file of %s is reported',
  async (what, name, pattern) => {
    const { root, file } = storeWith(name, pattern, (path) => {
      fs.rmSync(path)
      REPLACEMENTS[what](path)
    })
    const message = expect.stringMatching(/not a regular file|loop of symbolic links/)
    expect(await problemsIn(root)).toContainEqual(expect.objectContaining({ file, message }))
  },
)

test.each(SOURCES.map(({ walkedFile }) => walkedFile))(
  'links from folders of %s to themselves add nothing',
  async (name, pattern) => {
    const { root, file } = storeWith(name, pattern, () => undefined)
    for (let folder = dirname(file); folder !== dirname(root); folder = dirname(folder))
      for (let count = 0; count < 60; count++) fs.symlinkSync('.', join(folder, `loop${count}`))
    const { code, out } = await capped('list', '--json', '--in', root)
    expect([code, JSON.parse(out || '[]').length]).toEqual([0, factsOf(name).histories.length])
  },
)

test('a FIFO that is opened by itself is no history', async () => {
  const path = join(scratchFolder(), `${SESSION}.jsonl`)
  REPLACEMENTS['a FIFO'](path)
  expect(await capped('list', '--in', path)).toMatchObject({ code: 0, err: expect.stringContaining('No history') })
})

test('a search for stores stops at its depth, and says so', async () => {
  const parent = scratchFolder()
  const homeAt = (depth) => join(parent, ...new Array(depth - 1).fill('deeper'), '.claude')
  sessionOf([prompt('p', 'Within reach')], { home: homeAt(8) })
  sessionOf([prompt('p', 'Too deep')], { home: homeAt(9) })
  const { out, err } = await capped('list', '--json', '--in', parent)
  expect(JSON.parse(out)).toMatchObject([{ title: 'Within reach' }])
  expect(err).toContain('stopped at 8 levels')
})
