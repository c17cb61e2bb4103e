import { createHash } from 'node:crypto'
import fs from 'node:fs'
import { dirname, join } from 'node:path'
import { deflateSync } from 'node:zlib'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { Refusal } from '../../../../shared/errors.ts'
import { LIMITS } from '../../../io/limits.ts'
import { propertyRuns, readWhole } from '../../../testing/codec-suite.ts'
import { scratchFolder } from '../../../testing/environment.ts'
import { openIn, refsIn, unpack } from '../../../testing/fixtures.ts'
import { lernie } from '../index.ts'
import { Trees } from '../snapshots.ts'
import { bundleSource, folderSource } from './objects.ts'
import { Repository } from './repository.ts'

const SOME_OID = 'a'.repeat(40)

const sha1 = (bytes) => createHash('sha1').update(bytes).digest()
const wrap = (type, content) => Buffer.concat([Buffer.from(`${type} ${content.length}\0`), Buffer.from(content)])
const treeOf = (entries) =>
  Buffer.concat(entries.flatMap(([mode, name, oid]) => [Buffer.from(`${mode} ${name}\0`), Buffer.from(oid, 'hex')]))
const repositoryIn = (root) => new Repository(root, folderSource(root, 'repo.git'))

function put(path, bytes) {
  fs.mkdirSync(dirname(path), { recursive: true })
  fs.rmSync(path, { force: true })
  fs.writeFileSync(path, bytes)
}

function putLoose(root, wrapped, oid = sha1(wrapped).toString('hex')) {
  put(join(root, 'repo.git/objects', oid.slice(0, 2), oid.slice(2)), deflateSync(wrapped, { level: 1 }))
  return oid
}

function packOf(...entries) {
  const body = Buffer.concat([Buffer.from('PACK\0\0\0\x02\0\0\0'), Buffer.of(entries.length), ...entries])
  return Buffer.concat([body, sha1(body)])
}

function indexOfOne(oid, offset) {
  const index = Buffer.alloc(1032 + 28 + 40)
  index.writeUInt32BE(1, 1028)
  index.write(oid, 1032, 'hex')
  index.writeUInt32BE(offset, 1056)
  return index
}

test('a file that does not match its hash is refused, and verify names it', async () => {
  const root = unpack('lernie-failures')
  const [ref] = await refsIn(lernie, root)
  const file = (await (await lernie.open(ref)).snapshots.at('001')).files.find(({ path }) => path === 'invoices.csv')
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
  expect(await history.snapshots.at('001')).toBeNull()
  expect((await history.replay('001')).result).toBe('unavailable')
})

test('a commit that a bundle left out is a notice, not damage', async () => {
  const root = join(unpack('lernie-exports'), 'archive')
  const [ref] = await refsIn(lernie, root)
  put(join(ref.path, '001/meta.json'), JSON.stringify({ commit: SOME_OID }))
  const { history, graph, problems } = await readWhole(lernie, ref)
  expect([problems, graph.notices]).toEqual([[], [expect.stringContaining('lacks the commits of 1')]])
  expect(await history.snapshots.at('001')).toBeNull()
})

test('nothing is read through a hash that is a path, an alternate or a link', async () => {
  const [root, other] = [scratchFolder(), scratchFolder()]
  const oid = putLoose(other, wrap('blob', 'elsewhere'))
  put(join(root, 'repo.git/objects/info/alternates'), join(other, 'repo.git/objects'))
  await expect(repositoryIn(root).blob('../../../../x')).rejects.toThrow('is not a git hash')
  await expect(repositoryIn(root).blob(oid)).rejects.toThrow('is missing')
  fs.symlinkSync(join(other, 'repo.git/objects', oid.slice(0, 2)), join(root, 'repo.git/objects', oid.slice(0, 2)))
  await expect(repositoryIn(root).blob(oid)).rejects.toThrow('outside the store')
})

test('a loose object that inflates past the limit is refused', async () => {
  const root = scratchFolder()
  putLoose(root, Buffer.alloc(LIMITS.fileBytes + 1), SOME_OID)
  await expect(repositoryIn(root).blob(SOME_OID)).rejects.toThrow('limit of 256 MiB')
})

test.each([
  ['an object', Buffer.concat([Buffer.of(0xb0, 0x80, 0x80, 0x80, 0x20), deflateSync('x')])],
  ['a delta', Buffer.concat([Buffer.of(0x66, 1), deflateSync(Buffer.of(1, 0x80, 0x80, 0x80, 0x80, 4))])],
])('%s that declares a gigabyte is refused, in a pack and in a bundle', async (_what, entry) => {
  const root = scratchFolder()
  put(join(root, 'repo.git/objects/pack/p.pack'), packOf(entry))
  put(join(root, 'repo.git/objects/pack/p.idx'), indexOfOne(SOME_OID, 12))
  put(join(root, 'bundle'), Buffer.concat([Buffer.from('# v2 git bundle\n\n'), packOf(entry)]))
  await expect(repositoryIn(root).blob(SOME_OID)).rejects.toThrow('limit of 256 MiB')
  await expect(new Repository(root, bundleSource(root, 'bundle')).blob(SOME_OID)).rejects.toThrow('limit of 256 MiB')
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

test('a tree cut anywhere gives its first entries or a refusal', async () => {
  const root = scratchFolder()
  const names = fc.array(fc.string({ unit: 'grapheme', minLength: 1 }))
  const cut = fc.asyncProperty(names, fc.nat(), async (listed, at) => {
    const whole = treeOf(listed.map((name) => ['100644', name, '0020'.repeat(10)]))
    const read = (bytes) => repositoryIn(root).tree(putLoose(root, wrap('tree', bytes)))
    expect((await read(whole)).map(({ name }) => name)).toEqual(listed)
    await read(whole.subarray(0, at % (whole.length + 1))).then(
      (entries) => expect(entries.map(({ name }) => name)).toEqual(listed.slice(0, entries.length)),
      (error) => expect(error).toBeInstanceOf(Refusal),
    )
  })
  await fc.assert(cut, propertyRuns(40))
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
