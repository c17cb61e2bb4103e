import fs from 'node:fs'
import { basename, join } from 'node:path'
import { zstdCompressSync } from 'node:zlib'
import { describe, expect, onTestFinished, test } from 'vitest'
import { LiveHistory } from '../../engine/history/live-history.ts'
import { resumeCommand } from '../../history/resume.ts'
import { placeAt } from '../../library/discover.ts'
import { Search } from '../../library/search/search.ts'
import { libraryOf, write } from '../../library/testing/libraries.ts'
import { fixtureNames, openIn, refsIn, unpack } from '../../testing/fixtures.ts'
import { needs } from '../../testing/system.ts'
import { codex } from './index.ts'
import { newThread } from './testing/threads.ts'

const moved = (from, to, pack = (bytes) => bytes) => {
  const { mtime } = fs.statSync(from)
  fs.utimesSync(write(to, pack(fs.readFileSync(from))), mtime, mtime)
  fs.rmSync(from)
}
const archive = ({ home, path }) => moved(path, join(home, 'archived_sessions', basename(path)))

async function following(thread) {
  fs.utimesSync(thread.path, 1e9, 1e9)
  const library = await libraryOf([thread.home])
  const live = new LiveHistory(library, library.all()[0], () => undefined)
  onTestFinished(() => live.close())
  await live.loaded
  async function catchUp() {
    await library.add(thread.home)
    await library.summarize()
    await live.refresh()
    return live.pages.tree
  }
  return { library, live, catchUp }
}

test.each(fixtureNames('codex'))('%s reads the same line by line as all at once', async (name) => {
  let followed = 0
  for (const ref of await refsIn(codex, unpack(name))) {
    const { path } = ref.files.at(-1)
    if (path.endsWith('.zst')) continue
    const whole = await codex.open(ref)
    const [first = '', ...rest] = fs.readFileSync(path, 'utf8').split(/(?<=\n)/)
    fs.writeFileSync(path, first)
    let history = await codex.open(await codex.restamp(ref))
    for (const line of rest) {
      fs.appendFileSync(path, line)
      const now = await codex.restamp(ref)
      const updated = await history.update(now)
      followed += Number(updated !== null)
      history = updated ?? (await codex.open(now))
    }
    expect(history.graph, ref.id).toEqual(whole.graph)
  }
  expect(followed).toBeGreaterThan(50)
})

describe('an open thread', () => {
  test.each([
    ['archived', archive],
    ['compressed', ({ path }) => moved(path, `${path}.zst`, zstdCompressSync)],
    ['named', ({ home, id }) => write(join(home, 'session_index.jsonl'), JSON.stringify({ id, thread_name: 'Go' }))],
  ])('is the same history once it is %s, and that is no sign of life', async (_, change) => {
    const thread = newThread()
    thread.prompt('Go')
    thread.run('call_tests', 'npm test')
    const { library, live, catchUp } = await following(thread)
    change(thread)
    const { history, nodes } = await catchUp()
    expect([...library.shown.values()]).toMatchObject([{ key: live.info().key, title: 'Go', status: 'interrupted' }])
    expect(live.info().storeChange).toBeNull()
    expect((await history.body(nodes.at(-1).id)).blocks.at(-1).command).toBe('npm test')
  })

  test('follows a revert into its next file', async () => {
    const thread = newThread()
    thread.prompt('First')
    thread.answer('One')
    const cut = thread.cut()
    thread.prompt('Second')
    thread.answer('Two')
    const { library, live, catchUp } = await following(thread)
    thread.revert(cut)
    await catchUp()
    thread.prompt('Third')
    const prompts = (await catchUp()).nodes.filter(({ kind }) => kind === 'prompt')
    expect(prompts.map(({ label, abandoned }) => (abandoned ? `(${label})` : label))).toEqual([
      'First',
      '(Second)',
      'Third',
    ])
    expect([live.info().storeChange, library.entries()[0].status]).toEqual([null, 'running'])
  })
})

test('a script is named by what it ran, and is folded unless it has more to tell', async () => {
  const thread = newThread()
  thread.prompt('Go')
  thread.run('call_ran', 'make')
  thread.run('call_failed', 'make check', undefined, 2)
  thread.script('call_alone', 'text(1 + 1)')
  thread.script('call_threw', 'throw 1', () => ({ type: 'CommandExecution', command: ['ls'] }), 'Script failed\n')
  const { graph, body } = await openIn(codex, thread.home)
  const steps = graph.nodes.filter(({ kind }) => kind === 'step')
  const shown = async ({ id, label, outcome }) => [label, outcome, (await body(id)).blocks.map((each) => !each.folded)]
  expect(await Promise.all(steps.map(shown))).toEqual([
    ['exec_command make', 'ok', [false, true]],
    ['exec_command make check', 'failed', [false, true]],
    ['exec text(1 + 1)', 'ok', [true]],
    ['exec_command ls', 'failed', [true, true]],
  ])
})

test('a working folder finds its threads and their subagents, and each says how to resume', async () => {
  needs('POSIX file names')
  const thread = newThread()
  const { folder, id, cwd, home } = thread
  const child = newThread({}, { folder, meta: { cwd: '/elsewhere', parent_thread_id: id, agent_path: '/root/a' } })
  newThread({}, { folder, meta: { cwd: '/elsewhere' } })
  const resumes = async () => {
    const refs = await codex.lookUp({ path: home }, placeAt(cwd))
    return Promise.all(refs.map(async (ref) => [ref.id, resumeCommand((await codex.open(ref)).graph.resume)]))
  }
  expect(await resumes()).toEqual([
    [id, `cd ${cwd} && codex resume ${id}`],
    [child.id, `cd /elsewhere && codex resume ${id}`],
  ])
  archive(thread)
  expect((await resumes())[0][1]).toBe(`cd ${cwd} && codex unarchive ${id} && codex resume ${id}`)
})

test('a search follows appends, and finds in a fork only what it inherited', async () => {
  const source = newThread()
  source.prompt('The first needle')
  source.answer()
  const fork = source.fork(source.cut())
  const library = await libraryOf([source.home])
  const search = new Search(library)
  onTestFinished(() => search.close())
  async function holders(query) {
    await library.add(source.home)
    await library.summarize()
    await search.updateIndex(() => undefined, new AbortController().signal)
    const hits = []
    await search.run(query, { onHits: (some) => hits.push(...some) })
    return hits.map(({ key }) => library.get(key).ref.id).sort()
  }
  expect(await holders('first needle')).toEqual([source.id, fork.id])
  source.prompt('The second needle')
  expect(await holders('second needle')).toEqual([source.id])
  archive(source)
  expect(await holders('needle')).toEqual([source.id, source.id, fork.id])
})
