import { execFileSync } from 'node:child_process'
import { appendFileSync, cpSync, readFileSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { readingHash } from '../../../scripts/reading-hash.js'
import { isolatedEnv, scratchFolder } from '../testing/environment.ts'
import { filesIn } from '../testing/fixtures.ts'
import { chat, reply, write, writeSession } from './testing/libraries.ts'

const CHECKOUT = join(import.meta.dirname, '../../..')

function copyOf(...paths) {
  const root = scratchFolder()
  for (const path of paths) cpSync(join(CHECKOUT, path), join(root, path), { recursive: true })
  return root
}

test('the hash follows the code that reads stores, and nothing else', () => {
  const root = copyOf('src', 'package-lock.json')
  const changesHash = (path) => {
    const before = readingHash(root)
    appendFileSync(join(root, path), '\n')
    return readingHash(root) !== before
  }
  expect(readingHash(root)).toBe(readingHash(CHECKOUT))
  write(join(root, 'src/main/codecs/new/index.ts'), '')
  expect(readingHash(root)).not.toBe(readingHash(CHECKOUT))
  const read = ['codecs/new/index.ts', 'history/new.ts', 'storage/git/new.ts', 'io/new.ts', 'library/search/new.ts']
  const counted = ['package-lock.json', 'src/shared/new.ts', ...read.map((path) => `src/main/${path}`)]
  expect(counted.filter((path) => !changesHash(path))).toEqual([])
  const others = ['renderer/new.ts', 'main/cli/new.ts', 'main/codecs/new.test.ts', 'main/library/testing/new.ts']
  expect(others.filter((path) => changesHash(`src/${path}`))).toEqual([])
})

test('a build with another hash reads the store again, for its list and for its search', () => {
  const app = copyOf('bin', 'out/main', 'package.json')
  const store = scratchFolder()
  const env = isolatedEnv(scratchFolder())
  symlinkSync(join(CHECKOUT, 'node_modules'), join(app, 'node_modules'))
  const run = (...args) =>
    JSON.parse(
      execFileSync(process.execPath, [join(app, 'bin/backtrail.js'), ...args, '--json', '--in', store], {
        env: { ...env, ELECTRON_RUN_AS_NODE: '1' },
      }),
    )
  const patch = (pattern, text) => {
    for (const path of filesIn(join(app, 'out/main')))
      writeFileSync(path, readFileSync(path, 'utf8').replace(pattern, text))
  }
  // With its size and times kept, the store looks unchanged, as it does to a codec that reads it in a new way.
  patch(/stats\.ctimeMs/g, '0')
  const writeAs = (word) => utimesSync(writeSession(store, 1, [...chat(word), reply('s', `${word}!`)]), 1, 1)
  const seen = () => [run('list')[0].title, run('search', 'after!').length]
  writeAs('prior')
  run('index')
  writeAs('after')
  expect(seen()).toEqual(['prior', 0])

  patch(/reading-[0-9a-f]{64}/g, 'another')
  expect(seen()).toEqual(['after', 1])
})
