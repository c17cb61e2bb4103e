import { cpSync, mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { CODECS } from '../codecs/index.ts'
import { scratchFolder } from '../testing/environment.ts'
import { unpack } from '../testing/fixtures.ts'
import { discover, placeAt } from './discover.ts'
import { backtrailHome } from './home.ts'
import { DEFAULT_PLACE } from './places.ts'
import { chat, hostIn, libraryOf, titlesOf, writeSession } from './testing/libraries.ts'

const FIXTURES = {
  'claude-code': 'claude-edits',
  lernie: 'lernie-shop',
  zenith: 'zenith-datadir',
  basis: 'basis-cli',
  locode: 'locode-home',
}

/** Lays a tool's recorded store into `folder`, which stands for the tool's home. */
async function install(source, folder) {
  const root = unpack(FIXTURES[source])
  const [{ path }] = (await discover(CODECS, placeAt(root))).stores
  const [from, name] = {
    'claude-code': [path, 'projects'],
    lernie: [path, 'workspaces/shop'],
    zenith: [path.replace(/\/docs$/, '').concat('/docs'), 'docs'],
    basis: [join(root, 'basis/workspaces'), 'workspaces'],
    locode: [path.replace(/\/sessions$/, '').concat('/sessions'), 'sessions'],
  }[source]
  cpSync(from, join(folder, name), { recursive: true })
}

async function defaultSources(host) {
  const library = await libraryOf([DEFAULT_PLACE], { host })
  return [...new Set(library.entries().map(({ source }) => source))]
}

describe.each([
  ['claude-code', '.claude', 'CLAUDE_CONFIG_DIR'],
  ['lernie', '.local/share/lernie', 'LERNIE_HOME'],
  ['lernie', '.local/share/litany', 'LITANY_HOME'],
  ['zenith', '.local/share/zenith', 'ZENITH_DATA_DIR'],
  ['basis', '.local/share/basis', 'BASIS_DATA_DIR'],
  ['locode', '.locode', 'LOCODE_HOME'],
])('%s in ~/%s', (source, usual, variable) => {
  test(`is found there, or instead where ${variable} says`, async () => {
    const home = scratchFolder()
    await install(source, join(home, usual))
    expect(await defaultSources(hostIn(home))).toEqual([source])
    expect(await defaultSources(hostIn(home, { [variable]: '' }))).toEqual([source])
    expect(await defaultSources(hostIn(home, { [variable]: scratchFolder() }))).toEqual([])
    expect(await defaultSources(hostIn(scratchFolder(), { [variable]: join(home, usual) }))).toEqual([source])
  })
})

test('XDG_DATA_HOME moves the tools that follow it, unless it is relative', async () => {
  const home = scratchFolder()
  const data = join(home, '.local/share')
  const sources = ['basis', 'lernie', 'zenith']
  for (const source of sources) await install(source, join(data, source))
  expect((await defaultSources(hostIn(scratchFolder(), { XDG_DATA_HOME: data }))).sort()).toEqual(sources)
  expect((await defaultSources(hostIn(home, { XDG_DATA_HOME: 'relative' }))).sort()).toEqual(sources)
})

test('a working folder gives its own histories from the default stores', async () => {
  const host = hostIn()
  const cwd = join(host.home, 'shop')
  mkdirSync(cwd)
  writeSession(join(host.home, '.claude'), 1, chat('Here', { cwd }), cwd.replace(/[^A-Za-z0-9]/g, '-'))
  writeSession(join(host.home, '.claude'), 2, chat('Elsewhere'))
  expect(titlesOf((await libraryOf([cwd], { host })).shown)).toEqual(['Here'])
})

test('a path that does not exist is refused by name', async () => {
  await expect(libraryOf(['/no/such/place'])).rejects.toThrow('/no/such/place does not exist')
})

test.each([
  ['linux', {}, '/me/.local/share/backtrail'],
  ['linux', { XDG_DATA_HOME: '/data' }, '/data/backtrail'],
  ['darwin', {}, '/me/Library/Application Support/backtrail'],
  ['darwin', { BACKTRAIL_HOME: '/own' }, '/own'],
])('Backtrail’s own folder on %s with %o', (platform, env, expected) => {
  expect(backtrailHome(hostIn('/me', env, platform))).toBe(expected)
})
