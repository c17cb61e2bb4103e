// Tools keep credentials beside their histories. The file system's access times show what the commands read.

import { readFileSync, statSync, utimesSync } from 'node:fs'
import { join, relative } from 'node:path'
import { expect, test } from 'vitest'
import { put } from '../codecs/claude-code/testing/transcripts.ts'
import { codecOf } from '../codecs/index.ts'
import { DEFAULT_PLACE } from '../library/places.ts'
import { hostIn, libraryOf } from '../library/testing/libraries.ts'
import { newUser } from '../testing/command.ts'
import { filesIn } from '../testing/fixtures.ts'
import { HOMES, install } from '../testing/sources.ts'
import { slashed } from '../testing/system.ts'

const PRIVATE = [
  '.credentials.json',
  '.claude.json',
  '.env',
  'auth.json',
  'config.toml',
  'credentials',
  'history.jsonl',
  'settings.json',
  'shell-snapshots/snapshot-bash.sh',
  'debug/latest.txt',
]

const isDocumented = (file) =>
  HOMES.some(
    ({ path, read }) => slashed(file).startsWith(`${slashed(path)}/`) && read.test(slashed(relative(path, file))),
  )

const markUnread = (path) => utimesSync(path, 0, statSync(path).mtime)
const wasRead = (path) => statSync(path).atimeMs > 0

function userWithTools(withHistories) {
  const user = newUser()
  for (const usual of HOMES) {
    const folder = join(user.home, usual.path)
    if (withHistories) install(usual, folder)
    for (const file of [...PRIVATE, ...(usual.beside ?? [])]) put(join(folder, file), '{"token":"private"}\n')
  }
  const files = filesIn(user.home)
  for (const path of files) markUnread(path)
  return { ...user, filesRead: () => files.filter(wasRead).map((path) => slashed(relative(user.home, path))) }
}

function skipWithoutAccessTimes(skip) {
  const probe = put(join(newUser().folder, 'probe'), 'x')
  markUnread(probe)
  readFileSync(probe)
  skip(!wasRead(probe), 'the temporary folder keeps no access times')
}

const PLACES = [
  ['by default', () => []],
  ['when each home is opened', (home) => HOMES.flatMap(({ path }) => ['--in', join(home, path)])],
  ['when the folder above them is opened', (home) => ['--in', home]],
]

test.for(PLACES)('only the documented paths are read %s', async ([, placesIn], { skip }) => {
  skipWithoutAccessTimes(skip)
  const { run, home, filesRead } = userWithTools(true)
  for (const command of ['list', 'index']) expect(await run(command, ...placesIn(home))).toMatchObject({ code: 0 })
  // One of the fixture stores has a truncated record.
  expect((await run('verify', ...placesIn(home))).out).toMatch(/Checked \d+ histories: 1 problem/)
  for (const { path } of HOMES) expect(filesRead().join('\n')).toContain(path)
  expect(filesRead().filter((path) => !isDocumented(path))).toEqual([])
})

test.for(PLACES)('nothing is read in homes that have no history yet %s', async ([, placesIn], { skip }) => {
  skipWithoutAccessTimes(skip)
  const { json, home, filesRead } = userWithTools(false)
  expect([await json('list', ...placesIn(home)), filesRead()]).toEqual([[], []])
})

test('the files of a history are among the documented paths', async () => {
  const { home } = userWithTools(true)
  const library = await libraryOf([DEFAULT_PLACE], { host: hostIn(home) })
  const files = await Promise.all(library.all().map(({ ref }) => codecOf(ref).filesOf(ref)))
  const paths = files.flat().map(({ path }) => slashed(relative(home, path)))
  for (const { path } of HOMES) expect(paths.join('\n')).toContain(path)
  expect(paths.filter((path) => !isDocumented(path))).toEqual([])
})

test('a search of a folder does not read the keys in it', async ({ skip }) => {
  skipWithoutAccessTimes(skip)
  const { json, home } = newUser()
  const names = ['.ssh/work', '.aws/config', 'id_ed25519', 'api-token.txt', 'shop/credentials', 'shop/.env.bak']
  const files = names.map((name) => put(join(home, name), 'private'))
  for (const path of files) markUnread(path)
  expect([await json('list', '--in', home), files.filter(wasRead)]).toEqual([[], []])
})
