import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { LIMITS } from '../../io/limits.ts'
import { propertyRuns } from '../../testing/codec-suite.ts'
import { scratchFolder } from '../../testing/environment.ts'
import { fingerprint, openIn, unpack } from '../../testing/fixtures.ts'
import { parseBundle } from './bundle.ts'
import { zenith } from './index.ts'
import { bundleOf, bundlePayload, DOC_ID, jsonl, revision } from './testing/stores.ts'

const anyEntries = fc.uniqueArray(fc.tuple(fc.string(), fc.uint8Array()), { selector: ([path]) => path })
const asArrays = (entries) => [...entries].map(([path, bytes]) => [path, [...bytes]])

test('entries come back as they were packed', () => {
  const roundTrip = fc.property(anyEntries, (entries) => {
    const bundle = parseBundle(bundleOf(bundlePayload(DOC_ID, entries)))
    expect([bundle.docId, asArrays(bundle.entries), bundle.faults]).toEqual([DOC_ID, asArrays(entries), []])
  })
  fc.assert(roundTrip, propertyRuns(100))
})

test('a cut bundle says so, and keeps only whole entries', () => {
  const cut = fc.property(anyEntries, fc.nat(), (entries, at) => {
    const whole = bundleOf(bundlePayload(DOC_ID, entries))
    const bundle = parseBundle(whole.subarray(0, at % whole.length))
    expect(bundle.faults).not.toEqual([])
    expect(asArrays(bundle.entries)).toEqual(asArrays(entries).slice(0, bundle.entries.size))
  })
  fc.assert(cut, propertyRuns(200))
})

test('a wrong length or count never yields more than the bundle holds', () => {
  const changed = fc.property(anyEntries, fc.nat(), fc.nat(255), (entries, at, byte) => {
    const payload = bundlePayload(DOC_ID, entries)
    payload[at % payload.length] = byte
    expect(Buffer.concat([...parseBundle(bundleOf(payload)).entries.values()]).length).toBeLessThan(payload.length)
  })
  fc.assert(changed, propertyRuns(200))
})

test('a compression bomb is refused', () => {
  const { faults } = parseBundle(bundleOf(Buffer.alloc(LIMITS.fileBytes + 1)))
  expect(faults).toEqual(['The bundle decompresses to more than the limit of 256 MiB.'])
})

test('entry names and the doc id never reach the disk', async () => {
  const folder = scratchFolder()
  const entries = [
    ['../escaped', 'x'],
    ['versions.jsonl', jsonl([revision('v0', null, 'a')])],
  ]
  writeFileSync(join(folder, 'a.zenithbundle'), bundleOf(bundlePayload('../..', entries)))
  const before = fingerprint(folder)
  const { graph } = await openIn(zenith, folder)
  expect(graph.nodes.map(({ id }) => id)).toEqual(['v0'])
  expect(fingerprint(folder)).toEqual(before)
})

test('a file that is a bundle only by name is listed, with the cause', async () => {
  const path = join(scratchFolder(), 'a.zenithbundle')
  writeFileSync(path, '<html>')
  const { graph } = await openIn(zenith, path)
  expect(graph.problems).toEqual([
    { file: path, line: null, message: 'The file is not a zenith bundle: its header is wrong.' },
  ])
})

test('a bundle from the zenith command reads as its folder does', async () => {
  const root = unpack('zenith-cli')
  const [packed, folder] = await Promise.all(['shop', 'zenith'].map((part) => openIn(zenith, join(root, part))))
  expect(packed.graph.nodes).toHaveLength(18)
  expect(packed.graph).toEqual(folder.graph)
})
