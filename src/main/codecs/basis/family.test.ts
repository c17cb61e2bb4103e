import { expect, test } from 'vitest'
import { call, databaseOf, idAt, readAll } from './testing/stores.ts'

const id = (second) => idAt('agent', second)
const lead = (second, name) => ({ id: id(second), items: [call(second + 1, null, 'team_spawn', { name })] })
const teammate = (second, name) => ({ id: id(second), name, teammate: { role: 'review', lead: 'basis run' } })
const parentsIn = async (agents) =>
  Object.fromEntries((await readAll(databaseOf(agents))).map(({ summary }) => [summary.id, summary.parent]))

test('a teammate belongs to the last of its namesakes to ask for it, and its subagent to itself', async () => {
  const agents = [
    lead(0, 'reviewer'),
    lead(2, 'tester'),
    { ...teammate(5, 'reviewer'), subagents: [id(6)] },
    teammate(6, 'reviewer::task'),
    teammate(7, 'tester'),
    lead(10, 'reviewer'),
    teammate(12, 'reviewer'),
  ]
  expect(await parentsIn(agents)).toMatchObject({ [id(5)]: id(0), [id(6)]: id(5), [id(7)]: id(2), [id(12)]: id(10) })
})

test('with the call compacted away, a lead is named only if there is one that it can be', async () => {
  expect(await parentsIn([{}, teammate(5, 'reviewer')])).toMatchObject({ [id(5)]: id(0) })
  expect(await parentsIn([{}, {}, teammate(5, 'reviewer')])).toMatchObject({ [id(5)]: null })
})

test('agents that claim each other still have a root', async () => {
  const parents = await parentsIn([{ subagents: [id(1)] }, { subagents: [id(0)] }, { subagents: [id(2)] }])
  expect(parents).toEqual({ [id(0)]: id(1), [id(1)]: null, [id(2)]: null })
})
