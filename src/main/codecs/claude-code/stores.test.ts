import { cpSync, mkdirSync, symlinkSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { placeAt } from '../../library/discover.ts'
import { readWhole } from '../../testing/codec-suite.ts'
import { scratchFolder } from '../../testing/environment.ts'
import { openIn, refsIn, unpack } from '../../testing/fixtures.ts'
import { snapshotOf } from '../../testing/states.ts'
import { slashed } from '../../testing/system.ts'
import { claudeCode } from './index.ts'
import { checkpoint, linesOf, prompt, put, SESSION, sessionOf, spilled, toolCall } from './testing/transcripts.ts'

const AUDIT = '51603e5e-f441-4655-8a2f-e66c204c77d6'
const idOf = (digit) => SESSION.replace('1', digit)
const idsAt = async (path) => (await refsIn(claudeCode, path)).map(({ id }) => id).sort()

describe('opening', () => {
  test('a home, its projects, one project or one session gives the same histories', async () => {
    const home = join(unpack('claude-subagents'), '.claude')
    const refs = await refsIn(claudeCode, home)
    const session = refs.find(({ id }) => id === AUDIT).path
    expect(refs).toHaveLength(5)
    for (const path of [dirname(home), join(home, 'projects'), dirname(session), session])
      expect(await refsIn(claudeCode, path), path).toEqual(expect.arrayContaining(refs))
    expect(await idsAt(join(dirname(session), AUDIT))).toHaveLength(4)
    const agent = refs.find(({ id }) => id !== AUDIT)
    expect(await refsIn(claudeCode, agent.path)).toEqual([agent])
  })

  test('a session’s file brings its own 2.0 agents, and no others', async () => {
    const refs = await refsIn(claudeCode, unpack('claude-legacy'))
    const { id, path } = refs.find((ref) => ref.id.startsWith('8589'))
    expect(await idsAt(path)).toEqual(['598a5583', id, 'f6f574cf'])
  })

  test('a renamed copy is read, still resumes its session, and lacks its backups without being damaged', async () => {
    const { path } = sessionOf([checkpoint('p', { a: 'a@v1' }), prompt('p', 'Go')], { backups: { 'a@v1': 'a' } })
    const copy = join(scratchFolder(), 'what went wrong.txt')
    cpSync(path, copy)
    const { graph } = await openIn(claudeCode, copy)
    expect(graph).toMatchObject({
      nodes: [{ id: 'p' }],
      problems: [],
      resume: { argv: ['claude', '--resume', SESSION] },
    })
    expect(graph.notices).toEqual([expect.stringContaining('outside its .claude folder')])
  })

  test('the default place follows CLAUDE_CONFIG_DIR', () => {
    const places = (env) =>
      slashed(claudeCode.defaultPlaces({ env, home: '/h', platform: 'linux' })).filter(
        (path) => !path.includes('/Claude'),
      )
    expect(places({ CLAUDE_CONFIG_DIR: '' })).toEqual(['/h/.claude', '/h/.config/claude'])
    expect(places({ CLAUDE_CONFIG_DIR: '/c' })).toEqual(['/c'])
  })
})

describe('a working folder', () => {
  async function lookUp(home, path) {
    const refs = await claudeCode.lookUp(claudeCode.detect(placeAt(home)), { path, names: new Set() })
    return refs.map(({ id }) => id).sort()
  }

  test('is told by its cwd from another with the same lossy name, and brings its subagents', async () => {
    const { home, project } = sessionOf([prompt('p', 'Go')], { cwd: '/dev/my_shop' })
    sessionOf([prompt('p', 'Go')], { home, cwd: '/dev/my shop', id: idOf(2) })
    put(join(project, SESSION, 'subagents/agent-a1.jsonl'), linesOf([prompt('p', 'Go')], '/elsewhere').join(''))
    expect(await lookUp(home, '/dev/my_shop')).toEqual([SESSION, 'a1'])
    expect(await lookUp(home, '/dev/my shop')).toEqual([idOf(2)])
    expect(await lookUp(home, '/dev/my.shop')).toEqual([])
  })

  const long = `/${'a'.repeat(230)}`
  test.each([
    ['a name that was cut and hashed', long, `-${'a'.repeat(199)}-1x2y3z`],
    ['a name that keeps its underscore', '/dev/my_shop.v2', '-dev-my_shop-v2'],
    ['a name of the user’s own', '/dev/shop', 'work'],
    ['the name of a Windows folder', 'C:\\dev\\shop', 'C--dev-shop'],
  ])('is found under %s', async (_, cwd, folder) => {
    expect(await lookUp(sessionOf([prompt('p', 'Go')], { cwd, folder }).home, cwd)).toEqual([SESSION])
  })
})

describe('nothing outside the store is read', () => {
  const SECRET = 'private words'

  /** `records` gets the secret's path; `rearrange` then changes the store. */
  async function expectRefused(records, rearrange = () => undefined) {
    const outside = scratchFolder()
    const secret = put(join(outside, 'secret'), SECRET)
    const home = join(outside, '.claude')
    put(join(home, '.credentials.json'), SECRET)
    put(join(outside, SESSION, 'secret'), SECRET)
    put(join(outside, 'tool-results', 'secret'), SECRET)
    rearrange({ ...sessionOf(records(secret), { home }), outside, secret })

    const [ref] = await refsIn(claudeCode, home)
    const { history, bodies, problems } = await readWhole(claudeCode, ref)
    const files = (await snapshotOf(history, 'p', 'after'))?.files ?? []
    const contents = await Promise.all(files.map((file) => file.read().then(String, String)))
    expect(JSON.stringify([bodies, contents])).not.toContain(SECRET)
    expect(problems).toHaveLength(1)
  }
  const withBackup = (name) => [checkpoint('p', { a: name }), prompt('p', 'Go')]
  const withSpill = (path) => [prompt('p', 'Go'), toolCall('s', 'Bash', {}, { output: spilled(path) })]
  function link(target, path) {
    mkdirSync(dirname(path), { recursive: true })
    symlinkSync(target, path)
  }

  test.each(['../../.credentials.json', '../../../secret', '..\\..\\..\\secret', '..', ''])(
    'by the backup name %j',
    (name) =>
      expectRefused(
        () => withBackup(name),
        ({ home }) => mkdirSync(join(home, 'file-history', SESSION), { recursive: true }),
      ),
  )
  test('by an absolute backup name', () => expectRefused(withBackup))
  test.each([
    ['a backup', ({ home, secret }) => link(secret, join(home, 'file-history', SESSION, 'secret'))],
    ['a session’s backups', ({ home, outside }) => link(outside, join(home, 'file-history', SESSION))],
    ['file-history', ({ home, outside }) => link(outside, join(home, 'file-history'))],
  ])('by a link in place of %s', (_, rearrange) => expectRefused(() => withBackup('secret'), rearrange))

  test('by the recorded path of a spilled result', () => expectRefused(withSpill))
  test.each(['../../../../secret', '/x/../tool-results/secret', '/x/tool-results/..'])(
    'by the spilled path %j',
    (path) =>
      expectRefused(
        () => withSpill(path),
        ({ home }) => put(join(home, 'projects/tool-results/secret'), SECRET),
      ),
  )
  test.each([
    ['a spilled result', ({ project, secret }) => link(secret, join(project, SESSION, 'tool-results/secret'))],
    ['tool-results', ({ project, outside }) => link(outside, join(project, SESSION, 'tool-results'))],
    ['a session’s folder', ({ project, outside }) => link(outside, join(project, SESSION))],
  ])('by a link in place of %s', (_, rearrange) => expectRefused(() => withSpill('secret'), rearrange))

  test('by a link in place of a transcript', async () => {
    const { home, project } = sessionOf([prompt('p', 'Go')])
    const other = sessionOf([{ type: 'summary', summary: SECRET, leafUuid: 'p' }, prompt('q', SECRET)])
    link(other.path, join(project, `${idOf(2)}.jsonl`))
    const [own, linked] = await refsIn(claudeCode, home)
    await expect(claudeCode.open(linked)).rejects.toThrow('links to outside')
    await expect(claudeCode.summarize(linked)).rejects.toThrow('links to outside')
    expect((await claudeCode.summarize(own)).summary.title).toBe('Go')
  })

  test('while a spilled result within it is, by its base name', async () => {
    const { home, project } = sessionOf(withSpill('C:\\Users\\dev\\tool-results\\big.txt'))
    put(join(project, SESSION, 'tool-results/big.txt'), 'the whole output')
    const { blocks } = await (await openIn(claudeCode, home)).body('s')
    expect(blocks).toMatchObject([{ output: 'the whole output' }])
  })
})
