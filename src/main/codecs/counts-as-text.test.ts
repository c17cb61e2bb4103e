import { readFileSync, writeFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { sumTokens } from '../history/tools.ts'
import { filesIn, refsIn, unpack } from '../testing/fixtures.ts'
import { codecOf } from './index.ts'

const COUNT = /"(input|output|cached|thoughts|tool|total|cache[RW]\w+|totalTokens|\w+_tokens)":(\d+)(?=[,}])/g

test.each([
  ['claude-code', 'claude-edits'],
  ['codex', 'codex-legacy'],
  ['gemini', 'gemini-garden'],
  ['pi', 'pi-chess'],
  ['locode', 'locode-home'],
  ['lernie', 'lernie-shop'],
])('%s gives the same totals for token counts that are written as strings', async (source, fixture) => {
  const codec = codecOf({ source })
  const folder = unpack(fixture)
  async function totals() {
    const histories = await Promise.all((await refsIn(codec, folder)).map((ref) => codec.open(ref)))
    return sumTokens(histories.flatMap(({ graph }) => graph.tokens ?? []))
  }
  const asNumbers = await totals()
  expect(asNumbers.output).toBeGreaterThan(0)
  for (const path of filesIn(folder).filter((each) => /\.jsonl?$/.test(each)))
    writeFileSync(path, readFileSync(path, 'utf8').replace(COUNT, '"$1":"$2"'))
  expect(await totals()).toEqual(asNumbers)
})
