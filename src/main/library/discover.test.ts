import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, symlinkSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { CODECS } from '../codecs/index.ts'
import { scratchFolder } from '../testing/environment.ts'
import { unpack } from '../testing/fixtures.ts'
import { EVERYDAY_FIXTURES } from '../testing/sources.ts'
import { needs } from '../testing/system.ts'
import { discover, placeAt, SEARCH_LIMITS } from './discover.ts'
import { chat, write, writeSession } from './testing/libraries.ts'

const storeIn = (...parts) => dirname(dirname(writeSession(join(...parts), 1, chat('Hello'))))

async function found(root, options) {
  const { stores, cutShort } = await discover(CODECS, placeAt(root), options)
  return { paths: stores.map(({ path }) => path), cutShort }
}

test('finds the stores of all the tools in one folder', async () => {
  const root = scratchFolder()
  for (const name of EVERYDAY_FIXTURES) unpack(name, root)
  const { stores, cutShort } = await discover(CODECS, placeAt(root))
  expect(new Set(stores.map(({ source }) => source))).toEqual(new Set(CODECS.map(({ source }) => source)))
  expect(cutShort).toBe(false)
})

test('goes as deep as its limit, and says when there was more', async () => {
  const root = scratchFolder()
  const levels = Array(SEARCH_LIMITS.depth - 1).fill('a')
  const deepest = storeIn(root, ...levels)
  expect(await found(root)).toEqual({ paths: [deepest], cutShort: false })
  storeIn(root, 'b', ...levels)
  expect(await found(root)).toEqual({ paths: [deepest], cutShort: true })
})

test('spends its limit of folders on the shallowest', async () => {
  const root = scratchFolder()
  storeIn(root, 'a', 'b', 'c')
  const shallow = storeIn(root, 'z')
  expect(await found(root, { limits: { depth: 8, folders: 5 } })).toEqual({ paths: [shallow], cutShort: true })
})

test('skips dependency folders, and finds each store once despite symlinks', async () => {
  const root = scratchFolder()
  storeIn(root, 'node_modules', 'tool')
  const store = storeIn(root, 'real')
  symlinkSync(join(root, 'real'), join(root, 'again'))
  symlinkSync(root, join(root, 'loop'))
  symlinkSync('itself', join(root, 'itself'))
  symlinkSync('nowhere', join(root, 'dangling'))
  expect(await found(root)).toEqual({ paths: [store], cutShort: false })
})

test('reports progress, and a cancel keeps what was found', async () => {
  const root = scratchFolder()
  const first = storeIn(root, 'a')
  storeIn(root, 'z', 'deep', 'deeper')
  for (const name of ['b', 'c']) write(join(root, 'z', 'deep', name), '')
  // Each file access takes longer than a time slice, as on a slow disk.
  const pause = ({ names }) => (names ? null : Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 30) && null)
  const cancel = new AbortController()
  const onProgress = (_folders, stores) => stores > 0 && cancel.abort()
  const codecs = [...CODECS, { detect: pause }]
  const { stores, cutShort } = await discover(codecs, placeAt(root), { signal: cancel.signal, onProgress })
  expect([stores.map(({ path }) => path), cutShort]).toEqual([[first], true])
})

test('a file that comes and goes is a place or none, never an error', async () => {
  needs('files that can be deleted while open')
  const folder = join(scratchFolder(), 'busy')
  mkdirSync(folder)
  const path = join(folder, 'lock')
  const flicker = `const fs = require('fs'); console.log(); for (;;) { fs.writeFileSync(process.argv[1], ''); fs.rmSync(process.argv[1]) }`
  const child = spawn(process.execPath, ['-e', flicker, path])
  onTestFinished(async () => void (await (child.kill() && once(child, 'exit'))))
  await once(child.stdout, 'data')
  const seen = { there: 0, gone: 0 }
  while (seen.there < 2000 || seen.gone < 2000) seen[placeAt(path) ? 'there' : 'gone']++
  expect(placeAt(join(path, 'below'))).toBeNull()
})
