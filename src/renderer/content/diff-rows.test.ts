import fc from 'fast-check'
import { expect, test } from 'vitest'
import { diffTexts } from '../../shared/diff.ts'
import { splitRows } from './diff-rows.ts'

test('each side of the split view has that side’s lines, once and in order', () => {
  const text = fc.array(fc.constantFrom('a', 'b', 'c', '')).map((lines) => lines.join('\n'))
  const property = fc.property(text, text, (before, after) => {
    const { lines } = diffTexts(before, after, 10_000)
    const rows = splitRows(lines)
    const shown = (side) => rows.flatMap((row) => lines[row[side]] ?? []).filter(({ type }) => type !== 'gap')
    expect(shown('left')).toEqual(lines.filter(({ type }) => type === 'context' || type === 'removed'))
    expect(shown('right')).toEqual(lines.filter(({ type }) => type === 'context' || type === 'added'))
  })
  fc.assert(property, { seed: 1 })
})

test('a changed line stands beside its replacement, also without a final newline', () => {
  const { lines } = diffTexts('same\nold', 'same\nnew', 10_000)
  const pairs = splitRows(lines).map(({ left, right }) => [lines[left]?.text, lines[right]?.text])
  expect(pairs).toContainEqual(['old', 'new'])
})
