import { expect, test } from 'vitest'
import { changedWords, spansOf } from './spans.ts'

test('word marks and syntax colours cut a line independently', () => {
  const line = 'sum += price * qty'
  const colours = [
    { length: 7, colour: 'plain' },
    { length: 11, colour: 'blue' },
  ]
  const spans = spansOf(line, colours, changedWords(line, 'sum += price', 'added'))
  expect(spans.map(({ text, colour, isChanged }) => [text, colour, isChanged])).toEqual([
    ['sum += ', 'plain', false],
    ['price', 'blue', false],
    [' * qty', 'blue', true],
  ])
})

test('a rewritten line has no marks', () => {
  expect(changedWords('return total', 'import fs', 'added')).toBeUndefined()
})
