import { expect, test } from 'vitest'
import { resolving } from './conflict.ts'
import { withoutChange } from './merge.ts'

const merged = (texts, encoding = 'utf8', resolver = () => expect.unreachable()) =>
  withoutChange(...texts.map((text) => Buffer.from(text, encoding)), resolver).toString(encoding)
const marked = (now, reverted) => `<<<<<<< now\n${now}=======\n${reverted}>>>>>>> reverted\n`

test.each([
  ['a neighbouring line', 'a\nb\n', 'A\nb\n', 'A\nB\n', 'a\nB\n'],
  ['lines added above', 'a\nb\n', 'a\nB\n', 'x\ny\na\nB\n', 'x\ny\na\nb\n'],
  ['a change to CRLF', 'a\nb\nc\n', 'a\nc\n', 'a\r\nc\r\n', 'a\r\nb\r\nc\r\n'],
  ['a BOM', 'a\nb\n', 'A\nb\n', '\ufeffA\nb\n', '\ufeffa\nb\n'],
  ['mixed endings', 'a\r\nb\nc\n', 'a\r\nB\nc\n', 'a\r\nB\nc\nd\r\n', 'a\r\nb\nc\nd\r\n'],
  ['the lack of a last newline', 'a\nb\n', 'A\nb\n', 'A\nb', 'a\nb'],
])('later work stays: %s', (_, before, after, now, expected) => {
  expect(merged([before, after, now])).toBe(expected)
})

test('UTF-16 and Latin-1 keep their bytes', () => {
  expect(merged(['\ufeffé\nb\n', '\ufeffÉ\nb\n', '\ufeffÉ\nß\n'], 'utf16le')).toBe('\ufeffé\nß\n')
  expect(merged(['é\nb\n', 'É\nb\n', 'É\nß\n'], 'latin1')).toBe('é\nß\n')
})

test.each([
  ['the same line', 'a\n', 'b\n', 'c\n', 'a\n', marked('c\n', 'a\n')],
  [
    'a line put where one was removed',
    'a\nb\nc\n',
    'a\nc\n',
    'a\nx\nc\n',
    'a\nb\nc\n',
    `a\n${marked('x\n', 'b\n')}c\n`,
  ],
  ['a line inside an added block', 'a\n', 'a\nb\nc\n', 'a\nb\nx\nc\n', 'a\n', `a\n${marked('b\nx\nc\n', '')}`],
  ['lines that would run together', 'a', 'a\nb\n', 'a\nb\nc\n', 'a\nc\n', `${marked('a\nb\n', 'a\n')}c\n`],
  ['a last line without a newline', 'a\nb', 'a\nB', 'a\nx', 'a\nb', `a\n${marked('x\n', 'b\n')}`],
  ['one rewrite over two changes', 'a\nb\nc\n', 'A\nb\nC\n', 'x\n', 'a\nb\nc\n', marked('x\n', 'a\nb\nc\n')],
])('is one conflict: %s', async (_, before, after, now, reverted, markers) => {
  const outcome = (choices) => resolving(choices, (resolver) => merged([before, after, now], 'utf8', resolver))
  expect(await outcome([])).toMatchObject({ conflicts: [{ number: 1 }], refusal: expect.stringMatching(/Later work/) })
  for (const [resolution, value] of Object.entries({ keep: now, revert: reverted, markers }))
    expect(await outcome([{ resolution }])).toMatchObject({ value, refusal: null })
})

test.each([
  ['utf8', '\ufeff'],
  ['utf16le', '\ufeff'],
  ['latin1', ''],
])('markers take the file’s encoding, BOM and line endings: %s', (encoding, bom) => {
  const texts = [`${bom}é\nb\n`, `${bom}É\nb\n`, `${bom}ß\r\nb\r\n`]
  expect(merged(texts, encoding, () => 'markers')).toBe(`${bom}${marked('ß\n', 'é\n')}b\n`.replaceAll('\n', '\r\n'))
})

test('a binary file is kept or reverted whole, and never marked', async () => {
  const texts = ['\0a\nb\n', '\0A\nb\n', '\0A\nB\n']
  const outcome = (resolution) => resolving([{ resolution }], (resolver) => merged(texts, 'utf8', resolver))
  expect(await outcome('keep')).toMatchObject({ value: texts[2], refusal: null })
  expect(await outcome('revert')).toMatchObject({ value: texts[0], refusal: null })
  expect((await outcome('markers')).refusal).toMatch(/binary.*keep, revert\./)
})

test('in a sequence of merges, a conflict keeps its number when an earlier choice removes another', async () => {
  const twoSteps = (resolver) =>
    merged(
      ['a\n-\nx\n', 'b\n-\ny\n', merged(['b\n-\ny\n', 'c\n-\ny\n', 'mine\n-\nours\n'], 'utf8', resolver)],
      'utf8',
      resolver,
    )
  expect((await resolving([], twoSteps)).conflicts.map(({ reverted }) => reverted)).toEqual(['b\n', 'a\n', 'x\n'])
  const choices = ['revert', 'revert', 'keep'].map((resolution, index) => ({ number: index + 1, resolution }))
  expect(await resolving(choices, twoSteps)).toMatchObject({ value: 'a\n-\nours\n', refusal: null })
  expect((await resolving([{ resolution: 'revert' }, { number: 4, resolution: 'keep' }], twoSteps)).refusal).toBe(
    'The file has no conflict 4.',
  )
})
