// What real git wrote, held against what real git reads.
import { execFileSync } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import fs from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { Refusal } from '../../../shared/errors.ts'
import { propertyRuns } from '../../testing/codec-suite.ts'
import { scratchFolder } from '../../testing/environment.ts'
import { bundleSource } from './bundle.ts'
import { folderSource } from './folder.ts'
import { MissingObject, readVerified } from './objects.ts'
import { put } from './testing/objects.ts'

const NOISE = randomBytes(150_000).toString('hex')

/** A file that grows by a line a commit. With `large`, also one that takes long copies, and an empty one. */
function repositoryOf(commits, { depth = 50, large = true } = {}) {
  const root = scratchFolder()
  const git = (args, input) =>
    execFileSync('git', ['--git-dir', 'repo.git', ...args.split(' ')], {
      cwd: root,
      input,
      maxBuffer: 1 << 28,
      stdio: 'pipe',
    })
  const data = (text) => `data ${text.length}\n${text}\n`
  let [stream, text] = ['', NOISE.slice(0, 400)]
  for (let number = 1; number <= commits; number++) {
    text += `${number}\n`
    stream += `commit refs/heads/main\ncommitter a <> ${number} +0000\n${data(`${number}`)}M 644 inline a\n${data(text)}`
    if (large) stream += `M 644 inline b/large\n${data(NOISE + number)}M 644 inline empty\n${data('')}`
  }
  git('init --bare')
  git(`-c fastimport.unpackLimit=0 fast-import --depth=${depth}`, stream)
  const packFolder = join(root, 'repo.git/objects/pack')
  const packFile = (extension) =>
    join(
      packFolder,
      fs.readdirSync(packFolder).find((name) => name.endsWith(extension)),
    )
  return { root, git, packFolder, packFile, source: folderSource(root, 'repo.git') }
}

function objectsOf(git) {
  const bytes = git('cat-file --batch --batch-all-objects')
  const objects = []
  for (let at = 0; at < bytes.length; ) {
    const start = bytes.indexOf('\n', at) + 1
    const [oid, type, size] = bytes.toString('latin1', at, start).split(' ')
    objects.push({ oid, type, content: bytes.subarray(start, start + Number(size)) })
    at = start + Number(size) + 1
  }
  return objects
}

async function expectAll(source, objects) {
  expect(objects.length).toBeGreaterThan(0)
  for (const { oid, type, content } of objects)
    expect((await readVerified(source, oid, type)).equals(content)).toBe(true)
  await expect(readVerified(source, '0'.repeat(40), 'blob')).rejects.toThrow(MissingObject)
}

const deepestChain = ({ git, packFile }) =>
  Math.max(...[...`${git(`verify-pack -s ${packFile('.idx')}`)}`.matchAll(/chain length = (\d+)/g)].map(([, n]) => n))

test.each([
  ['by offset', true],
  ['by hash', false],
])('deltas that name their base %s, in a pack and in a bundle', async (_how, byOffset) => {
  const made = repositoryOf(30)
  const { root, git, source, packFile } = made
  git('-c user.name=a -c user.email=a@example.com tag -m tagged v1 main')
  git(`-c repack.useDeltaBaseOffset=${byOffset} repack -adf`)
  expect(deepestChain(made)).toBeGreaterThan(1)
  await expectAll(source, objectsOf(git))
  put(join(root, 'bundle'), Buffer.concat([Buffer.from('# v2 git bundle\n\n'), fs.readFileSync(packFile('.pack'))]))
  await expectAll(bundleSource(root, 'bundle'), objectsOf(git))
})

test('loose objects, and then the pack that replaces them, and the next', async () => {
  const { git, source, packFolder, packFile } = repositoryOf(10)
  const [objects, pack] = [objectsOf(git), fs.readFileSync(packFile('.pack'))]
  fs.rmSync(packFolder, { recursive: true })
  git('unpack-objects', pack)
  await expectAll(source, objects)
  git('gc --prune=now')
  await expectAll(source, objects.slice(0, 1))
  git('-c pack.compression=0 repack -adF')
  await expectAll(source, objects)
})

test('a chain of thousands of deltas', async () => {
  const made = repositoryOf(2500, { depth: 4095, large: false })
  expect(deepestChain(made)).toBeGreaterThan(2000)
  await expectAll(made.source, objectsOf(made.git))
})

test('objects that lie past 4 GiB in their pack', async () => {
  const { git, source, packFile } = repositoryOf(10)
  const objects = objectsOf(git)
  const [packPath, indexPath] = [packFile('.pack'), packFile('.idx')]
  // Git gives a 64-bit offset to every object after the first. A hole in the file then moves them all.
  fs.rmSync(indexPath)
  git(`index-pack --index-version=2,12 ${packPath}`)
  await expectAll(source, objects)

  const [pack, index, hole] = [fs.readFileSync(packPath), fs.readFileSync(indexPath), 5 * 2 ** 30]
  const large = 1032 + 28 * objects.length
  expect(index.length).toBe(large + 8 * (objects.length - 1) + 40)
  for (let at = large; at < index.length - 40; at += 8)
    index.writeBigUInt64BE(index.readBigUInt64BE(at) + BigInt(hole), at)
  put(indexPath, index)
  // Only the first entry stays readable at the start.
  const second = Math.min(...`${git('show-index', index)}`.match(/^\d{10}/gm)) - hole
  put(packPath, pack.subarray(0, second))
  const fd = fs.openSync(packPath, 'r+')
  fs.writeSync(fd, pack, 0, pack.length, hole)
  fs.closeSync(fd)
  await expectAll(folderSource(join(packPath, '../../../..'), 'repo.git'), objects)
})

test('a bundle lacks what it leaves to its receiver, and may be replaced while open', async () => {
  const { root, git } = repositoryOf(10)
  const oid = (name) => `${git(`rev-parse ${name}`)}`.trim()
  git('bundle create bundle main~3..main')
  const source = bundleSource(root, 'bundle')
  expect(`${await readVerified(source, oid('main'), 'commit')}`).toBe(`${git('cat-file commit main')}`)
  await expect(readVerified(source, oid('main~5'), 'commit')).rejects.toThrow(MissingObject)
  git('bundle create bundle main')
  await expectAll(source, objectsOf(git))
})

test('damage at the end of a pack or a bundle costs only the objects there', async () => {
  const { root, git, source, packFile } = repositoryOf(10, { large: false })
  git('repack -adf')
  git('bundle create bundle main')
  const objects = objectsOf(git)
  for (const path of [packFile('.pack'), join(root, 'bundle')]) put(path, fs.readFileSync(path).subarray(0, -25))
  for (const damaged of [source, bundleSource(root, 'bundle')]) {
    const results = await Promise.allSettled(objects.map(({ oid, type }) => readVerified(damaged, oid, type)))
    expect(results.flatMap(({ reason }) => reason?.message ?? [])).toEqual([expect.stringContaining('truncated')])
  }
})

test('a pack or its index with any byte changed gives true objects or refusals', async () => {
  const { root, git, packFile } = repositoryOf(5, { large: false })
  const objects = objectsOf(git)
  const anyFile = fc.constantFrom(packFile('.pack'), packFile('.idx'))
  const changed = fc.asyncProperty(anyFile, fc.noBias(fc.nat()), fc.nat(255), async (path, at, byte) => {
    const original = fs.readFileSync(path)
    put(path, original.with(at % original.length, byte))
    const source = folderSource(root, 'repo.git')
    for (const { oid, type, content } of objects) {
      await readVerified(source, oid, type).then(
        (bytes) => expect(bytes.equals(content)).toBe(true),
        (error) => expect(error).toBeInstanceOf(Refusal),
      )
    }
    put(path, original)
  })
  await fc.assert(changed, propertyRuns(100))
})
