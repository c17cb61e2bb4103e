import fs from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { placeAt } from '../../library/discover.ts'
import { readWhole } from '../../testing/codec-suite.ts'
import { scratchFolder } from '../../testing/environment.ts'
import { openIn, refsIn, unpack } from '../../testing/fixtures.ts'
import { whileLocked } from '../../testing/locks.ts'
import { snapshotOf } from '../../testing/states.ts'
import { makeFifo, slashed } from '../../testing/system.ts'
import { lernie } from './index.ts'

const SHOP = '20261225T161409Z-199cff04'
const SCRIBE = `${SHOP}-20261225T161417Z-07cc5d4e`
const FORK = '20261225T161429Z-11e87dbe'
const BLOG = '20261225T161409Z-12a8694f'
const WEATHER = '20261225T161556Z-3a3961c6'
const KILLED = '20261225T161422Z-39fd33bb'

const idsIn = async (path) => (await refsIn(lernie, path)).map(({ id }) => id)
const refIn = async (root, id) => (await refsIn(lernie, root)).find((ref) => ref.id === id)
const nodeIds = ({ graph }) => graph.nodes.map(({ id }) => id)
const nodeOf = ({ graph }, id) => graph.nodes.find((node) => node.id === id)
const work = ({ files }) => files.filter(({ harness }) => !harness).map(({ path }) => path)

describe('finding agents', () => {
  test.each([
    ['repo.git', [SHOP, SCRIBE, FORK]],
    ['steps', [SHOP, SCRIBE, FORK]],
    ['agents', [SHOP, SCRIBE, FORK]],
    [`agents/${FORK}`, [FORK]],
    [`steps/${SHOP}`, [SHOP, SCRIBE]],
    [`steps/${FORK}/001`, [FORK]],
    [`steps/${FORK}/001/response.json`, [FORK]],
  ])('from %s', async (part, ids) => {
    const root = unpack('lernie-shop')
    const whole = await refsIn(lernie, root)
    expect(await refsIn(lernie, join(root, part))).toEqual(whole.filter(({ id }) => ids.includes(id)))
  })

  test('in a folder of steps copied by itself', async () => {
    const copy = join(scratchFolder(), FORK)
    fs.cpSync(join(unpack('lernie-shop'), 'steps', FORK), copy, { recursive: true })
    const history = await openIn(lernie, copy)
    expect(nodeIds(history)).toEqual(['message-1', '001', '002'])
    expect(history.fileSource).toBeUndefined()
  })

  test('in a renamed bundle without its steps, whose transcript still shows', async () => {
    const file = join(scratchFolder(), 'from a colleague')
    fs.copyFileSync(join(unpack('lernie-exports'), 'archive/agents.bundle'), file)
    const { history, graph, problems } = await readWhole(lernie, await refIn(file, BLOG))
    expect(graph.nodes.map(({ label }) => label)).toContain('read_file posts/hello.md')
    expect(work(await snapshotOf(history, 'tip', 'before'))).toContain('LINKS.md')
    expect(problems).toEqual([])
  })

  test('not in an ordinary project', async () => {
    const root = scratchFolder()
    for (const folder of ['steps/login/1', 'repo.git/refs/heads', 'agents/x'])
      fs.mkdirSync(join(root, folder), { recursive: true })
    fs.writeFileSync(join(root, 'main.bundle'), `# v2 git bundle\n${'a'.repeat(40)} refs/heads/main\n\nPACK`)
    expect(await idsIn(root)).toEqual([])
    expect(lernie.detect(placeAt(root))).toBeNull()
  })

  test('by the folder that their tools ran in', async () => {
    const store = lernie.detect(placeAt(unpack('lernie-compaction')))
    const found = async (path) => (await lernie.lookUp(store, { path, names: new Set() })).map(({ id }) => id)
    expect(await found('/home/dev/notes')).toEqual(['20261225T161611Z-1ee59e5e'])
    expect(await found('/home/dev/other')).toEqual([])
  })

  test('under the homes of both names', () => {
    const places = slashed(lernie.defaultPlaces({ env: { LITANY_HOME: '/l' }, home: '/h', platform: 'darwin' }))
    expect(places).toEqual(
      ['/h/.local/share/lernie', '/l'].flatMap((home) => [`${home}/workspaces`, `${home}/replays`]),
    )
  })
})

describe('the timeline', () => {
  test('has messages between the steps, and a child’s changes on its report', async () => {
    const history = await openIn(lernie, unpack('lernie-shop'), SHOP)
    expect(nodeIds(history).join(' ')).toBe('message-1 001 002 003 004 005 006 message-2 007 message-3 008 009')
    expect(history.graph.nodes.filter(({ edits }) => edits).map(({ id }) => id)).toEqual([
      '002',
      '004',
      'message-2',
      '008',
    ])
    expect(nodeOf(history, '005').children).toEqual([SCRIBE])
    expect(nodeOf(history, '009').aliases).toEqual(['tip'])
    expect(work(await snapshotOf(history, '006', 'after'))).not.toContain('docs/discounts.md')
    expect(work(await snapshotOf(history, 'message-2', 'after'))).toContain('docs/discounts.md')
  })

  test('shows a compaction with its summary, and keeps routine log lines out of the log', async () => {
    const history = await openIn(lernie, unpack('lernie-compaction'), WEATHER)
    expect(nodeIds(history).slice(5, 8)).toEqual(['005', 'compaction-1', '006'])
    expect((await history.body('compaction-1')).blocks[0].text).toContain('three stations in Fahrenheit')
    const logs = (await history.body('008')).blocks.filter(({ type }) => type === 'log')
    expect(logs.map(({ text }) => [text.includes('superseded'), text.includes('setpgid')])).toEqual([[true, false]])
  })

  test('orders steps by number', async () => {
    const root = unpack('lernie-exports')
    const [{ path }] = await refsIn(lernie, join(root, 'ci-run'))
    fs.renameSync(join(path, '002'), join(path, '999'))
    fs.renameSync(join(path, '003'), join(path, '1000'))
    fs.mkdirSync(join(path, '1e4'))
    expect(nodeIds(await openIn(lernie, path))).toEqual(['message-1', '001', '999', '1000'])
  })

  test('finds a prompt at the end of a long request', async () => {
    const root = unpack('lernie-shop')
    const file = join(root, 'steps', SHOP, '008/request.json')
    fs.writeFileSync(
      file,
      fs
        .readFileSync(file, 'utf8')
        .replace('"system"', `"pad": "${'x'.repeat(50_000)}", "system"`)
        .replace('{', `{"lead": "${'x'.repeat(500_000)}",`),
    )
    expect(nodeOf(await openIn(lernie, root, SHOP), '008').parent).toBe('message-3')
  })

  test('says why each agent stopped', async () => {
    const refs = await refsIn(lernie, unpack('lernie-failures'))
    const stops = await Promise.all(refs.map(async (ref) => (await lernie.open(ref)).graph.stop))
    expect(stops.map((stop) => stop?.reason)).toEqual([
      'Retries ran out after 3 attempts (HTTP 529): Overloaded.',
      undefined,
      'The agent was cut off while the model was replying.',
      'The agent was stopped during `echo waiting for export; sleep 50`.',
      'The model adapter died at startup: malformed config: TOML parse error at line 1, column 6.',
      'The model call failed (HTTP 503): upstream connect error; the adapter wrote: ERROR gateway could not refresh its token.',
    ])
    expect(stops[2].partialReply).toBe('I will write the migration script now.')
  })

  test('gives the error that a background driver died of, until a later driver has run', async () => {
    const root = unpack('lernie-failures')
    const reasonAfter = async (line) => {
      fs.appendFileSync(join(root, 'steps', KILLED, 'driver.log'), `${line}\n`)
      return (await openIn(lernie, root, KILLED)).graph.stop.reason
    }
    expect(await reasonAfter('litany advance: git landing commit: exited with exit status: 1: ')).toBe(
      'The agent was cut off while the model was replying; its driver wrote: git landing commit: exited with exit status: 1.',
    )
    expect(await reasonAfter('litany: notice: setpgid: Operation not permitted (os error 1)')).toBe(
      'The agent was cut off while the model was replying.',
    )
  })

  test('ends with the undelivered messages, and gives a failed step the files it began with', async () => {
    const history = await openIn(lernie, unpack('lernie-failures'), KILLED)
    expect(nodeIds(history)).toEqual(['message-1', '001', '002', 'inbox-user-001'])
    expect(work(await snapshotOf(history, '002', 'before'))).toEqual(['README.md', 'invoices.csv'])
  })

  test.each([
    ['lernie-real-0.0.11', 'lernie'],
    ['lernie-real-litany', 'litany'],
  ])('of %s has modes, links, and the command that goes on', async (name, program) => {
    const root = unpack(name)
    const greeter = await openIn(lernie, join(root, 'titled'))
    const { files } = await snapshotOf(greeter, 'tip', 'before')
    expect(files.filter(({ harness }) => !harness)).toMatchObject([
      { path: 'greet.sh', mode: 0o755 },
      { path: 'hi', kind: 'symlink' },
    ])
    expect(greeter.graph.resume.argv.slice(0, 3)).toEqual([program, 'message', join(root, 'titled')])
    expect((await openIn(lernie, join(root, 'held'))).graph.resume.argv[1]).toBe('advance')
  })
})

describe('damaged steps', () => {
  test('cost only what is damaged, and each is named', async () => {
    const root = unpack('lernie-shop')
    const at = (path) => join(root, 'steps', SHOP, path)
    fs.writeFileSync(
      at('001/response.json'),
      fs.readFileSync(at('001/response.json'), 'utf8').replace('\n', '\n{"ty\n'),
    )
    fs.writeFileSync(at('003/meta.json'), '{')
    fs.writeFileSync(at('008/request.json'), '{')
    fs.rmSync(at('004/response.json'))
    makeFifo(at('004/response.json'))
    fs.writeFileSync(join(root, '../secret'), 'not for the window')
    fs.rmSync(at('005/stderr.log'))
    fs.symlinkSync(join(root, '../secret'), at('005/stderr.log'))
    const { history, graph, bodies, problems } = await readWhole(lernie, await refIn(root, SHOP))
    expect(problems.map(({ file, line }) => [file, line])).toEqual([
      [at('001/response.json'), 2],
      ...['003/meta.json', '004/response.json', '005/stderr.log', '008/request.json'].map((path) => [at(path), null]),
    ])
    expect([graph.nodes.length, graph.toolCalls]).toEqual([12, 10])
    expect(nodeOf(history, '008').parent).toBe('message-3')
    expect(JSON.stringify(bodies)).not.toContain('not for the window')
    expect(await snapshotOf(history, '003', 'before')).toBeNull()
  })

  test('do not include a response saved without its last newline', async () => {
    const root = unpack('lernie-shop')
    const file = join(root, 'steps', SHOP, '009/response.json')
    fs.truncateSync(file, fs.statSync(file).size - 1)
    expect((await openIn(lernie, root, SHOP)).graph).toMatchObject({ status: 'complete', problems: [], notices: [] })
  })

  test('a huge log shows its end', async () => {
    const root = unpack('lernie-shop')
    const file = join(root, 'steps', SHOP, '009/stderr.log')
    fs.truncateSync(file, 500 << 20)
    fs.appendFileSync(file, 'the end')
    const log = (await (await openIn(lernie, root, SHOP)).body('009')).blocks.at(-1)
    expect([log.text.slice(-7), log.text.length + log.omittedBytes]).toEqual(['the end', (500 << 20) + 7])
  })
})

describe('a live agent', () => {
  test('is running for as long as its inbox is locked', async () => {
    const root = unpack('lernie-failures')
    const dead = await refIn(root, KILLED)
    const live = await whileLocked(join(root, 'inbox', KILLED), () => lernie.restamp(dead))
    expect(live.stamp).not.toBe(dead.stamp)
    expect((await lernie.open(live)).graph).toMatchObject({ status: 'running', stop: null, resume: null })
    expect(await lernie.summarize(await lernie.restamp(live))).toMatchObject({
      summary: { status: 'interrupted' },
      openEnded: false,
    })
    expect((await lernie.summarize({ ...dead, locked: null })).openEnded).toBe(true)
  })

  test('has its inbox queued, where that of a dead one is not delivered', async () => {
    const ref = await refIn(unpack('lernie-failures'), KILLED)
    const marks = async (locked) => nodeOf(await lernie.open({ ...ref, locked }), 'inbox-user-001').marks
    expect(await marks(true)).toEqual([{ kind: 'info', text: 'queued' }])
    expect(await marks(false)).toEqual([{ kind: 'warning', text: 'not delivered' }])
  })

  test('that was opened before its first step has grown, and was not rewritten', async () => {
    const root = unpack('lernie-shop')
    const steps = join(root, 'steps', FORK)
    const later = join(scratchFolder(), 'steps')
    const whole = await openIn(lernie, root, FORK)
    fs.renameSync(steps, later)
    const ref = await refIn(root, FORK)
    const early = await lernie.open(ref)
    fs.renameSync(later, steps)
    expect((await early.update(await lernie.restamp(ref)))?.graph).toEqual(whole.graph)
  })

  test('grows into what a fresh reading gives, without its older steps being read again', async () => {
    const root = unpack('lernie-shop')
    const steps = join(root, 'steps', SHOP)
    const later = scratchFolder()
    const whole = await openIn(lernie, root, SHOP)
    for (const step of ['008', '009']) fs.renameSync(join(steps, step), join(later, step))
    const ref = await refIn(root, SHOP)
    const early = await lernie.open(ref)
    for (const step of ['008', '009']) fs.renameSync(join(later, step), join(steps, step))
    fs.writeFileSync(join(steps, '003/response.json'), 'damage that only a second reading would meet\n')
    const next = await lernie.restamp(ref)
    expect(next.stamp).not.toBe(ref.stamp)
    const grown = await early.update(next)
    expect(grown.graph).toEqual(whole.graph)

    fs.rmSync(join(steps, '009'), { recursive: true })
    expect(await grown.update(await lernie.restamp(ref))).toBeNull()
    fs.rmSync(root, { recursive: true })
    expect(await lernie.restamp(ref)).toBeNull()
  })
})

test('a node names the files that it changed, by a command too, and none of the harness’s', async () => {
  const history = await openIn(lernie, unpack('lernie-compaction'), WEATHER)
  expect(nodeOf(history, '004')).toMatchObject({ edits: true, paths: ['convert.sh', 'data/celsius.csv'] })
  expect(history.graph.nodes.filter(({ edits, paths }) => Boolean(edits) !== Boolean(paths))).toEqual([])
})
