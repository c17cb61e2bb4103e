import { expect, test } from 'vitest'
import { asPath, pathsIn } from './paths-in-text.ts'

const found = (text) => pathsIn(text).map(({ path, line }) => (line ? `${path} ${line}` : path))

test.each([
  ['See src/cart.js:22, and README.md.', ['src/cart.js 22', 'README.md']],
  ['at total (file:///home/dev/shop/café.mjs:3:14)', ['/home/dev/shop/café.mjs 3']],
  ['C:\\shop\\a.cs:7: error; cat ~/notes .env ./run', ['C:\\shop\\a.cs 7', '~/notes', '.env', './run']],
  ['item.price and/or 1/2 v1.2.3 /compact https://example.com/a.js //host/share/a.js -o.js', []],
])('finds the paths in %j', (text, paths) => {
  expect(found(text)).toEqual(paths)
})

test('inline code is a path only if nothing else is in it', () => {
  expect(['a.js:4-6', 'node a.js'].map(asPath)).toEqual([{ path: 'a.js', line: 4 }, undefined])
})
