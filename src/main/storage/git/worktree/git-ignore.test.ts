import fs from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { GitIgnore } from './git-ignore.ts'
import { trackedPaths } from './index-file.ts'
import { plant, randomTree, workingTree } from './testing/random-trees.ts'

const COMMIT = ['-c', 'user.name=A', '-c', 'user.email=a@example.com', 'commit', '-qm', 'First', '--allow-empty']

test('what is not ignored is what git lists, on random trees', () => {
  const property = fc.property(randomTree, (spec) => {
    const { root, host, routes, listed } = plant(spec)
    const ignore = new GitIgnore(root, host)
    expect(routes.filter((route) => !ignore.statusOf(route).isIgnored)).toEqual(listed())
  })
  fc.assert(property, { seed: 1, numRuns: 60, endOnFailure: true })
})

test('a path can be tracked and match a rule, and the rules can come from the caller', () => {
  const { root, host, git, put } = workingTree()
  put('.gitignore', 'lib/')
  put('lib/a')
  git('', 'init', '-q')
  git('', 'add', '-f', 'lib/a')
  expect(new GitIgnore(root, host).statusOf('lib/a')).toEqual({ matchesRule: true, isTracked: true, isIgnored: false })
  const recorded = new GitIgnore(root, host, (folder) => ({ '': 'out/', 'src/': '!out/\n.env' })[folder])
  const routes = ['lib/b', 'out/a', 'src/out/a', 'src/out/.env', '.env']
  expect(routes.filter((route) => recorded.statusOf(route).isIgnored)).toEqual(['out/a', 'src/out/.env'])
})

test.each([
  ['the default file', '../.config/git/config', '', '../.config/git/ignore'],
  ['a quoted value', '../.gitconfig', '[Core] ExcludesFile = "~/a #"b\\\nc ; comment', '../a #bc'],
  ['the XDG configuration', '../.config/git/config', '[core]\r\nexcludesfile=rules\r\n', 'rules'],
  ['an include', '../.gitconfig', '[include]\npath = more', '../rules'],
  ['an include by folder', '../.gitconfig', '[includeIf "gitdir:~/project/"]\npath = ~/more', '../rules'],
  ['an include by branch', '../.gitconfig', '[includeIf "onbranch:ma*"]\npath = more', '../rules'],
])('core.excludesFile is found through %s', (_, config, text, rules) => {
  const { root, host, git, put } = workingTree()
  git('', 'init', '-qb', 'main')
  put('../more', '[core]\nexcludesFile = ~/rules\n[includeIf "gitdir:/elsewhere/"]\npath = other')
  put('../other', '[core]\nexcludesFile = ~/none')
  put(config, text)
  put(rules, '.env')
  put('.env')
  expect(git('', 'ls-files', '-oi', '--exclude-standard')).toBe('.env\n')
  expect(new GitIgnore(root, host).statusOf('.env').isIgnored).toBe(true)
})

test('a worktree has the shared info/exclude and its own index', () => {
  const { root, host, git, put } = workingTree()
  git('', 'init', '-q')
  git('', ...COMMIT)
  git('', 'worktree', 'add', '../other')
  put('.git/info/exclude', '*.log')
  put('../other/a.log')
  git('../other', 'add', '-f', 'a.log')
  const ignore = new GitIgnore(join(root, '../other'), host)
  expect(['a.log', 'b.log'].map((route) => ignore.statusOf(route).isIgnored)).toEqual([false, true])
})

test.each([
  ['sha1', 20, '2'],
  ['sha256', 32, '4'],
])('a split index of %s is read with its deletions, and a damaged one tracks nothing', (format, hashBytes, version) => {
  const { root, git, put } = workingTree()
  git('', 'init', '-q', `--object-format=${format}`)
  git('', 'config', 'splitIndex.maxPercentChange', '100')
  for (let n = 0; n < 400; n++) put(`${n % 2 ? 'gone' : 'long'.repeat(40)}/${n}`, '')
  git('', 'add', '.')
  git('', 'update-index', '--split-index', '--index-version', version)
  git('', 'rm', '-rq', '--cached', 'gone')
  put('new')
  git('', 'add', '-N', 'new')
  expect(trackedPaths(join(root, '.git'), hashBytes)).toEqual(git('', 'ls-files').trim().split('\n'))
  fs.truncateSync(join(root, '.git/index'), 50)
  expect(trackedPaths(join(root, '.git'), hashBytes)).toEqual([])
})

test('a sparse index tracks the files of the checkout', () => {
  const { root, git, put } = workingTree()
  git('', 'init', '-q')
  put('in/a')
  put('out/a')
  git('', 'add', '.')
  git('', ...COMMIT)
  git('', 'sparse-checkout', 'set', '--sparse-index', 'in')
  expect(trackedPaths(join(root, '.git'), 20)).toEqual(['in/a', 'out/'])
})

test('a pattern with many stars is answered', () => {
  const { root, host } = workingTree()
  const ignore = new GitIgnore(root, host, () => `${'*a'.repeat(40)}*b\n${'**/a/'.repeat(40)}b`)
  expect(ignore.statusOf(`${'a/'.repeat(90)}${'a'.repeat(200)}`).isIgnored).toBe(false)
})
