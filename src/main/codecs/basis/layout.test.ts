import { cpSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { discover, placeAt } from '../../library/discover.ts'
import { scratchFolder } from '../../testing/environment.ts'
import { fixtureNames, refsIn, unpack } from '../../testing/fixtures.ts'
import { basis } from './index.ts'
import { change, databaseOf, idAt, prompt, readAll, readOne, recorded, write } from './testing/stores.ts'

const titlesIn = async (path) => (await readAll(path)).map(({ summary }) => summary.title)

test.each([
  ['basis-real-sqlite', 'store/runtime.sqlite'],
  ['basis-real-files', 'store/agents'],
])('%s gives the same refs at every level', async (name, agentStore) => {
  const { root, workspace } = recorded(name)
  const whole = await refsIn(basis, join(root, 'basis'))
  expect(whole.length).toBeGreaterThan(10)
  for (const level of ['..', '.', 'store', 'agents', agentStore]) {
    expect(await refsIn(basis, join(workspace, level)), level).toEqual(whole)
  }
})

test('a -wal file stands for its database', async () => {
  const store = join(unpack('basis-shared-wal'), 'mentra/workspaces/19fd31b66e084f96')
  const [database, log] = ['runtime.sqlite', 'runtime.sqlite-wal'].map((name) => refsIn(basis, join(store, name)))
  expect(await log).toEqual(await database)
  expect(await refsIn(basis, store)).toHaveLength((await database).length + 1)
})

test("an agent's or a task's folder or file gives that agent with its children", async () => {
  const { ref } = await readOne(recorded('basis-real-files').root, 'Fix the cart')
  const places = [ref.path, join(ref.path, 'transcript.jsonl'), ref.tasks[0], join(ref.tasks[1], 'events.jsonl')]
  for (const place of places) expect(await titlesIn(place)).toEqual(['Fix the cart total', 'Find callers of total'])
})

test('a database, an agent and a transcript are known under other names', async () => {
  const copy = (from, name) => {
    const to = join(scratchFolder(), name)
    cpSync(from, to, { recursive: true })
    return dirname(to)
  }
  const database = join(recorded('basis-real-sqlite').workspace, 'store/runtime.sqlite')
  expect(await titlesIn(copy(database, 'from Tuesday.bin'))).toContain('Count the files')
  expect(await titlesIn(copy(database, 'attachment.txt'))).toContain('Count the files')

  const { ref } = await readOne(recorded('basis-real-files').root, 'Fix the cart')
  expect((await readOne(copy(ref.path, 'the bad run'))).summary).toMatchObject({ id: ref.id, status: 'complete' })
  const lone = await readOne(copy(join(ref.path, 'transcript.jsonl'), 'sent.jsonl'))
  expect(lone.summary).toMatchObject({ title: 'Fix the cart total', status: 'unknown', project: null })
  expect(lone.graph).toMatchObject({ toolCalls: 5, problems: [] })

  const reordered = join(scratchFolder(), 'reordered.jsonl')
  const lines = readFileSync(join(ref.path, 'transcript.jsonl'), 'utf8')
  writeFileSync(reordered, lines.replace(/^\{("schema":\d+),"id":(.*)\}$/gm, '{"id": $2, $1}'))
  expect((await readOne(reordered)).graph).toMatchObject({ toolCalls: 5, problems: [] })
})

test("claims no other tool's store and no ordinary project", async () => {
  const project = scratchFolder()
  change(join(project, 'runtime.sqlite'), 'CREATE TABLE agents (id)')
  write(join(project, 'agents/planner/agent.json'), '{}')
  write(join(project, 'agents/planner/state.json'), '{}')
  write(join(project, 'workspaces/a/workspace'), 'notes')
  databaseOf([{}], join(project, 'runtime-memory.sqlite'))
  const others = fixtureNames().filter((name) => !name.startsWith('basis'))
  for (const path of [project, ...others.map((name) => unpack(name))]) {
    expect((await discover([basis], placeAt(path))).stores, path).toEqual([])
  }
})

test('a workspace that has no store yet is empty, and so is a store that has gone', async () => {
  const { workspace } = recorded('basis-real-sqlite')
  const [ref] = await refsIn(basis, workspace)
  rmSync(join(workspace, 'store'), { recursive: true })
  const store = basis.detect(placeAt(workspace))
  expect(await basis.list(store)).toEqual([])
  expect(await basis.restamp(ref)).toBeNull()
})

test('a link out of the store is not followed', async () => {
  const { workspace } = recorded('basis-real-sqlite')
  rmSync(join(workspace, 'store/runtime.sqlite'))
  symlinkSync(databaseOf([{ items: [prompt(1, null, 'secret')] }]), join(workspace, 'store/runtime.sqlite'))
  expect(await refsIn(basis, workspace)).toEqual([])
})

test('looks a working folder up by its key and by the tags in a shared store', async () => {
  const lookUp = async (root, path) => {
    const { stores } = await discover([basis], placeAt(root))
    const refs = await Promise.all(stores.map((store) => basis.lookUp(store, { path, names: new Set() })))
    return refs.flat().map(({ id }) => id)
  }
  const { root } = recorded('basis-real-sqlite')
  expect(await lookUp(root, '/home/dev/shop')).toHaveLength(16)
  expect(await lookUp(root, '/home/dev/sho')).toEqual([])

  const shared = databaseOf([
    { runtime: 'basis:/café', subagents: [idAt('agent', 1)] },
    { runtime: 'basis:runtime' },
    { runtime: 'default', config: { workspace: { base_dir: '/café' } } },
  ])
  expect(await lookUp(shared, '/café')).toEqual([idAt('agent', 0), idAt('agent', 1)])
  const [, child, untagged] = await readAll(shared)
  expect([child.summary.project, untagged.summary.project]).toEqual([null, null])
  expect(untagged.graph.notices).toEqual(['No workspace is recorded. The agent was set to work in /café.'])
})

test.each([
  [{}, 'linux', ['/h/.local/share/basis', '/h/.local/share/mentra']],
  [{ XDG_DATA_HOME: 'relative' }, 'linux', ['/h/.local/share/basis', '/h/.local/share/mentra']],
  [{ BASIS_DATA_DIR: '/b', XDG_DATA_HOME: '/x' }, 'linux', ['/b', '/x/mentra']],
  [{ XDG_DATA_HOME: '/x' }, 'darwin', ['/x/basis', '/h/Library/Application Support/mentra']],
  [{ APPDATA: '/roaming', LOCALAPPDATA: '/local' }, 'win32', ['/roaming/basis', '/local/mentra']],
])('default places with %j on %s', (env, platform, homes) => {
  expect(basis.defaultPlaces({ env, home: '/h', platform })).toEqual(homes.map((home) => join(home, 'workspaces')))
})

test('an empty home is a store, so that it can be watched', () => {
  const workspaces = join(scratchFolder(), 'basis/workspaces')
  mkdirSync(workspaces, { recursive: true })
  expect(basis.detect(placeAt(workspaces)).data).toEqual([workspaces])
})
