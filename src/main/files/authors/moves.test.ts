// A revert never deletes the only copy of a file that a call moved.
import { setTimeout } from 'node:timers/promises'
import { describe, expect, test } from 'vitest'
import { reviewOf } from '../../recorder/testing/reviews.ts'
import { recordedSession } from '../../recorder/testing/sessions.ts'
import { tree } from '../../restore/testing/world.ts'
import { LAG_MS } from './on-disk.ts'

const FILES = {
  '.gitignore': 'data/\n',
  'data/users.csv': 'only copy\n',
  '../downloads/contract.pdf': 'only copy\n',
  '../move.sh': 'mv data/users.csv users.csv',
  'docs/index.md': 'papers\n',
  'lib/a.js': 'a\n',
  'lib/b.js': 'b\n',
  'conf.d/base': 'base\n',
  'b.txt': 'text\n',
}

/** The project's files before the commands, and after their revert. */
async function aroundRevert(commands, options) {
  const session = recordedSession(FILES, options)
  const files = () =>
    Object.fromEntries(Object.entries(tree(session.root)).filter(([, is]) => !is.startsWith('folder')))
  const before = files()
  await setTimeout(2 * LAG_MS)
  await session.prompt('turn')
  for (const [index, command] of commands.entries()) await session.bash(`step${index}`, command)
  await session.write('write', 'new', 'new\n')
  await session.say('done')
  const plan = await (await reviewOf(session)).revert()
  return { session, plan, before, after: files() }
}

describe.each([
  ['with the recorder', {}],
  ['with snapshots alone', { savesTargets: false }],
  ['without the recorder', { isRecorded: false }],
])('%s, the only copy stays', (_, options) => {
  test.each([
    [['mv data fixtures'], ['data/users.csv', 'fixtures/users.csv']],
    [['mv data/* docs/'], ['data/users.csv', 'docs/users.csv']],
    [['sh ../move.sh'], ['data/users.csv', 'users.csv']],
    [['mv data/users.csv b.txt'], ['data/users.csv', 'b.txt']],
    [['mv ../downloads/contract.pdf docs/'], ['../downloads/contract.pdf', 'docs/contract.pdf']],
    [['mv ../downloads/contract.pdf docs/index.md'], ['../downloads/contract.pdf', 'docs/index.md']],
    [
      ['mv ../downloads/contract.pdf t', 'mv t c.pdf'],
      ['../downloads/contract.pdf', 't', 'c.pdf'],
    ],
    [['cp data/users.csv u.csv && rm data/users.csv'], ['data/users.csv', 'u.csv']],
    [
      ['cp -r data fixtures', 'rm -r data'],
      ['data/users.csv', 'fixtures/users.csv'],
    ],
    [
      ['sh ../move.sh', 'mv users.csv docs/'],
      ['data/users.csv', 'users.csv', 'docs/users.csv'],
    ],
  ])('after %j', async (commands, places) => {
    const { session } = await aroundRevert(commands, options)
    expect(places.map(session.onDisk)).toContain('only copy\n')
  })
})

test.each([
  [['mv lib shared']],
  [['mv b.txt conf.d']],
  [['mv b.txt t && mv t c.txt']],
  [['mv b.txt t', 'mv t c.txt']],
  [['mv b.txt docs/index.md']],
  [['mv lib/a.js t && mv lib/b.js lib/a.js && mv t lib/b.js']],
  [['sed s/text/new/ b.txt > t && mv t b.txt']],
  [['echo new > t', 'mv t docs/']],
  [['cp data/users.csv docs/']],
  [['cp ../downloads/contract.pdf docs/']],
  [['rm -rf lib && mkdir lib && echo a > lib/a.js']],
])('%j is reverted whole', async (commands) => {
  const { before, after } = await aroundRevert(commands)
  expect(after).toEqual(before)
})

test('the plan says where the only copy came from', async () => {
  const { plan } = await aroundRevert(['mv data fixtures'], { savesTargets: false })
  expect(plan.files).toMatchObject([
    { path: 'fixtures/users.csv', selected: false, warnings: [expect.stringMatching(/data\/users.csv.*only copy/)] },
    { path: 'new', selected: true },
  ])
})
