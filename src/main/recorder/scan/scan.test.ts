import fs from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { plant, randomTree } from '../../storage/git/worktree/testing/random-trees.ts'
import { Recorder } from '../recorder.ts'
import { scanCacheFiles } from '../roots.ts'
import { recordedSession } from '../testing/sessions.ts'
import { later, listed, snapshot } from '../testing/snapshots.ts'

test('a snapshot holds what git would track, and the ignored files beside it, on random trees', async () => {
  using _ = later(3_600_000)
  const property = fc.asyncProperty(randomTree, async (spec) => {
    const tree = plant(spec)
    const { root, host, git, put, routes } = tree
    const recorder = new Recorder(host, join(host.home, 'state'))
    async function compare() {
      const { scanned } = await recorder.record({ event: 'prompt', source: 's', session: 's', root }, Infinity)
      const items = new Map(listed(recorder.vault, scanned.tree))
      const tracked = tree.listed()
      expect([...items.keys()].filter((route) => items.get(route).startsWith('file:')).sort()).toEqual(tracked)
      for (const route of routes.filter((each) => !tracked.includes(each))) {
        const folder = [...items.keys()].find((each) => route.startsWith(`${each}/`))
        expect(items.get(folder ?? route)).toMatch(/^ignored:|^folder left out: ignored$/)
      }
    }
    await compare()
    // Each later scan uses the cache, and must notice a change of the index or of the rules alone.
    git('', 'read-tree', '--empty')
    git('', 'update-index', '--add', '--', ...routes.filter((route, n) => n % 5 === 0 && !route.startsWith('nested/')))
    await compare()
    put('../ignored', spec.atTop)
    put('.git/info/exclude', spec.excludesFile)
    await compare()
  })
  await fc.assert(property, { seed: 2, numRuns: 40, endOnFailure: true })
})

test('a deeper rule takes a folder back in, and a nested repository has only its own rules', async () => {
  const session = recordedSession({
    '.gitignore': 'lib/',
    'src/.gitignore': '!lib/',
    'src/lib/a': 'a',
    'inner/lib/b': 'b',
    'inner/.env': 'c',
    'lib/tracked': 'd',
    'lib/untracked': 'e',
  })
  session.byHand('git init -q && git add -f lib/tracked && git init -q inner && echo .env > inner/.git/info/exclude')
  expect(await snapshot(session)).toMatchObject({
    'src/lib/a': 'file: a',
    'inner/.git': 'folder left out: git',
    'inner/lib/b': 'file: b',
    'inner/.env': 'ignored: c',
    'lib/tracked': 'file: d',
    'lib/untracked': 'folder left out: ignored',
  })
})

test('snapshots stay exact while small changes leave the cache as it is', async () => {
  const session = recordedSession(Object.fromEntries(Array.from({ length: 600 }, (_, n) => [`${n}/file`, 'old'])))
  using _ = later(10_000)
  const first = await snapshot(session)
  const [cacheFile] = scanCacheFiles(session.recorder.vault)
  const cache = fs.readFileSync(cacheFile)
  for (const text of ['new', 'old']) {
    session.byHand(`printf ${text} > 7/file`)
    expect(await snapshot(session)).toEqual({ ...first, '7/file': `file: ${text}` })
  }
  expect(fs.readFileSync(cacheFile).equals(cache)).toBe(true)
  session.byHand('touch 1?/file')
  expect(await snapshot(session)).toEqual(first)
  expect(fs.readFileSync(cacheFile).equals(cache)).toBe(false)
})

test('the removal of the root is a change', async () => {
  const session = recordedSession({ a: 'a' })
  await snapshot(session)
  fs.rmSync(session.root, { recursive: true })
  expect(await snapshot(session)).toEqual({})
})
