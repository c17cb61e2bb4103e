import { expect, test } from 'vitest'
import { scratchFolder } from '../../testing/environment.ts'
import { changedPaths } from './changes.ts'
import { putLoose, repositoryIn, treeOf, wrap } from './testing/objects.ts'

const putTree = (root, entries) => putLoose(root, wrap('tree', treeOf(entries)))

/** A string is a file's content, and an object a folder. A name that ends in `*` is executable. */
function putFolder(root, folder) {
  const entryOf = ([name, value]) =>
    typeof value === 'string'
      ? [name.endsWith('*') ? '100755' : '100644', name.replace('*', ''), putLoose(root, wrap('blob', value))]
      : ['40000', name, putFolder(root, value)]
  return putTree(root, Object.entries(folder).map(entryOf))
}

async function between(root, before, after) {
  const repository = repositoryIn(root)
  return changedPaths(repository, await repository.tree(before), await repository.tree(after))
}

test.each([
  ['nothing', { a: '1', b: { c: '2' } }, { a: '1', b: { c: '2' } }, []],
  ['an edit in a folder', { a: '1', b: { c: '2', d: '3' } }, { a: '1', b: { c: '4', d: '3' } }, ['b/c']],
  ['a move', { a: { b: '1' } }, { c: { b: '1' } }, ['a/b', 'c/b']],
  ['a mode', { a: '1' }, { 'a*': '1' }, ['a']],
  ['a file that became a folder', { a: '1' }, { a: { b: '1' } }, ['a', 'a/b']],
])('names the files of %s', async (_, before, after, paths) => {
  const root = scratchFolder()
  expect(await between(root, putFolder(root, before), putFolder(root, after))).toEqual(paths)
})

test('a few trees that list a billion files give only some', async () => {
  const root = scratchFolder()
  let child = ['100644', putLoose(root, wrap('blob', ''))]
  for (let level = 0; level < 3; level++)
    child = [
      '40000',
      putTree(
        root,
        Array.from({ length: 1000 }, (_, name) => [child[0], name, child[1]]),
      ),
    ]
  const paths = await between(root, putTree(root, [['100644', 'gone', 'a'.repeat(40)]]), child[1])
  expect(paths).toContain('gone')
  expect(paths.length).toBeLessThan(200_000)
})
