import { join, relative } from 'node:path'
import { expect, test } from 'vitest'
import { has, slashed } from '../../testing/system.ts'
import { recordedSession } from '../testing/sessions.ts'
import { targetsOfCall } from './of-call.ts'

const names = ['data/a.csv', 'data/b.csv', 'data/.hidden', 'data/deep/c.csv', 'data/d.txt', 'node_modules/e.csv']
if (has('POSIX file names')) names.push('*')
const { root, host, byHand } = recordedSession(Object.fromEntries(names.map((name) => [name, name])))
byHand('ln -s data/a.csv link && ln -s data folder-link')

async function targetsOf(tool_name, tool_input) {
  const targets = await targetsOfCall({ tool_name, tool_input }, root, { ...host, env: { OUT: join(root, 'out') } })
  const shown = targets.map(
    ({ path, sparesIgnored }) => (slashed(relative(root, path)) || '.') + (sparesIgnored ? '?' : ''),
  )
  return [...new Set(shown)].sort().join(' ')
}

test.each([
  ['rm -rf data ../notes.txt', '../notes.txt data'],
  ['sudo -E /bin/rm -- ~/a "$HOME/b" $OUT/c', '../home/a ../home/b out/c'],
  ['cd data && rm *.csv; cd ..; (cd x); rm y', 'data/a.csv data/b.csv y'],
  ['rm data/*', 'data/a.csv data/b.csv data/d.txt data/deep'],
  ["rm '*' \\* data/[a].c?v", '* data/a.csv'],
  ['rm data/{a,z}.csv', 'data/a.csv data/z.csv'],
  ['rm **/c.csv', 'data/deep/c.csv'],
  ['D=data; for f in $D/*.txt; do rm "$f"; done', 'data/d.txt'],
  ['rm -rf $UNKNOWN/data "$(whoami)"; cd $UNKNOWN; rm a', ''],
  ["bash -lc 'rm data/*.txt'", 'data/d.txt'],
  ['mv data/a.csv ..', '../a.csv data/a.csv'],
  ['cp x data/d.txt', 'data/d.txt data/d.txt/x'],
  ['cp -r x data', 'data/x'],
  ['echo a > out.log 2>&1; { ls; } >> more.log; cat < in.txt | tee t', 'more.log out.log t'],
  ['sed -i s/a/b/ data/d.txt', 'data/d.txt'],
  ['echo > link; rm folder-link/b.csv', 'data/a.csv data/b.csv link'],
  ['git clean -fdx', '.'],
  ['git clean -fd; git clean -ndx data', '.?'],
  ['git -C ../lib clean -fX -e keep data', '../lib/data'],
  ['git -C ../lib reset --hard; git stash list; git pull', '../lib?'],
  ["find . -name '*.csv' -delete", 'data/a.csv data/b.csv data/deep/c.csv'],
  ['find data -type f | xargs rm', 'data'],
  ['rm $(ls data/*.txt)', 'data/d.txt'],
  ['npx rimraf data; rsync -a --delete src/ copy; dd if=a of=b', 'b copy data'],
  [`python3 -c "import shutil; shutil.rmtree('data')"`, 'data'],
  ['python3 train.py data > /dev/null && rm x; find data', 'x'],
  ['npm test 2>&1 | tail', ''],
])('%s', async (command, expected) => {
  expect(await targetsOf('Bash', { command })).toBe(expected)
})

const PATCH = '*** Begin Patch\n*** Update File: a\n*** Move to: b\n+rm -rf data\n*** Delete File: ../c\n*** End Patch'

test.each([
  ['Write', { file_path: '../a', content: 'rm -rf data' }, '../a'],
  ['apply_patch', { command: PATCH }, '../c a b'],
  ['patch', { patchText: PATCH }, '../c a b'],
  ['Bash', { command: ['bash', '-lc', "rm 'a b'"] }, 'a b'],
  ['run_shell_command', { command: 'rm a', dir_path: 'data' }, 'data/a'],
  ['bash', { command: 'rm a', workdir: '..' }, '../a'],
  ['edit', { filePath: 'a' }, 'a'],
  ['edit', { path: '~/a' }, '../home/a'],
  ['mcp__files__list', { path: 'data' }, ''],
  ['Bash', null, ''],
])('the input of %s: %j', async (tool, input, expected) => {
  expect(await targetsOf(tool, input)).toBe(expected)
})
