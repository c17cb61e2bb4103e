// The commands report each path that they cannot read, because permission is denied or a link leads out of the store.

import fs from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { newUser } from '../testing/command.ts'
import { scratchFolder } from '../testing/environment.ts'
import { factsOf, filesIn, fingerprint, unpack } from '../testing/fixtures.ts'
import { SOURCES } from '../testing/sources.ts'
import { needs, slashed } from '../testing/system.ts'

/** When the tests run as root, drops the capabilities that let root ignore file permissions. */
const AS_OWNER = process.getuid?.() === 0 ? 'setpriv --bounding-set=-dac_override,-dac_read_search' : ''
const run = (...args) => newUser().inShell(`exec ${AS_OWNER} "$@"`, ...args)

const pathsIn = (root) => [root, ...fs.readdirSync(root, { recursive: true }).map((name) => join(root, name))].sort()

async function withModes(paths, change, use) {
  needs('file modes and owners')
  const modes = paths.map((path) => [path, fs.statSync(path).mode])
  for (const [path, mode] of modes) fs.chmodSync(path, change(mode))
  try {
    return await use()
  } finally {
    for (const [path, mode] of modes) fs.chmodSync(path, mode)
  }
}

async function problemsIn(root) {
  const { code, out } = await run('verify', '--json', '--in', root)
  expect(code).toBe(1)
  return JSON.parse(out).map(({ message }) => message)
}

test.each([...new Set(SOURCES.flatMap(({ fixture, recordFile }) => [fixture, recordFile[0]]))])(
  '%s is read whole where none of it can be written',
  async (name) => {
    const root = unpack(name)
    const before = fingerprint(root)
    const paths = pathsIn(root).filter((path) => fs.existsSync(path))
    const verified = await withModes(
      paths,
      (mode) => mode & 0o555,
      () => run('verify', '--in', root),
    )
    expect(verified).toMatchObject({ code: 0, err: '' })
    expect(verified.out).toMatch(new RegExp(`^Checked ${factsOf(name).histories.length} histor`))
    expect(fingerprint(root)).toEqual(before)
  },
)

/** In each source, a folder or file that holds a history or a part of one. */
const PARTS = SOURCES.flatMap(({ parts }) => parts)

describe.each(PARTS)('in %s, %s', (name, pattern) => {
  const scene = () => {
    const root = unpack(name)
    return { root, part: pathsIn(root).find((path) => pattern.test(slashed(path))) }
  }

  test('is named when permission is denied', async () => {
    const { root, part } = scene()
    const messages = await withModes(
      [part],
      () => 0,
      () => problemsIn(root),
    )
    expect(messages.filter((message) => message.includes(basename(part))).join()).toMatch(/permission (is )?denied/)
  })

  test('is named, and not read, when it links to outside the store', async () => {
    const { root, part } = scene()
    const outside = join(scratchFolder(), basename(part))
    fs.renameSync(part, outside)
    fs.symlinkSync(outside, part)
    const files = filesIn(dirname(outside))
    for (const path of files) fs.utimesSync(path, 0, 1)
    expect((await problemsIn(root)).join()).toContain('links to outside the store')
    expect(files.filter((path) => fs.statSync(path).atimeMs > 0)).toEqual([])
  })
})

test('list names a folder that it cannot read, and shows the rest', async () => {
  const projects = join(unpack('claude-legacy'), '.claude/projects')
  const [closed, open] = fs.readdirSync(projects).map((name) => join(projects, name))
  const { code, out, err } = await withModes(
    [closed],
    () => 0,
    () => run('list', '--json', '--in', projects),
  )
  expect({ code, err }).toEqual({ code: 0, err: `Cannot read ${closed}: permission is denied.\n` })
  expect(new Set(JSON.parse(out).map(({ path }) => dirname(path)))).toEqual(new Set([open]))
})

test('a store that cannot be read is not taken for an empty one', async () => {
  const home = join(unpack('claude-edits'), '.claude')
  const { err } = await withModes(
    [home],
    () => 0,
    () => run('list', '--in', home),
  )
  expect(err).toBe(`Cannot read ${home}: permission is denied.\n`)
})
