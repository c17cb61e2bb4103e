// The real programs' stores, compared with the disk as it was around each of their steps.

import fs from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { Refusal } from '../../../../shared/errors.ts'
import { sha256 } from '../../../io/files.ts'
import { changeSetOf } from '../../../review/changes/change-set.ts'
import { revertingOf } from '../../../review/changes/reverting.ts'
import { cautionsOn } from '../../../review/files/snapshots.ts'
import { refsIn, unpack } from '../../../testing/fixtures.ts'
import { filesOf } from '../../../testing/states.ts'
import { opencode } from '../index.ts'

const LOSSES = {
  'as it was written': [],
  'without the project’s own objects': ['app'],
  'with its snapshots pruned': ['app', '.local/share/opencode/snapshot'],
}
/** Too large for the snapshots until a command replaces it, which they cannot tell from its creation. */
const WAS_TOO_LARGE = 'big.dat'
const IGNORED = /^(\.env|kept\.log|gen\/)/

async function stepsOf(name, lost) {
  const root = unpack(name)
  for (const path of lost) fs.rmSync(join(root, path), { recursive: true, force: true })
  const truth = JSON.parse(fs.readFileSync(join(root, 'disk.truth'), 'utf8'))
  const steps = []
  for (const ref of await refsIn(opencode, root)) {
    const history = await opencode.open(ref)
    const subject = await filesOf(history)
    for (const { id, label, tools } of history.graph.nodes) {
      const number = /\[\[(\d+)\]\]/.exec(
        JSON.stringify((await history.body(id)).blocks.filter(({ type }) => type === 'text')),
      )?.[1]
      const step = truth.steps[number]
      // A reply without calls changes nothing.
      if (step)
        steps.push({
          ...step,
          after: tools?.length ? step.after : step.before,
          id,
          subject,
          name: `${number} ${label}`,
        })
    }
  }
  expect(steps.length).toBeGreaterThan(50)
  return { steps, bytesOf: (hash) => (hash ? Buffer.from(truth.bytes[hash] ?? '', 'base64') : null) }
}

const plain = (bytes) =>
  bytes
    ?.toString('latin1')
    .replaceAll('\r\n', '\n')
    .replace(/^\xef\xbb\xbf/, '')

describe.each(['opencode-messy', 'opencode-messy-v2', 'opencode-messy-json'])('%s', (name) => {
  test.each(Object.keys(LOSSES))('a file that is offered without doubt is the disk’s, %s', async (loss) => {
    const { steps, bytesOf } = await stepsOf(name, LOSSES[loss])
    const wrong = []
    const tally = { exact: 0, assumed: 0, doubted: 0 }
    for (const step of steps) {
      for (const side of ['before', 'after']) {
        for (const file of (await step.subject.at([step.id, side]))?.files ?? []) {
          if (file.path === WAS_TOO_LARGE || file.path.startsWith('/')) continue
          const bytes = file.kind === 'absent' ? null : await file.read()
          const hash = step[side][file.path]
          const how = file.doubt ? 'doubted' : cautionsOn(file).length > 0 ? 'assumed' : 'exact'
          const isRight =
            how === 'exact' ? (bytes ? sha256(bytes) : undefined) === hash : plain(bytes) === plain(bytesOf(hash))
          tally[how]++
          if (!isRight && how !== 'doubted') wrong.push(`${file.path} ${side} ${step.name}`)
        }
      }
    }
    expect(wrong).toEqual([])
    expect(tally.exact + tally.assumed).toBeGreaterThan(50)
  })

  test('a finished step in a repository lists just the files that it changed', async () => {
    const { steps } = await stepsOf(name, [])
    for (const { id, subject, before, after, folder, name: step } of steps) {
      if (folder === '/home/dev/plain' || step.includes('sleep')) continue
      const { pairs } = await changeSetOf(subject, { of: 'step', node: id })
      const counts = (path) => !IGNORED.test(path) && !path.startsWith('/')
      // The truth has no modes.
      const listed = pairs
        .filter((pair) => pair.from || !pair.after || pair.before?.version !== pair.after.version)
        .flatMap(({ path, from }) => [path, from ?? []].flat())
        .filter(counts)
      const changed = Object.keys({ ...before, ...after }).filter((path) => before[path] !== after[path])
      expect(listed.sort(), step).toEqual(changed.filter(counts).sort())
    }
  })

  test.each(Object.keys(LOSSES))('a revert of a step gives the disk before it, %s', async (loss) => {
    const { steps, bytesOf } = await stepsOf(name, LOSSES[loss])
    const wrong = []
    let reverted = 0
    for (const { id, subject, before, after, name: step } of steps) {
      const { files } = await revertingOf((await changeSetOf(subject, { of: 'step', node: id })).pairs)
      for (const { path, onto, isOptional } of files) {
        if (isOptional || path === WAS_TOO_LARGE || path.startsWith('/')) continue
        const bytes = await onto((each) => bytesOf(after[each])).catch((error) => error)
        if (bytes instanceof Refusal) continue
        reverted++
        const isExact = (bytes ? sha256(bytes) : undefined) === before[path]
        // An edit by 1.1 drops a BOM without a trace.
        const mayLackBom = name.endsWith('json') && path === 'bom.txt'
        if (!isExact && !(mayLackBom && plain(bytes) === plain(bytesOf(before[path])))) wrong.push(`${path} in ${step}`)
      }
    }
    expect(wrong).toEqual([])
    expect(reverted).toBeGreaterThan(15)
  })
})
