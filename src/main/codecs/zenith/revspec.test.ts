import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { Refusal } from '../../../shared/errors.ts'
import { propertyRuns } from '../../testing/codec-suite.ts'
import { openIn, unpack } from '../../testing/fixtures.ts'
import { openContainer } from './container.ts'
import { zenith } from './index.ts'
import { contextFor } from './items.ts'
import { readLog } from './logs.ts'
import { applyState, manifestOf } from './manifest.ts'
import { resolveRevspec } from './revspec.ts'
import { documentOf, jsonl } from './testing/stores.ts'

const { sets, vectors } = JSON.parse(readFileSync(join(import.meta.dirname, 'fixtures/zenith-revspec.json'), 'utf8'))

async function manifestWith(records, head) {
  const context = contextFor(openContainer('folder', documentOf({ 'versions.jsonl': jsonl(records) })))
  const manifest = await manifestOf(context, await readLog(context.container, 'versions'))
  applyState(context, manifest, { head })
  return manifest
}

test.each(vectors)('$spec in $records', async ({ records, head, spec, id, error, viewerLine }) => {
  const manifest = await manifestWith(sets[records], head)
  if (error) expect(() => resolveRevspec(manifest, spec)).toThrow(Refusal)
  else expect(resolveRevspec(manifest, spec)).toBe(viewerLine ? manifest.revisions[viewerLine - 1].node.id : id)
})

test('any spelling gives a record or a refusal', async () => {
  const manifest = await manifestWith(sets.thinned, 'v11')
  const ids = manifest.revisions.map(({ node }) => node.id)
  const words = fc.constantFrom('@', '@head', 'HEAD', '~', '^', '@time:', '@latest:', '+', '-', 'v', ' ', 'named')
  const spelling = fc.array(fc.oneof(words, fc.nat(12), fc.bigInt(), fc.string()), { maxLength: 4 })
  const resolves = fc.property(spelling, (parts) => {
    try {
      return ids.includes(resolveRevspec(manifest, parts.join('')))
    } catch (error) {
      return error instanceof Refusal
    }
  })
  fc.assert(resolves, propertyRuns(500))
})

test('a revspec means a version, unless it asks for the journal', async () => {
  const { resolve } = await openIn(zenith, unpack('zenith-datadir'), '01KWVB')
  const spellings = ['@head', '3', '@latest:first-draft', 'journal:@head^', 'journal:@latest:external']
  expect(spellings.map(resolve)).toEqual(['v15', 'v3', 'v4', 'r11', 'r7'])
  expect(() => resolve('first-draft')).toThrow('Try @latest:first-draft.')
})

test('a lost parent is not offered as a node', async () => {
  const { resolve } = await openIn(zenith, documentOf({ 'versions.jsonl': jsonl(sets.odd) }))
  expect(() => resolve('@head~2')).toThrow('gone is not a record')
})
