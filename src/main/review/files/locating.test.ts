import { join } from 'node:path'
import { expect, test } from 'vitest'
import { write } from '../../library/testing/libraries.ts'
import { scratchFolder } from '../../testing/environment.ts'
import { makeFifo } from '../../testing/system.ts'
import { locateFile } from './locating.ts'

function project() {
  const root = scratchFolder()
  const path = write(join(root, 'src/-a.js'), '\ufeffone\r\n}\r\ntwo\r\n}\r\n')
  return { root, path, here: { root, chosen: null, isForeign: false } }
}

test('a file is found in its project, or in the folder that stands in for it', () => {
  const { root, path, here } = project()
  const found = { path, line: 1, isFolder: false }
  expect(locateFile({ path: 'src/-a.js' }, here)).toEqual(found)
  expect(locateFile({ path }, { ...here, root: null })).toEqual(found)
  expect(locateFile({ path: 'src' }, here)).toMatchObject({ isFolder: true })
  for (const [recorded, name] of [
    ['/gone/shop', '/gone/shop/src/-a.js'],
    ['C:\\shop', 'c:\\shop\\src\\-a.js'],
    [null, 'src/-a.js'],
  ]) {
    expect(locateFile({ path: name }, { root: recorded, chosen: root, isForeign: true })).toEqual(found)
    const elsewhere = { ...here, root: recorded, whyNeeded: 'It is gone.' }
    expect(locateFile({ path: name }, elsewhere)).toEqual({ needs: 'folder', reason: 'It is gone.' })
  }
})

test('a line that has moved is found by its text, unless that is ambiguous', () => {
  const { here } = project()
  const lineOf = (line, text) => locateFile({ path: 'src/-a.js', line, text }, here).line
  expect([lineOf(9, 'one'), lineOf(1, 'two'), lineOf(4, '}'), lineOf(3, '}'), lineOf(2, 'gone')]).toEqual([
    1, 3, 4, 3, 2,
  ])
})

test('nothing is opened but a file or folder of this machine', () => {
  const { root, path, here } = project()
  makeFifo(join(root, 'pipe'))
  write(join(root, 'a\nb'), '')
  for (const name of ['missing.js', 'pipe', 'a\nb', 'C:\\shop\\a.js'])
    expect(locateFile({ path: name }, here)).toMatchObject({ needs: 'file' })
  const bundle = { root: '/gone/shop', chosen: scratchFolder(), isForeign: true }
  for (const name of [path, `../..${path}`]) expect(locateFile({ path: name }, bundle)).toMatchObject({ needs: 'file' })
  const inSubfolder = { root: null, chosen: join(root, 'other'), isForeign: false }
  expect(locateFile({ path: '../src/-a.js' }, inSubfolder)).toMatchObject({ needs: 'file' })
})
