import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { scratchFolder } from '../testing/environment.ts'
import { forgetLastListed, readLastListed, writeLastListed } from './last-listed.ts'

const ENDED = { key: 'a', title: 'Fix it', status: 'failed' }

test('runs that have ended are saved without their notes, until they are forgotten', () => {
  const home = scratchFolder()
  expect(readLastListed(home)).toEqual([])
  writeLastListed(home, [
    { ...ENDED, note: 'Private', bookmarks: [{ node: 'n', text: 'Private' }] },
    { key: 'b', title: 'Ship it', status: 'running' },
  ])
  expect(readLastListed(home)).toEqual([ENDED])
  forgetLastListed(home)
  expect(readLastListed(home)).toEqual([])
})

test('a file that is cut short, or that another build wrote, is ignored', () => {
  const home = scratchFolder()
  const file = join(home, 'catalogue', 'last-listed.json')
  writeLastListed(home, [ENDED])
  const text = readFileSync(file, 'utf8')
  for (const other of [text.slice(0, -3), 'null', JSON.stringify({ ...JSON.parse(text), reader: 'another' })]) {
    writeFileSync(file, other)
    expect(readLastListed(home)).toEqual([])
  }
})
