import { join } from 'node:path'
import { expect, test } from 'vitest'
import { CODECS } from '../../codecs/index.ts'
import { expectApplies } from '../../engine/testing/git-apply.ts'
import { factsOf, fixtureNames, refsIn, unpack } from '../../testing/fixtures.ts'
import { filesOf } from '../../testing/states.ts'
import { isPureRename } from '../files/pair-notes.ts'
import { isOutside } from '../files/patch.ts'
import { noRules } from '../sharing/testing/rules.ts'
import { changeSetOf } from './change-set.ts'
import { printed } from './printed.ts'

const MOST_TURNS = 4
const someFile = (path) => ({ path, kind: 'file', mode: null, read: async () => 'never seen\n' })

/** False where there is no patch to apply. */
async function expectAccepted(subject, scope) {
  const set = await changeSetOf(subject, scope)
  const { patch, comments, files } = await printed(set, null, true, noRules())
  if (patch.length === 0) return false
  const isInPatch = ({ path, missing, doer }) => !isOutside(path) && !missing && !/outside|other|git/.test(doer ?? '')
  const held = set.pairs.filter((_, index) => isInPatch(files[index]))
  await expectApplies(
    Buffer.concat([patch, Buffer.from(comments)]),
    held.flatMap((pair) => (isPureRename(pair) ? someFile(pair.from) : (pair.before ?? []))),
    held.flatMap((pair) => (isPureRename(pair) ? someFile(pair.path) : (pair.after ?? []))),
  )
  return true
}

test.each(CODECS)('git apply accepts the changes of every $source history and its first turns', async (codec) => {
  let withFiles = 0
  let applied = 0
  for (const name of fixtureNames(codec.source)) {
    for (const ref of await refsIn(codec, join(unpack(name), factsOf(name).open))) {
      const history = await codec.open(ref)
      if (!history.fileSource) continue
      withFiles++
      const turns = history.graph.nodes.filter(({ kind }) => kind === 'prompt').slice(0, MOST_TURNS)
      const subject = await filesOf(history)
      for (const scope of [{ of: 'history' }, ...turns.map(({ id }) => ({ of: 'turn', node: id }))])
        if (await expectAccepted(subject, scope)) applied++
    }
  }
  expect(applied > 0).toBe(withFiles > 0)
})
