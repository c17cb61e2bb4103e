import fc from 'fast-check'
import { expect, test } from 'vitest'
import { propertyRuns } from '../testing/codec-suite.ts'
import { callLabel, patchAwareBlock, patchEdits } from './patch.ts'

const patchOf = (...lines) => ['*** Begin Patch', ...lines, '*** End Patch', ''].join('\n')

test('files that are added, moved and deleted', () => {
  const patch = patchOf(
    ...['*** Add File: new.txt', '+one'],
    ...['*** Update File: a.js', '*** Move to: b.js', '@@ function f', ' keep', '-old', '+new', '*** End of File'],
    '*** Delete File: gone.txt',
  )
  expect(patchEdits(patch)).toEqual([
    { path: 'new.txt', before: '', after: 'one\n' },
    { path: 'b.js', before: 'keep\nold\n', after: 'keep\nnew\n' },
    { path: 'gone.txt', before: '', after: '' },
  ])
  expect(patchEdits(patch.replaceAll('\n', '\r\n'))).toEqual(patchEdits(patch))
  expect(patchEdits('not a patch')).toEqual([])
})

test.each([(patch) => patch, (input) => ({ reason: 'tidy', input })])('a call is named by its files: %#', (wrap) => {
  const patch = patchOf('*** Update File: a.js', '@@', '-1', '@@', '+2', '*** Delete File: b.js')
  const block = patchAwareBlock('c1', 'apply_patch', wrap(patch))
  expect(block.edits).toHaveLength(3)
  expect(callLabel(block)).toBe('apply_patch a.js, b.js')
})

test('each hunk comes back, whatever its lines hold', () => {
  const content = fc.oneof(fc.string(), fc.constantFrom('*** End Patch', '@@', '*** Add File: x'))
  const hunk = fc.array(fc.tuple(fc.constantFrom(' ', '+', '-'), content), { minLength: 1 })
  const side = (lines, other) => lines.flatMap(([sign, text]) => (sign === other ? [] : `${text}\n`)).join('')
  const roundTrip = fc.property(fc.array(hunk, { minLength: 1 }), (hunks) => {
    const patch = patchOf('*** Update File: a', ...hunks.flatMap((lines) => ['@@', ...lines.map((l) => l.join(''))]))
    expect(patchEdits(patch)).toEqual(
      hunks.map((lines) => ({ path: 'a', before: side(lines, '+'), after: side(lines, '-') })),
    )
  })
  fc.assert(roundTrip, propertyRuns(100))
})
