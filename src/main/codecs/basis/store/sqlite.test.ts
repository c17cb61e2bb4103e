import { spawnSync } from 'node:child_process'
import { closeSync, openSync, readdirSync, readFileSync, statSync, truncateSync, writeSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { Worker } from 'node:worker_threads'
import { expect, onTestFinished, test, vi } from 'vitest'
import { Tables } from '../../../storage/sqlite/tables.ts'
import { scratchFolder } from '../../../testing/environment.ts'
import { fingerprint, refsIn } from '../../../testing/fixtures.ts'
import { makeFifo, needs } from '../../../testing/system.ts'
import { basis } from '../index.ts'
import { change, databaseOf, idAt, jsonLines, prompt, readAll, readOne, reply, write } from '../testing/stores.ts'
import { databases } from './tables.ts'

const agents = (count) => Array.from({ length: count }, (_, n) => ({ items: [prompt(1, null, `Prompt ${n}`)] }))
const copiesIn = (folder) => readdirSync(folder).filter((name) => name.startsWith('backtrail-sqlite-'))
const listing = (path) =>
  `const { basis } = await import(${JSON.stringify(new URL('../index.ts', import.meta.url))})
   const refs = await basis.list({ path: ${JSON.stringify(path)} })`

test("follows a live writer's -wal file, and only the changed agent's stamp moves", async () => {
  const path = databaseOf(agents(2))
  const writer = new DatabaseSync(path)
  writer.exec('PRAGMA journal_mode = WAL')
  const [first, second] = await refsIn(basis, path)
  const state = JSON.stringify({ transcript: { items: [prompt(1, null, 'Prompt 0'), reply(2, 1, 'Only in the log')] } })
  writer.prepare('UPDATE agent_memory SET revision = 2, state_json = ? WHERE agent_id = ?').run(state, first.id)
  const before = fingerprint(dirname(path))

  expect(await basis.restamp(second)).toEqual(second)
  const grown = await basis.restamp(first)
  expect(grown.stamp).not.toBe(first.stamp)
  expect((await basis.open(grown)).graph.nodes.at(-1).label).toBe('Only in the log')
  expect(fingerprint(dirname(path))).toEqual(before)

  writer.prepare('DELETE FROM agents WHERE id = ?').run(second.id)
  expect(await basis.restamp(second)).toBeNull()
  writer.close()
})

test('a copy stays open for its reader while a newer one replaces it', async () => {
  const path = databaseOf(agents(1))
  const revision = (tables) => Number(tables.rows('agent_memory', idAt('agent', 0))[0]?.revision)
  const seen = await databases.withTables(path, async (older) => {
    change(path, 'UPDATE agent_memory SET revision = 2')
    return [await databases.withTables(path, revision), revision(older)]
  })
  expect(seen).toEqual([2, 1])
})

test('leaves no copy behind, even when killed', async () => {
  needs('files that can be deleted while open')
  const path = databaseOf(agents(1))
  await readAll(path)
  expect(copiesIn(tmpdir())).toEqual([])

  const TMPDIR = scratchFolder()
  const script = `${listing(path)}; if (refs.length === 1) process.kill(process.pid, 'SIGKILL')`
  const { signal } = spawnSync(process.execPath, ['--input-type=module', '-e', script], {
    env: { ...process.env, TMPDIR },
  })
  expect(signal).toBe('SIGKILL')
  expect(copiesIn(TMPDIR)).toEqual([])
})

test('reads in a worker thread', async () => {
  const script = `${listing(databaseOf(agents(2)))}
    const { parentPort } = await import('node:worker_threads')
    parentPort.postMessage((await basis.summarize(refs[1])).summary.title)`
  const worker = new Worker(write(join(scratchFolder(), 'worker.mjs'), script))
  expect(await new Promise((resolve, reject) => worker.once('message', resolve).once('error', reject))).toBe('Prompt 1')
})

test('reads more databases at once than it keeps open', async () => {
  const paths = Array.from({ length: 40 }, () => databaseOf(agents(1)))
  const read = await Promise.all(paths.map((path) => readOne(path)))
  expect(read.map(({ summary }) => summary.title)).toEqual(paths.map(() => 'Prompt 0'))
})

test('other work runs between the agents of a listing', async () => {
  const path = databaseOf(agents(50))
  await databases.withTables(path, () => {})
  // Each row that is read uses up a whole time slice.
  let now = performance.now()
  let rows = 0
  let mostInOneTurn = 0
  const { rows: read } = Tables.prototype
  vi.spyOn(performance, 'now').mockImplementation(() => now)
  vi.spyOn(Tables.prototype, 'rows').mockImplementation(function (...query) {
    now += 100
    if (rows === 0) setImmediate(() => (rows = 0))
    mostInOneTurn = Math.max(mostInOneTurn, ++rows)
    return read.apply(this, query)
  })
  onTestFinished(() => vi.restoreAllMocks())
  expect(await refsIn(basis, path)).toHaveLength(50)
  expect(mostInOneTurn).toBeGreaterThan(0)
  expect(mostInOneTurn).toBeLessThan(20)
})

test("runs none of the database's own SQL", async () => {
  const path = databaseOf(agents(1))
  const endless = 'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) AS scope FROM n'
  change(
    path,
    `DROP TABLE audit_events; CREATE VIEW audit_events AS ${endless};
     ALTER TABLE agents ADD COLUMN model AS ('computed')`,
  )
  const { summary, bodies } = await readOne(path)
  expect(summary.status).toBe('complete')
  expect(JSON.stringify(bodies)).not.toContain('computed')
})

test('a missing column, a huge number or a bad field costs only itself', async () => {
  const path = databaseOf(agents(3))
  change(
    path,
    `ALTER TABLE agents DROP COLUMN name; DROP TABLE agent_runs; UPDATE agents SET created_at = 9223372036854775807;
     UPDATE agents SET config_json = '{' WHERE id = '${idAt('agent', 1)}';
     DELETE FROM agent_memory WHERE agent_id = '${idAt('agent', 2)}'`,
  )
  expect((await readAll(path)).map(({ summary, problems }) => [summary.status, problems[0]?.message])).toEqual([
    ['complete', undefined],
    ['complete', expect.stringContaining('config_json')],
    ['unknown', expect.stringContaining('is missing')],
  ])
})

test('a file that is cut short still gives the agents before the cut, and reports the rest', async () => {
  const long = (n) => ({ items: [prompt(1, null, `Prompt ${n}`), reply(2, 1, 'x'.repeat(20_000))] })
  const path = databaseOf([0, 1, 2, 3].map(long))
  truncateSync(path, statSync(path).size - 30_000)
  const all = await readAll(path)
  expect(all.map(({ summary }) => summary.status)).toEqual(['complete', 'complete', 'unknown', 'unknown'])
  expect(all.map(({ problems }) => problems.length > 0)).toEqual([false, false, true, true])
})

test('a database that cannot be read is reported, and hides no other', async () => {
  const workspaces = join(scratchFolder(), 'mentra/workspaces')
  databaseOf(agents(1), join(workspaces, 'a/runtime.sqlite'))
  const garbled = openSync(databaseOf(agents(1), join(workspaces, 'b/runtime.sqlite')), 'r+')
  writeSync(garbled, 'Something else entirely')
  closeSync(garbled)
  write(join(workspaces, 'c/runtime.sqlite'), '')
  makeFifo(join(workspaces, 'c/runtime-00.sqlite'))
  expect((await readAll(workspaces)).map(({ problems }) => problems[0]?.message)).toEqual([
    undefined,
    expect.stringContaining('not a database'),
    expect.stringContaining('not a regular file'),
  ])
})

test('a saved transcript outside the store is read only from its usual place, and only if it belongs', async () => {
  const ours = [prompt(1, null, 'Start'), reply(2, 1, 'Replaced')]
  const shown = async (route, log) => {
    const transcript_path = write(join(scratchFolder(), route), jsonLines(log))
    const audit = [[3, 'memory_compaction_proposed', { transcript_path }]]
    const { graph } = await readOne(databaseOf([{ items: [ours[0]], audit }]))
    expect(readFileSync(transcript_path, 'utf8')).toBe(jsonLines(log))
    return [graph.nodes.length, graph.notices.length]
  }
  const usual = 'mentra/workspaces/0123456789abcdef/transcripts/1.jsonl'
  expect(await shown(usual, ours)).toEqual([2, 0])
  expect(await shown(usual, [prompt(7, null, "Someone else's")])).toEqual([1, 1])
  expect(await shown('private/1.jsonl', ours)).toEqual([1, 1])
})
