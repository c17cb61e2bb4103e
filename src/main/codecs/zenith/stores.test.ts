import { appendFileSync, cpSync, mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { placeAt } from '../../library/discover.ts'
import { scratchFolder } from '../../testing/environment.ts'
import { fixtureNames, refsIn, unpack } from '../../testing/fixtures.ts'
import { slashed } from '../../testing/system.ts'
import { zenith } from './index.ts'
import { documentOf, jsonl, revision } from './testing/stores.ts'

const POSTER = '01KWVB9WK834XY6W5JMMK0XESY'
const PRICE_TAG = '01KX6EVRCRSKM136A6T7KXXDJE'

test.each(['', 'versions.jsonl', 'meta.json', 'session', 'session/journal.jsonl', 'objects'])(
  'a document opens whole from "%s" in its folder',
  async (part) => {
    const root = unpack('zenith-datadir')
    const listed = (await refsIn(zenith, root)).find(({ id }) => id === POSTER)
    expect(await refsIn(zenith, join(root, 'zenith/docs', POSTER, part))).toEqual([listed])
  },
)

test('a renamed folder, bundle or manifest is recognised', async () => {
  const folder = scratchFolder()
  cpSync(join(unpack('zenith-datadir'), 'zenith/docs', POSTER), join(folder, 'copy'), { recursive: true })
  renameSync(join(unpack('zenith-bundle'), 'gift-card.zenithbundle'), join(folder, 'download'))
  renameSync(join(unpack('zenith-manifest'), 'journal.jsonl'), join(folder, 'log.txt'))
  const refs = await refsIn(zenith, folder)
  expect(refs.map(({ form }) => form)).toEqual(['bundle', 'manifest', 'folder'])
  expect(refs[2].id).toBe(POSTER)

  renameSync(join(folder, 'download'), join(folder, 'card.zip'))
  const store = zenith.detect({ ...placeAt(join(folder, 'card.zip')), chosen: true })
  expect(await zenith.list(store)).toMatchObject([{ id: refs[0].id }])
})

test('other stores and an ordinary project are not claimed', async () => {
  const folder = scratchFolder()
  for (const name of fixtureNames().filter((name) => !name.startsWith('zenith'))) unpack(name, folder)
  mkdirSync(join(folder, 'docs'))
  writeFileSync(join(folder, 'meta.json'), '{}')
  writeFileSync(join(folder, 'versions.jsonl'), '{"id":"1.0"}\n')
  expect(zenith.detect(placeAt(folder))).toBeNull()
  expect(await refsIn(zenith, folder)).toEqual([])
})

test('the default place follows the variable, then the platform', () => {
  const at = (env, platform) => slashed(zenith.defaultPlaces({ env, home: '/h', platform }))
  expect(at({ ZENITH_DATA_DIR: '/z' }, 'linux')).toEqual(['/z/docs'])
  expect(at({ ZENITH_DATA_DIR: '' }, 'linux')).toEqual(['/h/.local/share/zenith/docs'])
  expect(at({}, 'darwin')).toEqual(['/h/Library/Application Support/zenith/docs'])
})

test('the file that was opened is the one restored, whatever path was recorded', async () => {
  const root = unpack('zenith-datadir')
  const folder = scratchFolder()
  renameSync(join(root, 'working-files/price-tag.zen'), join(folder, 'moved.zen'))
  const [ref] = await zenith.lookUp(zenith.detect(placeAt(join(root, 'zenith/docs'))), placeAt(folder))
  const { fileSource: snapshots } = await zenith.open(ref)
  expect([snapshots.root, (await snapshots.at('v0', 'after')).files[0].path]).toEqual([folder, 'moved.zen'])
})

test('a .zen file finds its history by doc id, and is then the working file', async () => {
  const root = unpack('zenith-datadir')
  const store = zenith.detect(placeAt(join(root, 'zenith/docs')))
  const refs = await zenith.lookUp(store, placeAt(join(root, 'working-files/price-tag.zen')))
  expect(refs).toMatchObject([{ id: PRICE_TAG }])
  appendFileSync(join(refs[0].path, 'versions.jsonl'), '\n')
  const { graph } = await zenith.open(await zenith.restamp(refs[0]))
  const equal = graph.nodes.filter(({ marks }) => marks?.some(({ text }) => text === 'working file'))
  expect(equal.map(({ id }) => id)).toEqual(['r2', 'v2', 'v3'])
})

test('a working folder finds the histories of its files and those recorded below it', async () => {
  const root = unpack('zenith-datadir')
  const store = zenith.detect(placeAt(join(root, 'zenith/docs')))
  expect(await zenith.lookUp(store, placeAt(join(root, 'working-files')))).toHaveLength(5)
  expect(await zenith.lookUp(store, { path: '/home/dev', names: new Set() })).toHaveLength(4)
  expect(await zenith.lookUp(store, { path: '/home/dev/sho', names: new Set() })).toEqual([])
})

test('the stamp follows the logs and the working file', async () => {
  const file = join(scratchFolder(), 'a.zen')
  const folder = documentOf({ 'meta.json': JSON.stringify({ path: file }) })
  const [ref] = await refsIn(zenith, folder)
  expect(await zenith.restamp(ref)).toEqual(ref)
  writeFileSync(file, 'a')
  const edited = await zenith.restamp(ref)
  writeFileSync(join(folder, 'versions.jsonl'), jsonl([revision('v0', null, 'a')]))
  expect(new Set([ref, edited, await zenith.restamp(edited)].map(({ stamp }) => stamp)).size).toBe(3)
  rmSync(folder, { recursive: true })
  expect(await zenith.restamp(ref)).toBeNull()
})

test('a file that zenith has emptied is waited for, and is damage only if it stays empty', async () => {
  const meta = JSON.stringify({ path: '/shop/poster.zen' })
  const folder = documentOf({ 'meta.json': meta })
  const [ref] = await refsIn(zenith, folder)
  const midRewrite = (read) => {
    writeFileSync(join(folder, 'meta.json'), '')
    setTimeout(() => writeFileSync(join(folder, 'meta.json'), meta))
    return read()
  }
  expect(await midRewrite(() => zenith.restamp(ref))).toMatchObject({ recordedPath: '/shop/poster.zen' })
  expect((await midRewrite(() => zenith.open(ref))).graph.problems).toEqual([])
  writeFileSync(join(folder, 'meta.json'), '')
  expect((await zenith.open(ref)).graph.problems).toMatchObject([{ file: join(folder, 'meta.json') }])
})

test('an empty document is an empty history, and one linked from outside is not read', async () => {
  const folder = documentOf({})
  symlinkSync(documentOf({ 'versions.jsonl': '' }), join(dirname(folder), POSTER))
  const refs = await refsIn(zenith, dirname(folder))
  expect(refs).toMatchObject([{ path: folder }])
  expect((await zenith.open(refs[0])).graph).toMatchObject({ status: 'empty', nodes: [], problems: [] })
})
