import { expect, test } from 'vitest'
import { diffTexts } from '../../shared/diff.ts'
import { linesOfComment, placeOfLines } from './placing.ts'

const { lines } = diffTexts('\ufeffa\r\nb\r\n}\r\n', '\ufeffa\r\nc\r\n}\r\n}\r\n', 10_000)
const [same, removed, added] = lines

test('picked lines are those of the new version, unless only removed lines are picked', () => {
  expect(placeOfLines([same, removed, added], true)).toEqual({ side: 'after', from: 1, to: 2, quote: ['a', 'c'] })
  expect(placeOfLines([same, removed], true)).toEqual({ side: 'before', from: 1, to: 2, quote: ['a', 'b'] })
  expect(placeOfLines([added], false)).toEqual({ side: 'after', from: null, to: null, quote: ['c'] })
})

test('a comment is shown only on lines that have its number and its text', () => {
  const comment = { side: 'after', from: 7, to: 8, quote: ['a', 'c'] }
  expect(linesOfComment(comment, 1, lines)).toEqual([same, added])
  for (const first of [null, 2, 4]) expect(linesOfComment(comment, first, lines)).toEqual([])
  expect(linesOfComment({ ...comment, quote: [] }, 1, lines)).toEqual([same, added])
  expect(linesOfComment(placeOfLines([removed], false), null, lines)).toEqual([removed])
})
