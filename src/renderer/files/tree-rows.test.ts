import { expect, test } from 'vitest'
import { treeRows } from './tree-rows.ts'

const files = [
  { path: 'README.md' },
  { path: 'src/cart.js', change: 'modified' },
  { path: 'C:\\Users\\dev\\notes.txt' },
  { path: 'src/goal.md', harness: true },
]
const picture = (toggledIds) =>
  treeRows(files, new Set(toggledIds)).map(({ depth, name }) => `${'  '.repeat(depth)}${name}`)

test('folders come first, an outside folder is one name, and the harness is folded last', () => {
  expect(picture([])).toEqual(['src', '  cart.js', 'C:\\Users\\dev', '  notes.txt', 'README.md', 'Harness files'])
})

test('the harness unfolds apart from a project folder of the same name', () => {
  const rows = treeRows(files, new Set())
  expect(rows[0].holdsChange).toBe(true)
  expect(picture([rows[0].id, rows.at(-1).id])).toEqual([
    'src',
    'C:\\Users\\dev',
    '  notes.txt',
    'README.md',
    'Harness files',
    '  src',
    '    goal.md',
  ])
})
