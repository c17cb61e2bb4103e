import fs from 'node:fs'
import { join } from 'node:path'
import { deflateSync } from 'node:zlib'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { Refusal } from '../../../shared/errors.ts'
import { LIMITS } from '../../io/limits.ts'
import { propertyRuns } from '../../testing/codec-suite.ts'
import { scratchFolder } from '../../testing/environment.ts'
import { bundleSource } from './bundle.ts'
import { applyDelta } from './delta.ts'
import { Repository } from './repository.ts'
import { put, putLoose, repositoryIn, sha1, treeOf, wrap } from './testing/objects.ts'

const SOME_OID = 'a'.repeat(40)

function packOf(...entries) {
  const body = Buffer.concat([Buffer.from('PACK\0\0\0\x02\0\0\0'), Buffer.of(entries.length), ...entries])
  return Buffer.concat([body, sha1(body)])
}

function indexOfOne(oid, offset) {
  const index = Buffer.alloc(1032 + 28 + 40)
  index.write('\xfftOc\0\0\0\x02', 'latin1')
  for (let byte = Number.parseInt(oid.slice(0, 2), 16); byte < 256; byte++) index.writeUInt32BE(1, 8 + 4 * byte)
  index.write(oid, 1032, 'hex')
  index.writeUInt32BE(offset, 1056)
  return index
}

/** A repository and a bundle whose last entry is said to be `oid`. */
function holding(entries, oid = SOME_OID) {
  const root = scratchFolder()
  put(join(root, 'repo.git/objects/pack/p.pack'), packOf(...entries))
  put(join(root, 'repo.git/objects/pack/p.idx'), indexOfOne(oid, 12 + Buffer.concat(entries.slice(0, -1)).length))
  put(join(root, 'bundle'), Buffer.concat([Buffer.from('# v2 git bundle\n\n'), packOf(...entries)]))
  return { folder: repositoryIn(root), bundle: new Repository(root, bundleSource(root, 'bundle')) }
}

const entry = (header, bytes) => Buffer.concat([Buffer.from(header), deflateSync(Buffer.from(bytes))])
const X = entry([0x31], 'x')
const onX = (delta) => [X, entry([0x60 + delta.length, X.length], delta)]

test.each([
  ['declares a gigabyte', [entry([0xb0, 0x80, 0x80, 0x80, 0x20], 'x')], 'limit of 256 MiB'],
  ['would build a gigabyte', onX([1, 0x80, 0x80, 0x80, 0x80, 4]), 'limit of 256 MiB'],
  ['is longer than it declares', [entry([0x31], 'x'.repeat(1000))], 'more than it declares'],
  ['is shorter than it declares', [entry([0x35], 'x')], 'truncated'],
  ['has no known type', [entry([0x51], 'x')], 'no known type'],
  ['copies from beyond its base', onX([1, 2, 0x90, 2]), 'malformed'],
  ['leaves part of its result unwritten', onX([1, 2, 0x90, 1]), 'truncated'],
  ['was made for another base', onX([2, 1, 0x90, 1]), 'does not fit'],
  ['has its base before the file', [entry([0x64, 0x7f], [1, 1, 0x90, 1])], 'before the pack'],
])('an entry that %s is refused, in a pack and in a bundle', async (_what, entries, why) => {
  for (const repository of Object.values(holding(entries))) await expect(repository.blob(SOME_OID)).rejects.toThrow(why)
})

test.each([
  ['offset', [0x64, 0]],
  ['hash', [0x74, ...Buffer.from(SOME_OID, 'hex')]],
])('a delta that is its own base, by %s, is refused', async (_how, header) => {
  const { folder, bundle } = holding([entry(header, [1, 1, 0x90, 1])])
  await expect(folder.blob(SOME_OID)).rejects.toThrow('loop')
  await expect(bundle.blob(SOME_OID)).rejects.toThrow('is missing')
})

test('an index that points at another object is not believed', async () => {
  await expect(holding([X]).folder.blob(SOME_OID)).rejects.toThrow('does not match its hash')
})

test('a stream that is far longer than zlib would make it is read', async () => {
  const emptyBlocks = Buffer.from('000000ffff'.repeat(100), 'hex')
  const padded = Buffer.concat([X.subarray(0, 3), emptyBlocks, X.subarray(3)])
  const oid = sha1(wrap('blob', 'x')).toString('hex')
  for (const repository of Object.values(holding([padded], oid))) expect(`${await repository.blob(oid)}`).toBe('x')
})

test('any delta gives only bytes of its base or its own, or is refused', () => {
  const command = fc.oneof(fc.nat(3), fc.constantFrom(0x90, 0x91))
  const property = fc.property(fc.nat(4), fc.array(command, { maxLength: 5 }), (size, commands) => {
    let result = null
    try {
      result = applyDelta(Buffer.from('abc'), Buffer.of(3, size, ...commands))
    } catch (error) {
      return error.constructor === Error
    }
    return result.length === size && result.every((byte) => [97, 98, 99, ...commands].includes(byte))
  })
  fc.assert(property, propertyRuns(2000))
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
