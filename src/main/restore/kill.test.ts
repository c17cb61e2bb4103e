import { createHash } from 'node:crypto'
import { once } from 'node:events'
import fs from 'node:fs'
import { setTimeout } from 'node:timers/promises'
import { beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest'
import { expectNothingTorn, expectTree } from './testing/checks.ts'
import { large, mixed } from './testing/scenes.ts'
import { startChild } from './testing/spawn.ts'
import { applyTicked, file, world } from './testing/world.ts'

const POINTS = Number(process.env.BACKTRAIL_TEST_DEPTH ?? 1) > 1 ? 200 : 4

/** The stage of each point in turn. Swapping, the last, gets half: it is the only one that changes files. */
const STAGES = [0, 1, 2, 2]

const seeded = (seed) => createHash('sha256').update(`point ${seed}`).digest().readUInt32BE() / 2 ** 32

describe('SIGKILL in a restore of 500 files', () => {
  let before = {}
  let after = {}
  let starts = []
  const seen = new Set()

  beforeAll(async () => {
    const w = world()
    large.setUp(w)
    before = w.tree()
    starts = await startChild(['killed', w.folder, 0]).ended
    after = w.tree()
    expect(await w.restorer.list()).toMatchObject([{ files: 500, state: 'done' }])
  }, 120_000)

  test.each(Array.from({ length: POINTS }, (_, n) => n))('at seeded point %i', async (point) => {
    const [from, to] = starts.slice(STAGES[point % STAGES.length])
    const w = world()
    large.setUp(w)
    const nth = from + Math.floor((to - from) * seeded(point))
    expect(await startChild(['killed', w.folder, nth]).ended).toBe('SIGKILL')
    const left = w.tree()
    expectNothingTorn(left, before, after)

    const [past] = await w.restorer.list()
    const swapped = large.files.some(({ path }) => left[path] !== before[path])
    seen.add(swapped ? 'swapping' : past ? 'staging' : 'journalling')
    if (past?.state === 'unfinished' && point % 3 === 0) {
      await w.finish(past.id)
      expectTree(w.tree(), after)
    }
    if (past) await w.undo()
    expectTree(w.tree(), before)
    expect(await w.states()).toEqual(past ? ['2 done', '1 undone'] : [])
    fs.rmSync(w.folder, { recursive: true })
  })

  test('the points reach every stage', () => {
    expect([...seen].sort()).toEqual(['journalling', 'staging', 'swapping'])
  })
})

describe('while another process is restoring', () => {
  async function paused() {
    const w = world()
    mixed.setUp(w)
    const before = w.tree()
    const { child, ended } = startChild(['paused', w.folder])
    onTestFinished(() => child.stdin.destroy())
    await once(child.stderr, 'data')
    return { w, before, child, ended }
  }

  test('it is not offered as unfinished, and a second restore waits its turn', async () => {
    const { w, child, ended } = await paused()
    expect(await w.states()).toEqual([])
    await expect(w.undo()).rejects.toThrow('Restore 1 is still running.')
    const second = applyTicked(await w.prepare([file('second', 'x')]))
    await setTimeout(200)
    expect(fs.existsSync(w.at('second'))).toBe(false)
    child.stdin.end()
    expect([(await ended).id, (await second).id]).toEqual(['1', '2'])
    expect(await w.states()).toEqual(['2 done', '1 done'])
  })

  test('the wait ends in a refusal', async () => {
    const { w } = await paused()
    const second = await w.prepare([file('second', 'x')])
    vi.useFakeTimers({ toFake: ['Date'] })
    onTestFinished(() => vi.useRealTimers())
    const refused = expect(applyTicked(second)).rejects.toThrow('Another restore is still running.')
    vi.setSystemTime(Date.now() + 31_000)
    await refused
  })

  test('its death frees the lock', async () => {
    const { w, before, child, ended } = await paused()
    child.kill('SIGKILL')
    child.stdin.destroy()
    await ended
    expect(await w.states()).toEqual(['1 unfinished'])
    await w.undo()
    expect(w.tree()).toEqual(before)
  })
})
