import { expect, test } from 'vitest'
import { shellReads } from './reads.ts'

function readOf(command, output, { cwd = '/p', fidelity = 'exact' } = {}) {
  return shellReads(command, cwd, output, fidelity)[0]
}

test.each([
  ['cat a', 'x\ny', 'x\ny'],
  ['cat -n a', '     1\tx\n     2\t\ty\n', 'x\n\ty\n'],
  ["sed -n '1,3p' a", 'x\ny\n', 'x\ny\n'],
  ["sed -n '1,2p' a", 'x\ny', 'x\ny'],
  ["sed -n '1,$p' a", 'x\n', 'x\n'],
  ['head a', 'x\n', 'x\n'],
  ['cat a | head -n 5', 'x\n', 'x\n'],
  ['cd .. && cd p && mv b a && cat a', 'x\n', 'x\n'],
])('the whole file: %s', (command, output, text) => {
  const { path, content } = readOf(command, output)
  expect([path, content().text]).toEqual(['/p/a', text])
})

test.each([
  ['exact', 'x\r\n', { bom: 'none', endings: 'crlf' }],
  ['exact', '\ufeffx\n', { bom: 'utf8', endings: 'lf' }],
  ['no-bom', 'x\n', { bom: undefined, endings: 'lf' }],
])('the form of the file: %s %j', (fidelity, output, form) => {
  expect(readOf('cat a', output, { fidelity }).content()).toEqual({ text: 'x\n', ...form })
})

test.each([
  ['a range that may go on', "sed -n '1,2p' a", 'x\ny\n', 'x\ny\nz\n', 'x\nz\n'],
  ['a later range', "sed -n '2,9p' a", 'y\n', 'x\ny\n', 'y\n'],
  ['one line', 'head -1 a', 'x\n', 'x\ny\n', 'y\n'],
  ['nl, which adds a final newline', 'nl -ba a', '     1\tx\n', 'x', 'y'],
  ['numbered lines of a range', "nl -ba a | sed -n '2,2p'", '     2\ty\n', 'x\ny\n', 'y\n'],
  ['sed on macOS, which may add a final newline', "sed -n '1,9p' a", 'x\n', 'x', 'y', { cwd: '/Users/dev' }],
  ['trimmed output', 'cat a', 'x', '\nx\n', 'x\ny\n', { fidelity: 'loose' }],
  ['a trimmed range', 'sed -n 2p a', 'y', 'x\n y\nz', 'y\n', { fidelity: 'loose' }],
])('a part: %s', (_, command, output, fitting, other, options = {}) => {
  const { fits } = readOf(command, output, options)
  expect([fits(fitting), fits(other)]).toEqual([true, false])
})

test.each([
  ...['cat a b', 'cat a; cat b', 'ls && cat a', 'cat a || true', 'cat *.js', 'cat $X', 'cat -A a', 'cat a &', 'cat -']
    .concat('cat a > b', 'cat a | grep x', 'sed -n /x/p a', 'head -c 9 a', 'cat /proc/version', 'cp -v b a && cat a')
    .concat('head -5 a | sed -n 1,9p', 'A=1 cat a', '! cat a')
    .map((command) => [command, 'x\n']),
  ['cat a', null],
  ['cat a', ''],
  ['cat a', 'caf\ufffd\n'],
  ['cat a', '\u001b[1mx\n'],
  ['cat a', 'bash: warning: setlocale: LC_ALL: cannot change locale\nx\n'],
  ['cat a', '/home/dev/.zshrc:3: command not found: nvm\nx\n'],
  ['cat a | head', 'cat: a: No such file or directory\n'],
  ['cat -n a', 'hello\n     1\tx\n'],
])('nothing: %s, printing %j', (command, output) => {
  expect(readOf(command, output)).toBeUndefined()
})
