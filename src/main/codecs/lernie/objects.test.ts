import fs from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { Refusal } from '../../../shared/errors.ts'
import { bundleSource } from '../../storage/git/bundle.ts'
import { Repository } from '../../storage/git/repository.ts'
import { put, putLoose, repositoryIn, treeOf, wrap } from '../../storage/git/testing/objects.ts'
import { propertyRuns, readWhole } from '../../testing/codec-suite.ts'
import { scratchFolder } from '../../testing/environment.ts'
import { openIn, refsIn, unpack } from '../../testing/fixtures.ts'
import { snapshotOf } from '../../testing/states.ts'
import { lernie } from './index.ts'
import { Trees } from './snapshots.ts'

const SOME_OID = 'a'.repeat(40)

test('a file that does not match its hash is refused, and verify names it', async () => {
  const root = unpack('lernie-failures')
  const [ref] = await refsIn(lernie, root)
  const file = (await snapshotOf(await lernie.open(ref), '001', 'before')).files.find(
    ({ path }) => path === 'invoices.csv',
  )
  putLoose(root, wrap('blob', 'forged'), file.version)
  await expect(file.read()).rejects.toThrow('does not match its hash')
  expect((await readWhole(lernie, ref)).problems).toMatchObject([{ message: expect.stringMatching(/^invoices.csv: /) }])
})

test('a lost pack costs the files, not the steps', async () => {
  const root = unpack('lernie-compaction')
  fs.rmSync(join(root, 'repo.git/objects/pack'), { recursive: true })
  const history = await openIn(lernie, root)
  expect(history.graph).toMatchObject({ status: 'complete', toolCalls: 6 })
  expect(history.graph.problems[0]).toMatchObject({ node: '001', message: expect.stringContaining('is missing') })
  expect(await snapshotOf(history, '001', 'before')).toBeNull()
  expect((await history.replay('001')).result).toBe('unavailable')
})

test('a commit that a bundle left out is a notice, not damage', async () => {
  const root = join(unpack('lernie-exports'), 'archive')
  const [ref] = await refsIn(lernie, root)
  put(join(ref.path, '001/meta.json'), JSON.stringify({ commit: SOME_OID }))
  const { history, graph, problems } = await readWhole(lernie, ref)
  expect([problems, graph.notices]).toEqual([[], [expect.stringContaining('lacks the commits of 1')]])
  expect(await snapshotOf(history, '001', 'before')).toBeNull()
})

test('a few trees that list a billion files are refused', async () => {
  const root = scratchFolder()
  let child = ['100644', putLoose(root, wrap('blob', ''))]
  for (let level = 0; level < 3; level++) {
    const entries = Array.from({ length: 1000 }, (_, name) => [child[0], name, child[1]])
    child = ['40000', putLoose(root, wrap('tree', treeOf(entries)))]
  }
  const commit = putLoose(root, wrap('commit', `tree ${child[1]}\n\nbomb`))
  await expect(new Trees(repositoryIn(root), 'lernie').snapshot(commit)).rejects.toThrow('over the limit')
})

test('a bundle with any byte changed gives the true commit or a refusal', async () => {
  const root = join(unpack('lernie-exports'), 'archive')
  const bundle = fs.readFileSync(join(root, 'agents.bundle'))
  const read = () => new Repository(root, bundleSource(root, 'agents.bundle')).commit(bundle.toString('latin1', 16, 56))
  const truth = await read()
  const flipped = fc.asyncProperty(fc.noBias(fc.nat(bundle.length - 1)), fc.nat(255), async (at, byte) => {
    put(join(root, 'agents.bundle'), bundle.with(at, byte))
    await read().then(
      (commit) => expect(commit).toEqual(truth),
      (error) => expect(error).toBeInstanceOf(Refusal),
    )
  })
  await fc.assert(flipped, propertyRuns(30))
})
