import { expect, test } from 'vitest'
import { nest } from './nesting.ts'
import { isSameProject, spellingsOf } from './projects.ts'

const [COMPOSED, DECOMPOSED] = ['NFC', 'NFD'].map((form) => '/dev/café'.normalize(form))

test.each([
  ['c:\\dev\\shop', 'C:\\dev\\shop', true],
  ['C:/Dev/Shop', 'C:\\dev\\shop', true],
  ['\\\\?\\C:\\dev', 'c:\\dev', true],
  ['\\\\?\\UNC\\Host\\share', '\\\\host\\share', true],
  [COMPOSED, DECOMPOSED, true],
  ['C:\\dev', 'D:\\dev', false],
  ['/dev/Shop', '/dev/shop', false],
  ['/dev/a\\b', '/dev/a/b', false],
  [COMPOSED, '/dev/cafe', false],
  [null, '/dev', false],
])('%s and %s are one project: %s', (a, b, expected) => {
  expect(isSameProject(a, b)).toBe(expected)
})

test('a path is tried as given, then with each drive letter and each form of its accents', () => {
  expect(spellingsOf('/dev/shop')).toEqual(['/dev/shop'])
  expect(spellingsOf(DECOMPOSED)).toEqual([DECOMPOSED, COMPOSED])
  expect(spellingsOf('C:\\\u00e9').sort()).toEqual(['C:\\e\u0301', 'C:\\\u00e9', 'c:\\e\u0301', 'c:\\\u00e9'])
})

test('the library groups the spellings of a project under the first', () => {
  const projects = ['c:\\dev', null, DECOMPOSED, 'C:\\dev', COMPOSED]
  const groups = nest(projects.map((project, id) => ({ id, project, parent: null })))
  expect(groups.map(([project, { length }]) => [project, length])).toEqual([
    ['c:\\dev', 2],
    [DECOMPOSED, 2],
    [null, 1],
  ])
})
