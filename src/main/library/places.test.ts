import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { scratchFolder } from '../testing/environment.ts'
import { HOMES, install } from '../testing/sources.ts'
import { slashed } from '../testing/system.ts'
import { backtrailHome } from './home.ts'
import { DEFAULT_PLACE } from './places.ts'
import { chat, hostIn, libraryOf, titlesOf, writeSession } from './testing/libraries.ts'

async function defaultSources(host) {
  const library = await libraryOf([DEFAULT_PLACE], { host })
  return [...new Set(library.entries().map(({ source }) => source))]
}

describe.each(HOMES)('$source in $path', (usual) => {
  const { source, path, variable } = usual

  test('is found there', async () => {
    const home = scratchFolder()
    install(usual, join(home, path))
    expect(await defaultSources(hostIn(home))).toEqual([source])
  })

  if (!variable) return
  test('is found instead where its variable says', async () => {
    const home = scratchFolder()
    install(usual, join(home, path))
    expect(await defaultSources(hostIn(home, { [variable]: '' }))).toEqual([source])
    expect(await defaultSources(hostIn(home, { [variable]: scratchFolder() }))).toEqual([])
    expect(await defaultSources(hostIn(scratchFolder(), { [variable]: join(home, path) }))).toEqual([source])
  })
})

test('XDG_DATA_HOME moves the tools that follow it, unless it is relative', async () => {
  const home = scratchFolder()
  const data = join(home, '.local/share')
  const following = HOMES.filter(({ path }) => path.startsWith('.local/share/'))
  for (const usual of following) install(usual, join(home, usual.path))
  const sources = [...new Set(following.map(({ source }) => source))].sort()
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
  expect(slashed(backtrailHome(hostIn('/me', env, platform)))).toBe(expected)
})
