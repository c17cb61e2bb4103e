import { appendFileSync, renameSync, rmSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { expect, onTestFinished, test, vi } from 'vitest'
import { scratchFolder } from '../testing/environment.ts'
import { unpack } from '../testing/fixtures.ts'
import { DEFAULT_PLACE } from './places.ts'
import { append, chat, hostIn, libraryOf, linesOf, titlesOf, write, writeSession } from './testing/libraries.ts'
import { LibraryWatcher } from './watching.ts'

const PATIENCE = { timeout: 30_000, interval: 10 }
const NEVER_MS = 3_600_000

/** With polling turned off, changes can be noticed only through file events. */
async function watched(places, { tickMs = NEVER_MS, ...options } = {}) {
  const library = await libraryOf(places, options)
  const errors = []
  const refreshed = Promise.withResolvers()
  const listener = { onEvent() {}, onRefreshed: refreshed.resolve, onError: (error) => errors.push(error) }
  const watcher = new LibraryWatcher(library, listener, { settleMs: 10, tickMs })
  onTestFinished(async () => {
    await watcher.close()
    expect(errors).toEqual([])
  })
  watcher.sync()
  const shows = (...titles) => expect.poll(() => titlesOf(library.shown), PATIENCE).toEqual(titles)
  return { library, shows, isWatching: refreshed.promise }
}

const rename = (path, customTitle) => append(path, { type: 'custom-title', customTitle })

test('follows sessions as they are added, appended to and deleted', async () => {
  const root = scratchFolder()
  const first = writeSession(root, 1, chat('A'))
  const { shows, isWatching } = await watched([root])
  await isWatching
  const second = writeSession(root, 2, chat('B'), '-home-dev-blog')
  await shows('A', 'B')
  rename(second, 'Renamed')
  await shows('A', 'Renamed')
  rmSync(first)
  await shows('Renamed')
})

test('misses nothing between listing a store and watching it', async () => {
  const root = scratchFolder()
  const path = writeSession(root, 1, chat('A'))
  const library = await libraryOf([root])
  rename(path, 'Renamed')
  const listener = { onEvent() {}, onRefreshed() {}, onError: expect.unreachable }
  const watcher = new LibraryWatcher(library, listener, { settleMs: 10, tickMs: NEVER_MS })
  onTestFinished(() => watcher.close())
  watcher.sync()
  await expect.poll(() => titlesOf(library.shown), PATIENCE).toEqual(['Renamed'])
})

test('watches inside a tree of folders that arrives whole', async () => {
  const root = scratchFolder()
  const elsewhere = scratchFolder()
  const project = dirname(writeSession(root, 1, chat('A')))
  const { shows, isWatching } = await watched([root])
  await isWatching
  const addAgent = (folder, title) =>
    write(join(folder, `session/subagents/agent-${title}.jsonl`), linesOf(chat(title)))
  addAgent(elsewhere, 'B')
  renameSync(join(elsewhere, 'session'), join(project, 'session'))
  await shows('A', 'B')
  // Twice, since the listing that follows a new watch may catch the first.
  addAgent(project, 'C')
  await shows('A', 'B', 'C')
  addAgent(project, 'D')
  await shows('A', 'B', 'C', 'D')
})

test('keeps watching when the store’s folder is replaced', async () => {
  const root = scratchFolder()
  writeSession(root, 1, chat('A'))
  const { shows, isWatching } = await watched([root], { tickMs: 50 })
  await isWatching
  rmSync(join(root, 'projects'), { recursive: true })
  writeSession(root, 2, chat('B'))
  await shows('B')
  writeSession(root, 3, chat('C'))
  await shows('B', 'C')
  writeSession(root, 4, chat('D'))
  await shows('B', 'C', 'D')
})

test('follows a single file', async () => {
  const path = writeSession(scratchFolder(), 1, chat('A', { parentUuid: null }))
  const { shows } = await watched([path], { tickMs: 20 })
  rename(path, 'Renamed')
  await shows('Renamed')
})

test('finds a default store that appears later', async () => {
  const host = hostIn()
  const { shows } = await watched([DEFAULT_PLACE], { host, tickMs: 20 })
  writeSession(join(host.home, '.claude'), 1, chat('First ever'))
  await shows('First ever')
})

test('notices that a database has gained an agent', async () => {
  const { library, isWatching } = await watched([unpack('basis-cli')], { tickMs: 50 })
  await isWatching
  const before = library.shown.size
  const database = new DatabaseSync(library.entries().find(({ path }) => path.endsWith('.sqlite')).path)
  database.exec(`CREATE TEMP TABLE copy AS SELECT * FROM agents LIMIT 1; UPDATE copy SET id = 'agent-1-1';
    INSERT INTO agents SELECT * FROM copy`)
  database.close()
  await expect.poll(() => library.shown.size, PATIENCE).toBe(before + 1)
})

test('shows a session as running while it grows, and as complete once it is silent', async () => {
  const root = scratchFolder()
  const path = writeSession(root, 1, chat('A'))
  const { library, isWatching } = await watched([root], { tickMs: 50 })
  await isWatching
  const status = () => [...library.shown.values()][0].status
  expect(status()).toBe('complete')
  rename(path, 'B')
  await expect.poll(status, PATIENCE).toBe('running')
  library.all()[0].grewAt -= 60_000
  await expect.poll(status, PATIENCE).toBe('complete')
})

test.each([
  ['locode-home', (path) => path],
  ['lernie-shop', (path) => join(path, 'driver.log')],
  ['lernie-shop', (path) => join(path, '../../repo.git/refs/heads/agents', basename(path))],
])('in %s, a history that grows is read again without listing its store', async (name, fileOf) => {
  const { library, isWatching } = await watched([unpack(name)])
  await isWatching
  const relist = vi.spyOn(library, 'relist')
  const [history] = library.all()
  const { stamp } = history.ref
  appendFileSync(fileOf(history.ref.path), '\n')
  await expect.poll(() => history.ref.stamp, PATIENCE).not.toBe(stamp)
  expect(relist).not.toHaveBeenCalled()
})

test('a large store is listed again on a thread', async () => {
  const root = scratchFolder()
  const titles = Array.from({ length: 200 }, (_, number) => `Chore ${1000 + number}`)
  const paths = titles.map((title, number) => writeSession(root, number, chat(title)))
  const { shows, isWatching } = await watched([root])
  await isWatching
  rmSync(paths[0])
  writeSession(root, 200, chat('Last'))
  await shows(...titles.slice(1), 'Last')
})
