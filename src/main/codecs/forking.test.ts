// Each forker is given every prompt and step of stores that the real agents wrote, with their rewinds and compactions.
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { HistoryTree } from '../history/tree.ts'
import { scratchFolder } from '../testing/environment.ts'
import { refsIn, unpack } from '../testing/fixtures.ts'
import { put } from './claude-code/testing/transcripts.ts'
import { codecOf } from './index.ts'

const isSpoken = ({ kind }) => kind === 'prompt' || kind === 'step' || kind === 'compaction'
const spoken = (nodes) => nodes.filter(isSpoken).map(({ kind, label }) => `${kind} ${label}`)

async function* pointsIn(codec, fixture) {
  for (const ref of await refsIn(codec, unpack(fixture))) {
    const tree = new HistoryTree(await codec.open(ref))
    if ((await codec.summarize(ref)).summary.parent !== null || tree.history.graph.problems.length > 0) continue
    for (const [row, node] of tree.nodes.entries()) {
      const prompt = node.kind === 'prompt' ? node : undefined
      const kept = Array.from(tree.pathTo(row), (at) => tree.at(at)).slice(0, prompt && -1)
      const point = { tree, kept, last: kept.at(-1), prompt }
      if ((prompt || node.kind === 'step') && kept.some(isSpoken) && !codec.forker.whyNot?.(ref, point))
        yield { ref, point }
    }
  }
}

/** `knowsIds` is false for a server that has never seen the thread. */
async function forkAt(codec, { ref, point }, knowsIds = false) {
  const saved = { requests: [] }
  const request = async (_method, params) => {
    saved.requests.push(params)
    if (params.lastTurnId && !knowsIds) throw new Error('no such thread')
    return { thread: { id: 'forked' } }
  }
  const save = (name, records) => Object.assign(saved, { name, records: [...records] }).name
  const connect = (use) => use({ request, notify() {} })
  return Object.assign(saved, await codec.forker.fork(ref, point, { folder: '/home/dev/retry', save, connect }))
}

test.each([
  ['claude-code', 'claude-branches', 'session.jsonl'],
  ['pi', 'pi-chess', 'session.jsonl'],
  ['pi', 'pi-trains', 'session.jsonl'],
  ['gemini', 'gemini-garden', 'session-2026-01-01T00-00-00000000.jsonl'],
  ['gemini', 'gemini-ledger', 'session-2026-01-01T00-00-00000000.jsonl'],
  ['gemini', 'gemini-upgraded', 'session-2026-01-01T00-00-00000000.jsonl'],
  ['codex', 'codex-branches', 'rollout-2026-01-01T00-00-00-00000000-0000-7000-8000-000000000000.jsonl'],
  ['codex', 'codex-legacy', 'rollout-2026-01-01T00-00-00-00000000-0000-7000-8000-000000000000.jsonl'],
])('%s: each copy of %s reads as the branch up to the cut', async (source, fixture, name) => {
  const codec = codecOf({ source })
  const folder = scratchFolder()
  let count = 0
  for await (const each of pointsIn(codec, fixture)) {
    const { records } = await forkAt(codec, each)
    const path = put(
      join(folder, String(count++), name),
      records.map((record) => `${JSON.stringify(record)}\n`).join(''),
    )
    const copy = new HistoryTree(await codec.open((await refsIn(codec, path))[0]))
    const branch = Array.from(copy.pathTo(copy.rowOf(copy.history.graph.head)), (row) => copy.at(row))
    const shapeOf = (nodes) => spoken(nodes).map((line) => (line.startsWith('prompt') ? line : line.split(' ')[0]))
    expect(shapeOf(branch), `${each.ref.id} ${each.point.last.id}`).toEqual(shapeOf(each.point.kept))
  }
  expect(count).toBeGreaterThan(5)
})

test('Codex forks by id after a whole turn of the active branch, and from a copy elsewhere', async () => {
  const codec = codecOf({ source: 'codex' })
  const routes = new Set()
  for await (const each of pointsIn(codec, 'codex-branches')) {
    const { requests, argv } = await forkAt(codec, each, true)
    const { lastTurnId, path, cwd } = requests.at(-1)
    const { last, prompt, kept } = each.point
    expect([argv, cwd]).toEqual([['codex', 'resume', 'forked'], '/home/dev/retry'])
    if (last.abandoned) expect(path).toBeDefined()
    else if (prompt && !prompt.midTurn && last.kind === 'step')
      expect(kept.findLast(({ kind, midTurn }) => kind === 'prompt' && !midTurn).aliases).toContain(lastTurnId)
    routes.add(path ? 'copy' : 'id')
  }
  expect(routes.size).toBe(2)
})

test('a copy for Codex holds nothing of the reply or the prompt that comes next', async () => {
  const codec = codecOf({ source: 'codex' })
  let count = 0
  for (const fixture of ['codex-edits', 'codex-branches', 'codex-failures']) {
    for await (const each of pointsIn(codec, fixture)) {
      const { tree, kept, last } = each.point
      const next = tree.nodes[tree.rowOf(last.id) + 1]
      const text = next?.label.slice(0, 20)
      if (!next || !isSpoken(next) || next.tools || next.kind === 'compaction') continue
      if (kept.some(({ label }) => label.includes(text))) continue
      const messages = (await forkAt(codec, each)).records.filter(({ payload }) => /message$/.test(payload.type))
      expect(JSON.stringify(messages)).not.toContain(text)
      count++
    }
  }
  expect(count).toBeGreaterThan(5)
})

test('OpenCode imports the messages up to the cut under new ids, without the old snapshots', async () => {
  const codec = codecOf({ source: 'opencode' })
  let count = 0
  for await (const each of pointsIn(codec, 'opencode-branches')) {
    const { records, argv } = await forkAt(codec, each)
    const [{ info, messages }] = JSON.parse(JSON.stringify(records))
    const { tree, kept } = each.point
    const ids = messages.map((message) => message.info.id)
    const parts = messages.flatMap((message) => message.parts)
    expect(argv).toEqual(['opencode', '--session', info.id])
    expect(ids).toHaveLength(
      new Set(kept.flatMap(({ id, aliases }) => [id, ...aliases]).filter((id) => /^msg_/.test(id))).size,
    )
    expect(ids).toEqual(ids.toSorted())
    expect([...ids, ...parts.map(({ id }) => id)].filter((id) => tree.find(id) !== undefined)).toEqual([])
    expect(ids).toEqual(expect.arrayContaining(messages.flatMap((message) => message.info.parentID ?? [])))
    expect(
      parts.filter(({ type, snapshot, sessionID }) => type === 'patch' || snapshot || sessionID !== info.id),
    ).toEqual([])
    count++
  }
  expect(count).toBeGreaterThan(5)
})
