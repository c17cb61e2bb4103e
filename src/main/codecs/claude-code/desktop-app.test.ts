import { mkdirSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { DEFAULT_PLACE } from '../../library/places.ts'
import { hostIn, libraryOf, titlesOf } from '../../library/testing/libraries.ts'
import { scratchFolder } from '../../testing/environment.ts'
import { claudeCode } from './index.ts'
import { prompt, put, SESSION, sessionOf } from './testing/transcripts.ts'

const OTHER = SESSION.replace('1', '2')
const COWORK = 'local-agent-mode-sessions'

const writeRecord = (path, title, cliSessionId = SESSION) => put(path, JSON.stringify({ cliSessionId, title }))
const codeTabRecord = (app) => join(app, 'claude-code-sessions/org/account/local_a.json')
const titlesFor = async (host, place = DEFAULT_PLACE, home = undefined) =>
  titlesOf((await libraryOf([place], { host, home })).entries())

function coworkTask(app, title, below = '') {
  const task = join(app, COWORK, 'org/account', below, 'local_b')
  sessionOf([prompt('p', 'Sort my receipts')], { home: join(task, '.claude'), id: OTHER })
  return { task, record: writeRecord(`${task}.json`, title, OTHER) }
}

test.each([
  ['darwin', 'Library/Application Support/Claude'],
  ['darwin', 'Library/Application Support/Claude-3p'],
  ['win32', 'AppData/Roaming/Claude'],
  ['win32', 'AppData/Local/Packages/Claude_abc123/LocalCache/Roaming/Claude'],
  ['win32', 'moved/Claude', 'APPDATA'],
  ['linux', '.config/Claude'],
  ['linux', 'moved/Claude', 'XDG_CONFIG_HOME'],
])('on %s, the tasks and titles in %s are found by default', async (platform, app, variable) => {
  const home = scratchFolder()
  sessionOf([prompt('p', 'Fix it')], { home: join(home, '.claude') })
  writeRecord(codeTabRecord(join(home, app)), 'Cart total')
  coworkTask(join(home, app), 'Receipts')
  const host = hostIn(home, variable ? { [variable]: join(home, 'moved') } : {}, platform)
  expect(await titlesFor(host)).toEqual(['Cart total', 'Receipts'])
})

describe('a Cowork task', () => {
  test.each(['', 'agent'])('in the account’s folder %j has its title from every level above it', async (below) => {
    const app = join(scratchFolder(), 'Claude')
    const { task } = coworkTask(app, 'Receipts', below)
    for (const place of [join(task, '.claude'), task, join(task, '..'), join(app, COWORK), app])
      expect(await titlesFor(hostIn(), place), place).toEqual(['Receipts'])
  })

  test.each([
    ['is damaged', (record) => put(record, '{"title":"Rec')],
    ['has no title', (record) => writeRecord(record, ' ', OTHER)],
    ['has an odd title', (record) => writeRecord(record, { text: 'Receipts' }, OTHER)],
    ['is of another transcript', (record) => writeRecord(record, 'Receipts')],
  ])('keeps its own title where the record %s', async (_how, spoil) => {
    const app = join(scratchFolder(), 'Claude')
    spoil(coworkTask(app, 'Receipts').record)
    expect(await titlesFor(hostIn(), app)).toEqual(['Sort my receipts'])
  })

  test('is not reached through a link, and neither is a record', async () => {
    const app = join(scratchFolder(), 'Claude')
    const outside = coworkTask(scratchFolder(), 'Receipts')
    const account = join(app, COWORK, 'org/account')
    sessionOf([prompt('p', 'Mine')], { home: join(account, 'local_a/.claude'), id: OTHER })
    symlinkSync(outside.record, join(account, 'local_a.json'))
    symlinkSync(outside.task, join(account, 'local_b'))
    expect(await titlesFor(hostIn(), app)).toEqual(['Mine'])
  })
})

describe('a session of the Code tab', () => {
  function sessionWith(records) {
    const host = hostIn()
    const cwd = join(host.home, 'shop')
    mkdirSync(cwd)
    sessionOf([prompt('p', 'Fix it'), ...records], { home: join(host.home, '.claude'), cwd })
    return { host, cwd, record: writeRecord(codeTabRecord(join(host.home, '.config/Claude')), 'Cart total') }
  }

  test('takes the app’s title before the model’s, but after one given in Claude Code', async () => {
    const ai = { type: 'ai-title', aiTitle: 'By the model' }
    const custom = { type: 'custom-title', customTitle: 'Mine' }
    const { host, cwd } = sessionWith([ai])
    expect(await titlesFor(host, cwd)).toEqual(['Cart total'])
    expect(await titlesFor(sessionWith([ai, custom]).host)).toEqual(['Mine'])
  })

  test('follows a rename past the catalogue, and takes no other rewrite of the record for a change', async () => {
    const { host, record } = sessionWith([])
    const home = scratchFolder()
    const [{ ref }] = (await libraryOf([DEFAULT_PLACE], { host, home })).all()
    put(record, JSON.stringify({ cliSessionId: SESSION, title: 'Cart total', lastActivityAt: 1 }))
    expect(await claudeCode.restamp(ref)).toEqual(ref)
    writeRecord(record, 'Renamed')
    expect((await claudeCode.restamp(ref)).stamp).not.toBe(ref.stamp)
    expect(await titlesFor(host, DEFAULT_PLACE, home)).toEqual(['Renamed'])
  })
})
