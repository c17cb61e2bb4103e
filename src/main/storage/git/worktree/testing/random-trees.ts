// Random working trees with ignore rules, and what real git says about them.

import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import { dirname, join } from 'node:path'
import fc from 'fast-check'
import { scratchFolder } from '../../../../testing/environment.ts'
import { has } from '../../../../testing/system.ts'

const FOLDERS = ['lib', 'Build', 'a b', 'é', 'nested']
const FILES = ['a.log', 'B.LOG', 'b.txt', '.env', '#c', '!d', 'é.txt', 'e ', '[x]', 'x', 'build']
/** Elsewhere the file `build` would collide with the folder `Build`, and Windows drops a space at the end of a name. */
const FILES_ON_DISK = has('names that differ only in case') ? FILES : FILES.filter((name) => !/^build$| $/.test(name))
const GLOBS = String.raw`* ** *.log *.* ? ??.txt [a-c].* [!a]* [[:upper:]]* \#c \!d \[x] [x] [ *b* l*b []x] *\ `.split(
  / (?=.)/,
)

const pattern = fc
  .tuple(
    fc.constantFrom('', '', '!'),
    fc.constantFrom('', '', '/', '**/'),
    fc.array(fc.constantFrom(...FOLDERS, ...FILES, ...GLOBS), { minLength: 1, maxLength: 3 }),
    fc.boolean(),
    fc.constantFrom('', '', '/', '  ', '\r'),
  )
  .map(([sign, start, names, isShort, end]) => sign + start + (isShort ? names[0] : names.join('/')) + end)
const patterns = fc.array(pattern, { maxLength: 5 }).map((lines) => lines.join('\n'))
const folder = fc.array(fc.constantFrom(...FOLDERS), { maxLength: 3 })
const file = fc.tuple(folder, fc.constantFrom(...FILES_ON_DISK)).map(([names, name]) => [...names, name].join('/'))

export const randomTree = fc.record({
  files: fc.array(fc.tuple(file, fc.constantFrom('plain', 'plain', 'plain', 'tracked')), {
    minLength: 30,
    maxLength: 50,
  }),
  gitignores: fc.array(fc.tuple(folder, patterns), { minLength: 3, maxLength: 8 }),
  atTop: patterns,
  excludesFile: patterns,
  exclude: patterns,
  ignoresCase: fc.boolean(),
  hasNested: fc.boolean(),
  index: fc.constantFrom('--index-version=2', '--index-version=3', '--index-version=4', '--split-index'),
})

export function workingTree() {
  const home = scratchFolder()
  const root = join(home, 'project')
  const host = { home, env: { GIT_CONFIG_NOSYSTEM: '1' }, platform: process.platform }
  const env = { ...host.env, PATH: process.env.PATH, HOME: home, GIT_LITERAL_PATHSPECS: '1' }
  const git = (cwd, ...words) =>
    execFileSync('git', words, { cwd: join(root, cwd), env, encoding: 'utf8', stdio: 'pipe' })
  const put = (route, text = route) => {
    fs.mkdirSync(dirname(join(root, route)), { recursive: true })
    fs.writeFileSync(join(root, route), text)
  }
  /** What `git ls-files` lists, with each nested repository's own list in its place. */
  const listed = (cwd = '') =>
    git(cwd, 'ls-files', '-coz', '--exclude-standard')
      .split('\0')
      .filter(Boolean)
      .flatMap((route) => (route.endsWith('/') ? listed(cwd + route) : cwd + route))
      .sort()
  fs.mkdirSync(root)
  return { root, host, git, put, listed }
}

export function plant({ files, gitignores, atTop, excludesFile, exclude, ignoresCase, hasNested, index }) {
  const tree = workingTree()
  const { git, put } = tree
  const texts = new Map([
    ['.gitignore', atTop],
    ...gitignores.map(([names, text]) => [[...names, '.gitignore'].join('/'), text]),
  ])
  for (const [route] of files) texts.set(route, route)
  for (const [route, text] of texts) put(route, text)
  put('../.gitconfig', `[core]\nexcludesFile = ~/ignored\nignoreCase = ${ignoresCase}`)
  put('../ignored', excludesFile)
  for (const top of hasNested ? ['', 'nested/'] : ['']) {
    const isOwn = (route) => !hasNested || route.startsWith('nested/') === (top !== '')
    const tracked = files
      .filter(([route, kind]) => kind === 'tracked' && isOwn(route))
      .map(([route]) => route.slice(top.length))
    put(`${top}.git/info/exclude`, top ? atTop : exclude)
    git(top, 'init', '-q', '--template=')
    git(top, 'update-index', '--add', index, '--', ...tracked)
  }
  return { ...tree, routes: [...texts.keys()].sort() }
}
