import { expect, test } from 'vitest'
import { treeRows } from './tree-rows.ts'

const filesOf = (...paths) => paths.map((path) => ({ path }))
const GROUPS = [
  { files: filesOf('README.md', 'src/cart.js', 'src/a/b/Café.js', 'C:\\Users\\dev\\notes.txt') },
  { files: filesOf('src/.env'), foldedAs: 'Ignored files' },
  { files: filesOf('mine.js'), heading: 'By others' },
]
const treeOf = (options) => treeRows(GROUPS, { hasFolders: true, filter: '', toggledIds: new Set(), ...options })
const picture = (options) => treeOf(options).rows.map(({ depth, name }) => `${'-'.repeat(depth)}${name}`)

test('folders come first, a chain of folders or an outside folder is one row, and a folded group is closed', () => {
  expect(picture().join(' ')).toBe(
    'src -a/b --Café.js -cart.js C:\\Users\\dev -notes.txt README.md Ignored files mine.js',
  )
  const { rows, headings } = treeOf()
  expect([rows[0].files.length, rows[1].path, headings]).toEqual([2, 'src/a/b', [{ row: 8, text: 'By others' }]])
})

test('a folded group opens apart from a project folder of the same name', () => {
  const { rows } = treeOf()
  expect(picture({ toggledIds: new Set([rows[0].id, rows[7].id]) }).join(' ')).toBe(
    'src C:\\Users\\dev -notes.txt README.md Ignored files -src --.env mine.js',
  )
})

test('a filter matches words in any order and case, and looks into folded groups', () => {
  expect(picture({ filter: ' CAFE\u0301  src' })).toEqual(['src/a/b', '-Café.js'])
  expect(picture({ filter: 'env' })).toEqual(['Ignored files', '-src', '--.env'])
  expect(treeOf({ filter: 'env' }).headings).toEqual([])
  expect(picture({ filter: '.js', hasFolders: false })).toEqual(['src/cart.js', 'src/a/b/Café.js', 'mine.js'])
})
