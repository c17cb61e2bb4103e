import { diffArrays } from 'diff'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { carryLines } from './carry-lines.ts'

const NEW = -1
const lines = fc.array(fc.constantFrom('', 'a', 'b', 'ab', 'ba', 'aa'), { maxLength: 12 })
const textOf = (some: string[]): string => some.map((line) => `${line}\n`).join('')

test('keeps as many lines as a diff of the whole texts does, each with its own text and in order', () => {
  fc.assert(
    fc.property(lines, lines, (before, after) => {
      const places = carryLines(textOf(before), [...before.keys()], textOf(after), NEW)
      const kept = places.filter((place) => place !== NEW)
      const common = diffArrays(before, after).flatMap(({ added, removed, value }) => (added || removed ? [] : value))
      expect(places.map((place, line) => (place === NEW ? after[line] : before[place]))).toEqual(after)
      expect(kept).toEqual([...new Set(kept)].sort((a, b) => a - b))
      expect(kept).toHaveLength(common.length)
    }),
    { numRuns: 2000 },
  )
})
