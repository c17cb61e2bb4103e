import { expect, test } from 'vitest'
import { openIn } from '../../../testing/fixtures.ts'
import { snapshotOf } from '../../../testing/states.ts'
import { opencode } from '../index.ts'
import { TIDES, tides } from '../testing/database.ts'

const ROOT = '/home/dev/tides'
const PRUNED = 'a'.repeat(40)

test('with the trees gone, a file that a step renamed is not put back by its turn’s diff', async () => {
  const { root, message, part } = tides()
  const diffs = [{ file: 'x.txt', status: 'modified', before: 'old\n', after: 'new\n' }]
  message('m0', { role: 'user', summary: { diffs } })
  // OpenCode lists only the new name of a renamed file.
  const steps = { m1: ['mv x.txt y.txt', 'y.txt'], m2: ['ls'], m3: ['git checkout -- .', 'x.txt'] }
  for (const [id, [command, ...changed]] of Object.entries(steps)) {
    const state = { status: 'completed', input: { command }, output: '', metadata: { exit: 0 } }
    message(id, { role: 'assistant', finish: 'tool-calls', path: { cwd: ROOT, root: ROOT }, time: { completed: 1 } })
    part(`${id}a`, id, { type: 'step-start', snapshot: PRUNED })
    part(`${id}b`, id, { type: 'tool', tool: 'bash', callID: `${id}call`, state })
    part(`${id}c`, id, { type: 'step-finish', snapshot: PRUNED })
    part(`${id}d`, id, { type: 'patch', files: changed.map((name) => `${ROOT}/${name}`) })
  }
  const history = await openIn(opencode, root, TIDES)
  const before = async (node) => (await snapshotOf(history, node, 'before', 'x.txt')).files[0]
  expect(String(await (await before('m1')).read())).toBe('old\n')
  expect(await before('m2')).toMatchObject({ kind: 'absent' })
})
