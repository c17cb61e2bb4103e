import fc from 'fast-check'
import { expect, test } from 'vitest'
import { changedHunks, diffTexts } from '../../shared/diff.ts'
import { isSourceOf, plainText, withContext } from './diff-context.ts'

const EDITS = fc.array(fc.constantFrom(...Array(12).fill('keep'), 'drop', 'add'), { maxLength: 120, size: 'max' })

test('expanded lines have the right text and numbers on both sides, and the hunks stay the same', () => {
  fc.assert(
    fc.property(
      EDITS,
      fc.constantFrom(0, 2, Infinity),
      fc.constantFrom('\n', '\r\n'),
      fc.boolean(),
      (edits, count, ending, isEnded) => {
        const sideWithout = (kind) => edits.flatMap((edit, index) => (edit === kind ? [] : `line ${index}`))
        const sides = { before: sideWithout('add'), after: sideWithout('drop') }
        const textOf = (lines) => lines.join(ending) + (isEnded && lines.length > 0 ? ending : '')
        const { lines, linesAfter = 0 } = diffTexts(textOf(sides.before), textOf(sides.after), 10_000)
        fc.pre(lines.length > 0)
        expect(isSourceOf(sides.before, lines)).toBe(true)
        const all = withContext(lines, linesAfter, sides.before, new Map(edits.map((_, index) => [index + 1, count])))
        const hidden = all.reduce((sum, { fold }) => sum + (fold?.hidden ?? 0), 0)
        for (const [side, texts] of Object.entries(sides)) {
          const own = all.filter((line) => line[side])
          expect(own.map(plainText)).toEqual(own.map((line) => texts[line[side] - 1]))
          expect(new Set(own.map((line) => line[side])).size + hidden).toBe(texts.length)
        }
        expect(changedHunks(all)).toHaveLength(changedHunks(lines).length)
        if (count === Infinity) expect(hidden).toBe(0)
      },
    ),
  )
})

test('another version of the file is not taken for the diff’s source', () => {
  expect(isSourceOf(['a', 'x'], diffTexts('a\nb\n', 'a\nc\n', 10_000).lines)).toBe(false)
})
