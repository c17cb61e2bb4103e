import { applyPatch, structuredPatch } from 'diff'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { unifiedHunks } from './unified-hunks.ts'

const numbered = (count) => Array.from({ length: count }, (_, index) => `line ${index + 1}\n`).join('')
const wholeDiff = (before, after) => structuredPatch('', '', before, after, '', '', { context: 3 })

test.each([
  ['the middle', 'line 10\n', 'ten\n'],
  ['the first line', 'line 1\n', ''],
  ['the fourth line', 'line 4\n', 'line 4\nnew\n'],
  ['the last newline', 'line 20\n', 'line 20'],
  ['nothing', '', ''],
])('a change of %s gives the hunks of the whole texts', (_, old, replacement) => {
  const before = numbered(20)
  const after = before.replace(old, replacement)
  expect(unifiedHunks(before, after, 1000)).toEqual(wholeDiff(before, after).hunks)
})

test('among repeated lines, the hunks apply at their own line numbers and have their full context', () => {
  const text = fc
    .array(fc.constantFrom('a\n', 'a\n', 'b\n', '\n', 'a'), { maxLength: 12 })
    .map((lines) => lines.join(''))
  fc.assert(
    fc.property(text, text, text, text, (start, old, changed, end) => {
      const [before, after] = [start + old + end, start + changed + end]
      const hunks = unifiedHunks(before, after, 1000)
      expect(applyPatch(before, { ...wholeDiff(before, after), hunks })).toBe(after)
      const lines = before.split(/(?<=\n)/).filter(Boolean)
      for (const hunk of hunks) {
        const shown = hunk.lines.filter((line) => line[0] !== '\\')
        const own = lines.slice(hunk.oldStart - 1, hunk.oldStart - 1 + hunk.oldLines)
        expect(shown.filter((line) => line[0] !== '+').map((line) => line.slice(1))).toEqual(
          own.map((line) => line.trim()),
        )
        if (hunk.oldStart > 1) expect(shown.findIndex((line) => line[0] !== ' ')).toBe(3)
        if (hunk.oldStart + hunk.oldLines <= lines.length)
          expect(shown.toReversed().findIndex((line) => line[0] !== ' ')).toBe(3)
      }
    }),
    { numRuns: 3000 },
  )
})
