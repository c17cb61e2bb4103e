import { cpSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { OpenHistories } from '../engine/service/open-histories.ts'
import { newEngine } from '../testing/engine.ts'
import { scratchFolder } from '../testing/environment.ts'
import { chat, libraryOf, linesOf, sessionId, write, writeSession } from './testing/libraries.ts'

/** Two sessions. `agents` gives each agent of the first its parent agent, or null. */
function storeWith(agents) {
  const root = scratchFolder()
  const folder = join(writeSession(root, 1, chat('First')).replace(/\.jsonl$/, ''), 'subagents')
  writeSession(root, 2, chat('Second'))
  for (const [second, [id, parentAgentId]] of Object.entries(agents).entries()) {
    write(join(folder, `agent-${id}.jsonl`), linesOf(chat(`Task ${id}`, { second })))
    write(join(folder, `agent-${id}.meta.json`), JSON.stringify({ parentAgentId }))
  }
  return root
}

const descendantsOf = (opened) => Array.fromAsync(opened.descendants())

test('a history opens its descendants, depth first', async () => {
  const root = storeWith({ aa: null, bb: null, cc: 'aa' })
  const found = await descendantsOf(await newEngine().open(sessionId(1), [root]))
  expect(found.map(({ tree }) => tree.nodes[0].label)).toEqual(['Task aa', 'Task cc', 'Task bb'])
  expect(await Promise.all(found.map(async (child) => (await descendantsOf(child)).length))).toEqual([1, 0, 0])
})

test('of two copies of a store, descendants come from the history’s own', async () => {
  const root = storeWith({ aa: null })
  const copy = scratchFolder()
  cpSync(root, copy, { recursive: true })
  const opened = await newEngine().open(sessionId(1), [root, copy])
  const home = [root, copy].find((folder) => opened.entry.path.startsWith(folder))
  expect((await descendantsOf(opened)).map(({ entry }) => entry.path.startsWith(home))).toEqual([true])
})

async function windowOn(root) {
  const library = await libraryOf([root])
  const histories = new OpenHistories(library, () => undefined)
  onTestFinished(() => histories.closeAll())
  const keyOf = (title) => library.entries().find((entry) => entry.title === title).key
  return {
    async show(...titles) {
      for (const title of titles) await histories.show(keyOf(title))
    },
    async stillOpen() {
      const open = library.entries().map(({ key, title }) =>
        histories.get(key).then(
          () => title,
          () => [],
        ),
      )
      return (await Promise.all(open)).flat().sort()
    },
  }
}

test('the window keeps a family open until it shows another', async () => {
  const { show, stillOpen } = await windowOn(storeWith({ aa: null, bb: null, cc: 'aa' }))
  await show('First', 'Task aa', 'Task cc', 'Task bb')
  expect(await stillOpen()).toEqual(['First', 'Task aa', 'Task bb', 'Task cc'])
  await show('Second')
  expect(await stillOpen()).toEqual(['Second'])
})

test('of a large family it keeps the ancestors and the last shown', async () => {
  const ids = [...'abcdefghijkl']
  const { show, stillOpen } = await windowOn(storeWith(Object.fromEntries(ids.map((id) => [id, null]))))
  await show('First', ...ids.map((id) => `Task ${id}`))
  expect(await stillOpen()).toEqual(['First', ...ids.slice(-9).map((id) => `Task ${id}`)])
})

test('agents that name each other as parent still open', async () => {
  const { show, stillOpen } = await windowOn(storeWith({ aa: 'bb', bb: 'aa' }))
  await show('Task aa', 'Task bb')
  expect(await stillOpen()).toEqual(['Task aa', 'Task bb'])
})
