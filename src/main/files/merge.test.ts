import { expect, test } from 'vitest'
import { withoutChange } from './merge.ts'

const merged = (texts, encoding = 'utf8') =>
  withoutChange(...texts.map((text) => Buffer.from(text, encoding))).toString(encoding)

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
  ['the same line', 'a\n', 'b\n', 'c\n'],
  ['a line put where one was removed', 'a\nb\nc\n', 'a\nc\n', 'a\nx\nc\n'],
  ['a line inside an added block', 'a\n', 'a\nb\nc\n', 'a\nb\nx\nc\n'],
  ['lines that would run together', 'a', 'a\nb\n', 'a\nb\nc\n'],
  ['a binary file', '\0a\nb\n', '\0A\nb\n', '\0A\nB\n'],
])('is refused: %s', (_, ...texts) => {
  expect(() => merged(texts)).toThrow(/later|since/i)
})
