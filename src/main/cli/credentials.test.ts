// Tools keep credentials beside their histories. The file system's access times show what the commands read.
import { cpSync, readFileSync, statSync, utimesSync } from 'node:fs'
import { join, relative } from 'node:path'
import { expect, test } from 'vitest'
import { put } from '../codecs/claude-code/testing/transcripts.ts'
import { newUser } from '../testing/command.ts'
import { filesIn, unpack } from '../testing/fixtures.ts'

const DATA = '.local/share'
/** Each tool's home, a fixture's folder, and where that goes in the home. */
const TOOLS = [
  ['.claude', 'claude-subagents', '.claude', ''],
  ['.locode', 'locode-home', '.locode', ''],
  [`${DATA}/lernie`, 'lernie-shop', '', 'workspaces/shop'],
  [`${DATA}/zenith`, 'zenith-datadir', 'zenith', ''],
  [`${DATA}/basis`, 'basis-cli', 'basis', ''],
]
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
const DOCUMENTED = new RegExp(
  [
    String.raw`^\.claude/(projects/[^/]+/([^/]+\.jsonl|[^/]+/(subagents/.*agent-[^/]+|tool-results/[^/]+))|file-history/.+)$`,
    String.raw`^\.locode/sessions/[^/]+/(rollout-[^/]+\.jsonl|\.cwd)$`,
    String.raw`/lernie/workspaces/shop/(steps/|inbox/|repo\.git/(objects/|refs/|packed-refs$))`,
    '/zenith/docs/',
    '/basis/workspaces/',
  ].join('|'),
)

const markUnread = (path) => utimesSync(path, 0, statSync(path).mtime)
const wasRead = (path) => statSync(path).atimeMs > 0

function userWithTools(withHistories) {
  const user = newUser()
  for (const [tool, name, from, to] of TOOLS) {
    if (withHistories) cpSync(join(unpack(name), from), join(user.home, tool, to), { recursive: true })
    for (const file of PRIVATE) put(join(user.home, tool, file), '{"token":"private"}\n')
  }
  const files = filesIn(user.home)
  for (const path of files) markUnread(path)
  return { ...user, filesRead: () => files.filter(wasRead).map((path) => relative(user.home, path)) }
}

function skipWithoutAccessTimes(skip) {
  const probe = put(join(newUser().folder, 'probe'), 'x')
  markUnread(probe)
  readFileSync(probe)
  skip(!wasRead(probe), 'the temporary folder keeps no access times')
}

const PLACES = [
  ['by default', () => []],
  ['when each home is opened', (home) => TOOLS.flatMap(([tool]) => ['--in', join(home, tool)])],
  ['when the folder above them is opened', (home) => ['--in', home]],
]

test.for(PLACES)('only the documented paths are read %s', async ([, placesIn], { skip }) => {
  skipWithoutAccessTimes(skip)
  const { run, home, filesRead } = userWithTools(true)
  for (const command of [['list'], ['verify'], ['index']])
    expect((await run(...command, ...placesIn(home))).code).toBe(0)
  for (const [tool] of TOOLS) expect(filesRead().join('\n')).toContain(tool)
  expect(filesRead().filter((path) => !DOCUMENTED.test(path))).toEqual([])
})

test.for(PLACES)('nothing is read in homes that have no history yet %s', async ([, placesIn], { skip }) => {
  skipWithoutAccessTimes(skip)
  const { json, home, filesRead } = userWithTools(false)
  expect([await json('list', ...placesIn(home)), filesRead()]).toEqual([[], []])
})

test('a search of a folder passes by the keys in it', async ({ skip }) => {
  skipWithoutAccessTimes(skip)
  const { json, home } = newUser()
  const names = ['.ssh/work', '.aws/config', 'id_ed25519', 'api-token.txt', 'shop/credentials', 'shop/.env.bak']
  const files = names.map((name) => put(join(home, name), 'private'))
  for (const path of files) markUnread(path)
  expect([await json('list', '--in', home), files.filter(wasRead)]).toEqual([[], []])
})
