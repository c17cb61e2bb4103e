import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { put } from '../../codecs/claude-code/testing/transcripts.ts'
import { CODECS } from '../../codecs/index.ts'
import { readWhole } from '../../testing/codec-suite.ts'
import { filesIn, refsIn, unpack } from '../../testing/fixtures.ts'
import { slashed } from '../../testing/system.ts'

const CONVERT = {
  'SHA-256'(gitdir) {
    const git = (folder, args, input) =>
      execFileSync('git', ['--git-dir', folder, ...args], { input, maxBuffer: Infinity })
    fs.mkdirSync(join(gitdir, 'refs'), { recursive: true })
    const stream = git(gitdir, ['fast-export', '--branches'])
    fs.rmSync(gitdir, { recursive: true })
    git(gitdir, ['init', '-q', '--bare', '--object-format=sha256'])
    git(gitdir, ['fast-import', '--quiet'], stream)
  },
  /** Only its outline, since git before 2.45 cannot write one. */
  reftable(gitdir) {
    for (const name of ['refs', 'packed-refs']) fs.rmSync(join(gitdir, name), { recursive: true, force: true })
    put(join(gitdir, 'refs/heads'), 'this repository uses the reftable format\n')
    put(join(gitdir, 'reftable/tables.list'), '')
  },
}

test.each([
  ['lernie-shop', 'SHA-256'],
  ['lernie-shop', 'reftable'],
  ['gemini-garden', 'SHA-256'],
  ['gemini-garden', 'reftable'],
])('%s in the %s format is named as unsupported, and is no damage', async (name, format) => {
  const root = unpack(name)
  const codec = CODECS.find(({ source }) => name.startsWith(source))
  for (const head of filesIn(root).filter((path) => slashed(path).endsWith('.git/HEAD'))) CONVERT[format](dirname(head))
  const read = await Promise.all((await refsIn(codec, root)).map((ref) => readWhole(codec, ref)))
  expect(read.flatMap(({ problems }) => problems)).toEqual([])
  expect(read.flatMap(({ graph }) => graph.notices)).toContainEqual(expect.stringContaining(`the ${format} format`))
})
