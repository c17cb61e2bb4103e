import { symlinkSync } from 'node:fs'
import { join, relative } from 'node:path'
import { expect, test } from 'vitest'
import { write } from '../library/testing/libraries.ts'
import { scratchFolder } from '../testing/environment.ts'
import { makeFifo, slashed } from '../testing/system.ts'
import { filesAt } from './files.ts'

test.each([
  ['own', ['own/a', 'own/deep/b']],
  ['own/deep/b', ['own/deep/b']],
  ['own/gone', []],
  ['own/file-link', []],
  ['own/up', []],
  ['own/up/secret', []],
  ['../outside', []],
  ['own/../secret', []],
])('the files at %s leave out links, FIFOs and all that lies outside', (route, expected) => {
  const root = join(scratchFolder(), 'store')
  for (const path of ['own/a', 'own/deep/b', 'secret', '../outside']) write(join(root, path), '')
  symlinkSync('../secret', join(root, 'own/file-link'))
  symlinkSync('..', join(root, 'own/up'))
  makeFifo(join(root, 'own/fifo'))
  expect(filesAt(root, route).map((path) => slashed(relative(root, path)))).toEqual(expected)
})
