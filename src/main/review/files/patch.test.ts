// The real git applies each patch to snapshot A, and must arrive at snapshot B.

import fc from 'fast-check'
import { expect, test } from 'vitest'
import { CODECS } from '../../codecs/index.ts'
import { expectApplies } from '../../engine/testing/git-apply.ts'
import { pairUp } from '../../files/pairs.ts'
import { sha256 } from '../../io/files.ts'
import { propertyRuns } from '../../testing/codec-suite.ts'
import { factsOf, refsIn, unpack } from '../../testing/fixtures.ts'
import { filesOf } from '../../testing/states.ts'
import { needs } from '../../testing/system.ts'
import { noRules } from '../sharing/testing/rules.ts'
import { patchBetween, patchOf } from './patch.ts'
import { snapshotAt } from './snapshots.ts'

const NAMES = [
  'a',
  'b',
  'b.txt',
  'two words',
  ' edge ',
  'café 商店',
  'q"uote',
  'back\\slash',
  'tab\t',
  'new\nline',
  '-n',
]
const LINES = [
  'one',
  'two',
  '',
  ' ',
  '-- a/x',
  '++ b/x',
  '@@ -1 +1 @@',
  '\\ No newline',
  'caf\xe9',
  '\xef\xbb\xbf',
  '\x85',
]

const anyText = fc
  .tuple(
    fc.array(fc.tuple(fc.constantFrom(...LINES), fc.constantFrom('\n', '\n', '\r\n', '\r')), {
      maxLength: 25,
      size: 'max',
    }),
    fc.constantFrom('', 'no final newline'),
  )
  .map((parts) => Buffer.from(parts.flat(2).join(''), 'latin1'))
const anyBinary = fc.uint8Array({ maxLength: 150, size: 'max' }).map((bytes) => Buffer.from([0, ...bytes]))
const anyContent = fc.oneof(
  {
    weight: 5,
    arbitrary: fc.record({
      kind: fc.constant('file'),
      bytes: fc.oneof(anyText, anyText, anyBinary, fc.constant(Buffer.alloc(0))),
      mode: fc.constantFrom(0o644, 0o755),
    }),
  },
  {
    weight: 1,
    arbitrary: fc.constantFrom(...NAMES).map((to) => ({ kind: 'symlink', bytes: Buffer.from(to), mode: null })),
  },
)
const anyPath = fc
  .array(fc.constantFrom('a', 'a', 'a', ...NAMES), { minLength: 1, maxLength: 2 })
  .map((names) => names.join('/'))
/** What one path is on each side; often the same content, so that only the mode or the last line changes. */
const anyChange = fc.oneof(
  fc.tuple(fc.option(anyContent, { freq: 3 }), fc.option(anyContent, { freq: 3 })),
  anyContent.map((was) => [was, { ...was, mode: was.mode && was.mode ^ 0o111 }]),
  anyContent.map((was) => [was, { ...was, bytes: Buffer.concat([was.bytes, Buffer.from('\n')]) }]),
)

/** Of a file and a folder with one name, the first stays. */
function snapshotOf(entries) {
  const files = []
  for (const [path, content] of entries) {
    const nests = (other) => `${path}/`.startsWith(`${other.path}/`) || other.path.startsWith(`${path}/`)
    if (content && !files.some(nests))
      files.push({ path, ...content, version: sha256(content.bytes), read: async () => content.bytes })
  }
  return { files, whole: true }
}

async function expectRoundTrip(before, after) {
  const { bytes } = await patchOf(await pairUp(before, after), noRules())
  await expectApplies(bytes, before.files, after.files)
}

test('between any two snapshots', async () => {
  needs('POSIX file names')
  const applies = fc.asyncProperty(fc.array(fc.tuple(anyPath, anyChange), { minLength: 1 }), (changes) =>
    expectRoundTrip(
      snapshotOf(changes.map(([path, [was]]) => [path, was])),
      snapshotOf(changes.map(([path, [, is]]) => [path, is]).reverse()),
    ),
  )
  await fc.assert(applies, propertyRuns(150))
})

test.each(['file', 'symlink'])('where a %s becomes a folder, and back', async (kind) => {
  const content = { kind, bytes: Buffer.from('x'), mode: 0o644 }
  const single = snapshotOf([['a', content]])
  const folder = snapshotOf([['a/b', content]])
  await expectRoundTrip(single, folder)
  await expectRoundTrip(folder, single)
})

test.each(['claude-edits', 'claude-branches', 'lernie-shop', 'lernie-compaction', 'zenith-cli'])(
  'between nodes of %s',
  async (name) => {
    const codec = CODECS.find(({ source }) => source === factsOf(name).histories[0].source)
    const histories = []
    for (const ref of await refsIn(codec, unpack(name))) {
      const files = await filesOf(await codec.open(ref))
      const moments = []
      for (const { id } of files.tree.nodes) if (await snapshotAt(files, id)) moments.push(id)
      if (moments.length > 1) histories.push({ files, moments })
    }
    let changed = 0
    const index = fc.noBias(fc.nat())
    const applies = fc.asyncProperty(index, index, index, async (which, a, b) => {
      const { files, moments } = histories[which % histories.length]
      const [from, to] = [a, b].map((at) => moments[at % moments.length])
      const before = await snapshotAt(files, from)
      const after = await snapshotAt(files, to)
      const patch = await patchBetween(files, from, to, true, noRules())
      const pairs = await pairUp(before, after)
      await expectApplies(
        patch.bytes,
        before.files,
        pairs.flatMap((pair) => (pair.unknown ? pair.before : pair.after) ?? []),
      )
      changed += patch.changed.length
    })
    await fc.assert(applies, propertyRuns(12))
    expect(changed).toBeGreaterThan(0)
  },
)

test('a path that leaves the project is a note, never part of the patch', async () => {
  const content = { kind: 'file', bytes: Buffer.from('x'), mode: null }
  const paths = ['../up', '/etc/motd', 'C:\\notes.txt', 'a/../../up']
  const { bytes, notes } = await patchOf(
    await pairUp(snapshotOf([]), snapshotOf(paths.map((path) => [path, content]))),
    noRules(),
  )
  expect([bytes.length, notes]).toEqual([0, paths.map((path) => `${path} also changed, but is outside the project.`)])
})
