import { expect, test } from 'vitest'
import { terminalLines } from './terminal-lines.ts'

const textOf = (output) => terminalLines(output).map((line) => line.map(({ text }) => text).join(''))

test.each([
  ['a progress bar keeps its last state', '10%\r50%\r100%\ndone\n', ['100%', 'done']],
  ['CRLF is one line ending', 'a\r\nb\r\r\n', ['a', 'b']],
  ['a final return erases nothing', 'waiting\r', ['waiting']],
  ['a colour between the return and the text changes nothing', '1/2\r\u001b[32m2/2\u001b[0m', ['2/2']],
  ['cursor movements are dropped', 'a\u001b[2K\u001b[1Gb', ['ab']],
  ['blank lines inside stay', 'a\n\nb\n\n', ['a', '', 'b']],
])('%s', (_name, output, lines) => expect(textOf(output)).toEqual(lines))

test('a colour lasts over line ends', () => {
  const lines = terminalLines('\u001b[1;31mone\ntwo\u001b[0m three')
  expect(lines[1]).toMatchObject([{ text: 'two', colour: 'var(--ink-red)', isBold: true }, { colour: undefined }])
})
