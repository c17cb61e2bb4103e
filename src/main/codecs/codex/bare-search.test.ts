import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { Search } from '../../library/search/search.ts'
import { libraryOf, linesOf, write } from '../../library/testing/libraries.ts'
import { scratchFolder } from '../../testing/environment.ts'

const ID = '01a2b1a8-0001-7000-8000-000000000001'
const message = (text) => ({ type: 'message', role: 'user', content: [{ type: 'input_text', text }] })

test('the start of the oldest rollouts is found by its folder, which only a later line records', async () => {
  const home = join(scratchFolder(), '.codex')
  const records = [
    { id: ID, timestamp: '2025-09-01T10:00:00.000Z', instructions: null },
    message('<environment_context>\n  <cwd>/home/dev/bakery</cwd>\n</environment_context>'),
    message('Fix the total'),
  ]
  write(join(home, `sessions/2025/09/01/rollout-2025-09-01T10-00-00-${ID}.jsonl`), linesOf(records))
  const search = new Search(await libraryOf([home]))
  onTestFinished(() => search.close())
  async function snippets() {
    const hits = []
    await search.run('Thread started: /home/dev/bakery', { onHits: (some) => hits.push(...some) })
    return hits.map(({ snippet }) => snippet)
  }
  expect(await snippets()).toEqual(['Thread started: /home/dev/bakery'])
  await search.updateIndex(() => undefined, new AbortController().signal)
  expect(await snippets()).toEqual(['Thread started: /home/dev/bakery'])
})
